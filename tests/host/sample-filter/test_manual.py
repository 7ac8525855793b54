# SPDX-License-Identifier: GPL-2.0
"""The man page perf-filter(1), and completion. The cookbook's recipes for IBS are in tests/vm."""

import re

import pytest

from support import PERF, TREE, cookbook, run
from support.file_filter import listed_fields
from support.probe_filters import CASES

DOCUMENTATION = TREE / "tools/perf/Documentation"


def test_the_page_lists_the_fields_of_the_code(tmp_path):
    done = run("make", "-C", DOCUMENTATION, f"OUTPUT={tmp_path}/", tmp_path / "perf-filter.1",
               check=True)
    assert "asciidoc: " not in done.stderr
    page = re.sub(r"\\f.|\\&", "", (tmp_path / "perf-filter.1").read_text())
    section = page[page.index('.SH "FIELDS"'):page.index('.SH "RECORDINGS"')]
    entries = dict(re.findall(r"^\.PP\n([^,\n]+).*\n\.RS 4\n((?s:.*?))\.RE", section, re.M))

    fields = listed_fields()
    assert list(entries) == list(fields)
    for name, constants in fields.items():
        assert name == "reg.NAME" or set(constants) <= set(re.findall(r"\w+", entries[name]))


def test_the_pages_example_of_an_error_is_real():
    shown = re.search(r"^Error: .*\n    (.*)\n.*\n", cookbook.PAGE, re.M)
    assert run(PERF, "record", "-e", "cpu-clock", "--filter", shown[1]).stderr == shown[0]


def test_the_pages_filters_on_probes_are_those_that_are_tested():
    text = cookbook.PAGE.partition("PROBES AND TRACEPOINTS\n-")[2].replace("\\\n", "")
    assert re.findall(r"^perf record -e (\S+) +--filter '(.*)'", text, re.M) == [
        (case.event, case.filter) for case in CASES.values()]


def test_the_pages_expressions_parse():
    examples = re.findall(r"^  (\S.*)", cookbook.PAGE.partition("GRAMMAR")[0], re.M)
    assert len(examples) == 5
    broken = run(PERF, "script", "--filter", "no.such_field", "--filter", "help")
    assert broken.returncode and "unknown field" in broken.stderr
    for text in examples:
        run(PERF, "script", "--filter", text, "--filter", "help", check=True)


def test_the_cookbook_has_fifteen_questions():
    assert len(cookbook.recipes(ibs=False) + cookbook.recipes(ibs=True)) == 15


@pytest.mark.parametrize("recipe", cookbook.recipes(ibs=False))
def test_recipe(work, recipe):
    cookbook.follow(recipe, work, lambda argv, **options: run(PERF, *argv[1:], **options))


@pytest.mark.parametrize("words, offered", [
    (["script", "--filter", "mem_l"], ["mem_lvl", "mem_lock"]),
    (["record", "-e", "cycles", "--filter", "'pid == 1 && ibs.dc_miss_l"],
     ["pid == 1 && ibs.dc_miss_lat"]),
    (["mem", "report", "--filter", "\"comm == 'a' || !data_s"], ["comm == 'a' || !data_sym"]),
    (["report", "--filter", "=", "cg"], ["cgroup"]),
    (["top", "--filter", "cpu", ",", "re"], ["reg."]),
    (["stat", "--filter", "mem_l"], []),
])
def test_completion_offers_the_fields(words, offered):
    done = run("bash", "-c", 'source "$0" >/dev/null; COMP_WORDS=(perf "$@"); COMP_CWORD=$#; '
               '_perf; printf "%s\\n" "${COMPREPLY[@]}"',
               TREE / "tools/perf/perf-completion.sh", *words,
               env={"PATH": f"{PERF.parent}:/usr/bin:/bin"}, check=True)
    assert list(filter(None, done.stdout.splitlines())) == offered
