"""Numba's cache, as a power cut, an upgrade or a read-only install leaves it."""

import importlib.util
import logging
import os
import subprocess
import sys

import numba
import pytest

from host.network import compiling
from tests.support import ROOT

SOURCE = """
from host.network.compiling import compiled
from factor import FACTOR
@compiled
def scaled(x): return FACTOR * x
"""


@pytest.fixture
def start(tmp_path, monkeypatch, caplog):
    """Import the module as a new process would. Gives its result, and whether it had to compile."""
    (tmp_path / "scaling.py").write_text(SOURCE)
    (tmp_path / "factor.py").write_text("FACTOR = 2")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    caplog.set_level(logging.INFO, "host")

    def start():
        caplog.clear()
        compiling._checksum.cache_clear()
        for name in ("scaling", "factor"):
            sys.modules.pop(name, None)
        return importlib.import_module("scaling").scaled(21), "Compiling" in caplog.text

    return start


@pytest.mark.parametrize(("files", "length"), [("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 300), ("*.nb?", 10)])
def test_a_cache_that_was_cut_short_is_made_again(start, tmp_path, files, length):
    assert [start(), start()] == [(42, True), (42, False)]
    for path in (tmp_path / "cache").rglob(files):
        os.truncate(path, length)
    assert [start(), start()] == [(42, True), (42, False)]


def test_an_edit_of_a_neighbouring_file_is_compiled(start, tmp_path):
    start()
    (tmp_path / "factor.py").write_text("FACTOR = 3")
    assert start() == (63, True)


def test_with_no_folder_that_can_be_written_it_works_and_names_the_remedy(start, monkeypatch, caplog):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "makedirs", refuse)
    assert start()[0] == 42
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_it_works_on_a_full_disk(start, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "replace", refuse)
    assert start() == (42, True)


def test_starting_numba_does_not_import_scipys_linear_algebra_or_block_it():
    script = """
import sys
from host.network.lanes import check_lanes
check_lanes()
assert "scipy.linalg" not in sys.modules
import scipy.linalg.cython_blas
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
