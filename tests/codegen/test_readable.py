"""Users read the generated code, so it names what it does."""

import re

import pytest

from host.body.description import Variable
from host.codegen.expressions import quote
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.robots.catalog import preset_robot
from tests.support import random_controller


@pytest.fixture(scope="module")
def octopod():
    return generate(random_controller(preset_robot("octopod"), "walker"), load_target("mega2560"))


def test_each_rule_stands_as_written_above_its_code_which_has_few_brackets(octopod):
    code = " ".join(re.sub(r"\n +\*", " ", octopod.files["body.c"]).split())
    for variable in octopod.controller.body.variables:
        assert f"/* {variable.name} = {variable.rule} */ v_{variable.name} = " in code
    assert "((((" not in code


def test_the_networks_tables_are_named_after_its_wiring(octopod):
    code = octopod.files["controller.c"]
    assert "void update_neurons_like_left1_0(" in code
    assert re.search(r"/\* across_0 times right1_0 \*/\n.*signals\[source_like_right1_0 ", code)


def test_a_rules_own_comment_cannot_end_ours():
    assert quote(Variable(name="x", rule="(a  # */ evil(); /* \\u002a\n + \\\n 2)")) == "x = (a + 2)"
