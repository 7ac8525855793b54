# SPDX-License-Identifier: GPL-2.0
"""The mutants take too long to run here, but must keep up with the code that they break."""

import runpy

import pytest

from sieve import command, mutants, paths


@pytest.mark.parametrize("name", ["helper-mutants", "filter-mutants"])
def test_each_mutant_finds_its_place(name, monkeypatch):
    monkeypatch.setattr(command, "main", lambda function: None)
    script = runpy.run_path(str(paths.ROOT / "devtools" / name))
    text = "".join(mutants.mutated(script["MUTANTS"], script["SOURCE"]).values())
    assert [mutant for number, mutant in enumerate(script["MUTANTS"], 1)
            if f"(mutant == {number})" not in text] == []
