"""The manual's commands, options and links."""

import re
import shlex

import pytest
import typer

from host.cli import gapwalk_app
from tests.support import ROOT, parse_command

PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
COMMANDS = typer.main.get_command(gapwalk_app()).commands


def options_of(command):
    return {name for each in command.params for name in each.opts if name[0] == "-" and not getattr(each, "hidden", 0)}


def commands_in(text):
    """Each command's words, and whether it is in a block, where it must be whole."""
    for block in re.findall("```sh\n(.*?)```", text, re.DOTALL):
        for line in block.splitlines():
            if line.startswith("gapwalk "):
                yield shlex.split(line.partition(" > ")[0], comments=True)[1:], True
    for line in re.findall("`gapwalk ([a-z][^`]*)`", text):
        yield shlex.split(line.partition(" > ")[0]), False


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_every_command_parses(page):
    for words, in_block in commands_in(PAGES[page]):
        used = {word for word in words if word.startswith("--")}
        assert used <= options_of(COMMANDS[words[0]]), words
        # A sentence may name just a command, or just one of its options.
        if in_block or (used and not words[1].startswith("--")):
            parse_command(words)


def test_a_command_that_lacks_an_option_is_noticed():
    [(words, _)] = commands_in("See `gapwalk build run --target uno`.")
    with pytest.raises(Exception, match="out"):
        parse_command(words)


def test_every_command_and_option_is_in_the_manual():
    words = set(re.findall(r"[\w-]+", " ".join(PAGES.values())))
    assert not {option for command in COMMANDS.values() for option in options_of(command)} - words
    assert not [name for name in COMMANDS if f"| `{name}" not in PAGES[ROOT / "docs" / "commands.md"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
