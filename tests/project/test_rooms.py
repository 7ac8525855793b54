# SPDX-License-Identifier: GPL-2.0
"""The check that our folders in perf use one another in one direction only."""

import pytest

from sieve.rooms import Room, banned_words, wrong_arrows

ROOMS = {"low": Room(), "mid": Room(("low",)), "top": Room(("mid",)), "aside": Room()}
FILES = {
    "low/low.h": "int low(void);\n",
    "low/low.c": '#include "low.h"\nint low(void)\n{\n\treturn 0;\n}\n',
    "top/top.h": "char *top(int a, int b);\n",
    "top/top.c": '#include "util/low/low.h"\n#include "util/evsel.h"\n'
                 "static int own(void)\n{\n\treturn low();\n}\n"
                 "char *top(int a,\n\t  int b)\n{\n\treturn own();\n}\n",
}


def found(files=None, rooms=None):
    return list(wrong_arrows(FILES | (files or {}), ROOMS | (rooms or {})))


def test_a_room_may_use_all_that_its_rooms_use():
    assert found() == []


@pytest.mark.parametrize("name", ['"../top/top.h"', '"top/top.h"', '"util/top/top.h"',
                                  "<util/top/top.h>"])
@pytest.mark.parametrize("room", ["low", "aside"])
def test_a_wrong_include(room, name):
    assert found({f"{room}/x.h": f"#include {name}\n"}) == [
        f"{room}/x.h uses top/top.h, and {room}/ may not use top/"]


def test_a_wrong_call_needs_no_include():
    assert found({"low/x.c": "void x(void)\n{\n\ttop(1, 2);\n}\n"}) == [
        "low/x.c uses top/top.c, and low/ may not use top/"]


def test_a_comment_or_a_static_function_of_the_same_name_is_no_call():
    assert found({"aside/x.c": "/* See\n * top(). */\nstatic int own(void)\n{\n}\n"}) == []


@pytest.mark.parametrize("name", ["loose.c", "unlisted/x.c", "low/unlisted/x.h"])
def test_a_file_outside_the_rooms(name):
    assert found({name: ""}) == [f"{name} is in no room"]


def test_a_circle():
    assert found(rooms={"low": Room(("top",))}) == [
        "low/ may not use top/, which is not above it in the table of rooms"]


@pytest.mark.parametrize("name, text, word", [
    ("sample-filter/plan/x.c", "/* Offset 36 of an IBS record */", "IBS"),
    ("bpf_skel/filter_pin/x.h", "int has_ibs;", "_ibs"),
    ("sample-filter/pmu/x.c", "int ibs_op;", None),
    ("sample-filter/record/x.c", '#include "util/amd-ibs/open.h"', None),
    ("sample-filter/session/x.c", "exit(1);", "exit("),
    ("sample-filter/names/x.c", "atexit(tidy);", "atexit("),
    ("sample-filter/session/x.c", "session__exit(s);", None),
    ("sample-filter/common/option.c", "exit(129);", None),
    ("sample-filter/session/x.c", "sample_filter__parse_option(s);", "sample_filter__parse_option"),
])
def test_banned_words(name, text, word):
    assert [line.split("'")[1] for line in banned_words({name: text})] == [word] * bool(word)
