# SPDX-License-Identifier: GPL-2.0
"""The build notices when our code is compiled out."""

import pytest

from sieve import features
from support import PERF, run

OURS = "tools/perf/util/ours.c"


@pytest.fixture(name="objects")
def objects_fixture(tmp_path):
    """A build that has compiled two files, and linked only the first."""
    (tmp_path / "util").mkdir()
    (tmp_path / ".perf.o.cmd").write_text("cmd_perf.o := gcc -DHAVE_LIBDW_SUPPORT -c perf.c\n")
    for name, function in (("ours", "main"), ("stale", "other")):
        run("gcc", "-xc", "-c", "-", "-o", tmp_path / f"util/{name}.o", check=True,
            input=f"int {function}(void) {{ return 0; }}")
    run("gcc", "-o", tmp_path / "perf", tmp_path / "util/ours.o", check=True)
    return tmp_path


def test_a_whole_build_passes(objects):
    assert not features.left_out({OURS: "#ifdef HAVE_LIBDW_SUPPORT\n/* HAVE_NOT */\n"}, objects)


@pytest.mark.parametrize("condition", [
    "#ifdef HAVE_DWARF_SUPPORT", "# if defined(HAVE_LIBDW_SUPPORT) && defined(HAVE_DWARF_SUPPORT)"])
def test_a_retired_macro(objects, condition):
    assert features.left_out({"a.patch": condition + "\n"}, objects) == [
        "a.patch tests HAVE_DWARF_SUPPORT, which is not defined"]


@pytest.mark.parametrize("name", ["tools/perf/util/stale.c", "tools/perf/util/skipped.c"])
def test_a_file_that_is_not_linked(objects, name):
    assert features.left_out({name: ""}, objects) == [f"{name} is not linked in"]


def test_it_looks_at_our_files_and_hooks():
    code = features.our_code()
    assert "HAVE_LIBBPF_SUPPORT" in code["tools/perf/util/sample-filter/record/live.h"]
    assert "perf_install_prefix(" in code["perf-relative-prefix.patch"]


def test_perf_has_what_debians_has():
    run(PERF, "check", "feature", "libpython,debuginfod,dwarf,bpf_skeletons,libtraceevent,zstd,"
        "libslang,libnuma,lzma,zlib,aio", check=True)
