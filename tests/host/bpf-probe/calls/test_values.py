# SPDX-License-Identifier: GPL-2.0
"""The values that a filter gets at a uprobe, for several ways to compile the probed file."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pytest

from support import PERF, cbuild, counts, probes, run
from support.probe_cases import ADDRESS, MINUS_ONE, s16


@dataclass
class Case:
    """`kept` has, for each sample, regular expressions for some of its fields."""

    function: str
    expression: str
    kept: list
    dropped: int
    kind: str = "uprobe"


C = {
    "members": Case(
        "chain", 'args.p->in->value < 0 && args.p->high == -3 && args.p->grid[1][2] == 12 && '
        'args.p->mood == GLOOMY && args.p->name == "outer" && args.p->name[1]:u16 == 0x7475',
        [f'p={ADDRESS} p__in={ADDRESS} p__in__value=-42 p__high={s16(-3)} p__name="outer"'], 3),
    "stack": Case("many", "arg1 == 2 && arg8:s64 == -9 && arg9:s32 < 0 && args.a11 == -11 && "
                  "args.a12 > 200", [f"arg1=2 a11={s16(-11)} a12=212"], 1),
    "widths": Case("narrow", "args.i < 0 && args.u == 65535 && args.c:u32 == 0xffffffff && "
                   "args.i:u8 == 251 && arg2:s8 == -1", [f"i=-5 u=65535 c={MINUS_ONE}"], 2),
    "bitfields": Case("bits", "args.f->a == 5 && args.f->b == -3 && args.f->d && "
                      "args.f->e == 0xfedcba9876", ["f__a=5 f__b_s5=29 f__d=1"], 1),
    "strings": Case("text", 'args.s ~ "want*" && str(arg0) ~ "*text" && args.s[1] == 97',
                    ['s="wanted text"'], 1),
    "by_value": Case("by_value", "args.pair.second < 0 && args.pair.third == 3 && arg1 == 3",
                     ["pair__third=3 arg1=3"], 1),
    "globals": Case("tick", "args.counter == 8 && args.current->value == -10",
                    ["counter=8 current__value=-10"], 2, "uretprobe"),
}
CXX = {
    "this": Case("app::account::withdraw", 'args.this->id == 3 && args.shared == 2 && '
                 'args.this->owner == "ann" && args.amount < 0 && args.tint == red',
                 ['this__id=3 shared=2 this__owner="ann" amount=-7'], 3),
    "declared": Case("app::serve", 'args.s->port > 25 && args.path == "/index"',
                     ['s__port=443 path="/index"'], 2),
    "int_result": Case("app::serve", "retval < 0", ["retval=-1"], 2, "uretprobe"),
    "pointer_result": Case("app::choose", "retval->id < 3", ["retval__id=1"], 2, "uretprobe"),
    # Without optimisation, the last test moves the probe past the prologue.
    "moved": Case("app::mixed", "arg0:s16 == 1 && args.calls == 1 && args.c == 98 && "
                  "args.b.second == 10 && arg1:u8 == 98", ["calls=1 c=98 b__second=10"], 2),
    "by_address": Case("app::guarded", "args.g.level == 2 && args.n == 1", ["g__level=2 n=1"], 1),
    "loop": Case("app::count_down", "args.n <= 3", ["n=3"], 1),
}


def build_c(folder, compiler, *flags):
    run(compiler, "-g", *flags, cbuild.TESTS / "workloads/probe-args.c", "-o", "app", cwd=folder,
        check=True)


def build_cxx(folder, compiler, *flags):
    source = cbuild.TESTS / "workloads/probe-classes.cpp"
    command = [compiler, "-std=c++17", "-g", *flags, source]
    run(*command, "-DCALLER", "-c", "-o", "caller.o", cwd=folder, check=True)
    run(*command, "caller.o", "-o", "app", cwd=folder, check=True)


def some(cases, *names):
    return {name: cases[name] for name in names}


BUILDS = {
    "gcc-O2": (build_c, C),
    "gcc-O0": (build_c, some(C, "stack", "widths", "by_value")),
    "clang-O2": (build_c, some(C, "members", "bitfields")),
    "g++-O2": (build_cxx, some(CXX, "this", "pointer_result")),
    "g++-O0": (build_cxx, some(CXX, "declared", "moved", "loop", "int_result")),
    "clang++-O0": (build_cxx, some(CXX, "declared", "moved", "by_address")),
}


def record(folder, *options, **run_options):
    """Without the thread for BPF events, perf ends a second sooner."""
    return probes.record(folder, "-B", "--no-bpf-event", *options, **run_options)


def samples(folder, *options):
    text = run(PERF, "script", "-F", "event,trace", *options, cwd=folder, check=True).stdout
    found = defaultdict(list)
    for name, fields in re.findall(r"^ *(\w+): *\([^)]*\) ?(.*)", text, re.M):
        found[name].append(fields)
    return found


@pytest.mark.parametrize("build", BUILDS)
def test_keeps_and_records_the_right_calls(work, build):
    make, cases = BUILDS[build]
    make(work, *build.replace("-O", " -O").split())
    events = [word for name, case in cases.items() for word in
              ("-e", f"{case.kind}:./app:{case.function}/name={name}/",
               "--filter", case.expression)]
    done = record(work, *events, workload=["./app"], check=True)
    assert "Warning" not in done.stderr.replace("Warning: while its return is probed", "")

    recorded = samples(work)
    for name, case in cases.items():
        assert counts.summary(done.stderr)[name] == (len(case.kept), case.dropped, 0), name
        for fields, sample in zip(case.kept, recorded[name], strict=True):
            for field in re.findall(r'\w+=(?:"[^"]*"|\S+)', fields):
                assert re.search(f"(^| ){field}( |$)", sample), f"{name}: {sample}"
        assert samples(work, "--filter", case.expression)[name] == recorded[name]


def test_a_value_is_right_or_perf_says_why_not(work):
    source = cbuild.TESTS / "workloads/probe-corners.c"
    run("gcc", "-g", "-c", source, "-o", "plain.o", cwd=work, check=True)
    run("clang", "-g", "-gz", "-gsplit-dwarf", "-O2", "-DCALLER", "-ffunction-sections",
        "-fuse-ld=gold", "-Wl,--icf=all", source, "plain.o", "-o", "app", cwd=work, check=True)
    # For each event: its filter, the hits that it keeps, and its warning.
    cases = {
        "u:after_big": ("args.n > 0 && args.b.third == 3", 1, None),
        "u:after_mixed": ("args.n > 0", 4, "prologue of after_mixed, where a loop may start"),
        "u:before_loop": ("args.n == 4", 1, None),
        "u:foreign": ("args.b == 7 && args.callers_own == 5", 1, None),
        "u:counts_down": ("args.n == 4 && arg0 != -1", 1, "write arg0:s32"),
        "u:takes_yx": ("args.p->x == 4", 1, "takes_yx shares its code with takes_xy"),
        "u:rewritten": ("args.n == 2 || arg1", 1, "rewritten does not take its parameters"),
        "ur:rewritten": ("retval || !retval", 1, "clang drops a result"),
        "u:also_inlined": ("args.n", 0, "also_inlined is also inlined"),
        "u:in_header": ("args.n", 0, "in_header is also inlined"),
    }
    events = [word for event, case in cases.items() for word in
              ("-e", event.replace(":", ":./app:"), "--filter", case[0])]
    output = run(PERF, "stat", "-x,", *events, "./app", cwd=work, check=True).stderr
    assert re.findall(r"^(\d+),", output, re.M) == [str(case[1]) for case in cases.values()]
    warnings = [case[2] for case in cases.values() if case[2]]
    assert all(text in output for text in warnings) and output.count("Warning") == len(warnings)

    message = refusal(work, "uprobe:./app:foreign+4", "args.b == 7")[0]
    assert "prologue may not have stored it" in message


def test_an_i386_task_has_its_arguments_on_the_stack(work):
    app = probes.i386_workload()
    done = record(work, "-e", f"uprobe:{app}:on_stack", "--filter",
                  "arg0:s32 == -5 && arg1 == 0xfffffffe && args.wide < 0", workload=[app],
                  check=True)
    assert counts.only(done.stderr) == (1, 1, 0)


def test_a_value_that_the_kernel_cannot_record_is_still_tested(work):
    done = record(work, "-e", f"uprobe:{probes.arguments_workload()}:bits", "--filter",
                  "args.t->nine == -0x3000000000000001 || args.t->nine == 7", check=True)
    assert done.stderr.count("will not show 't__nine'") == 1
    assert counts.only(done.stderr) == (1, 1, 0)


@pytest.fixture(scope="module")
def no_debug_info():
    return probes.arguments_workload("-g0")


def test_without_debug_info_retval_is_the_register(work, no_debug_info):
    done = record(work, "-e", f"uretprobe:{no_debug_info}:negate", "--filter",
                  "retval < -1 && retval > -9", workload=[no_debug_info], check=True)
    assert done.stderr.count("write retval:s32") == 1
    assert counts.only(done.stderr) == (1, 3, 0)


def refusal(work, event, expression):
    """The message, the text that the caret is under, and the hint."""
    done = probes.record(work, "-e", event, "--filter", expression)
    assert done.returncode
    message, text, before, caret, hint = re.search(r"--filter: (.*)\n(.*)\n( *)(\^~*) ?(.*)",
                                                   done.stderr).groups()
    return message, text[len(before):][:len(caret)], hint


@pytest.mark.parametrize("event, expression, message, part, hint", [
    ("uprobe:narrow", "args.zzz", "no variable 'zzz'", "zzz", "it has i, u, c"),
    ("uprobe:by_value", "args.piar.first", "no variable 'piar'", "piar", "did you mean 'pair'?"),
    ("uprobe:chain", "args.p->in->valeu", "has no member", "valeu", "did you mean 'value'?"),
    ("uprobe:chain", "args.p.tag", "'p' is a pointer", "tag", "write '->'"),
    ("uprobe:chain", "args.p->mood == CALN", "not a value of", "CALN", "did you mean 'CALM'?"),
    ("uprobe:chain", "args.p->grid[1]", "is an array", "[1]", "one element"),
    ("uprobe:by_value", "args.pair", "is a structure", "pair", "first, second, third"),
    ("uprobe:hides", "args.shadowed", "optimised out", "shadowed", "probe another line"),
    ("uprobe:same_place", "arg0", "not the first instruction", "arg0", "args.NAME"),
    ("uretprobe:negate", "args.n", "is gone", "n", "retval and globals"),
    ("uretprobe:tick", "retval", "returns nothing", "retval", ""),
])
def test_a_mistake_is_pointed_at(work, event, expression, message, part, hint):
    found = refusal(work, event.replace(":", f":{probes.arguments_workload()}:"), expression)
    assert message in found[0] and part == found[1] and hint in found[2]


def test_no_debug_info_points_to_positions(work, no_debug_info):
    message, part, hint = refusal(work, f"uprobe:{no_debug_info}:negate", "args.n == 1")
    assert "no debug info" in message and part == "n" and "arg0" in hint
