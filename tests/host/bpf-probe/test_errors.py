# SPDX-License-Identifier: GPL-2.0
"""A BPF program that cannot run is refused with its cause, before the workload and cleanly."""

import re

import pytest

from support import cbuild, probes, run

MAPS = "ARRAY(m, 2, short, 4); ARRAY(hash, 1, int, 4); ARRAY(wide, 2, int[3], 4); " \
       "ARRAY(events, 4, int, 4);\n"
SECTION = 'SEC("%s") int f(void *ctx) { return 1; }\n'


def refused(work, message, *options, **run_options):
    done = probes.record(work, *options, workload=["touch", "ran"], **run_options)
    assert done.returncode > 0 and re.search(message, done.stderr, re.S), done.stderr
    assert not (work / "ran").exists()
    assert not probes.defined()


@pytest.mark.parametrize("probe, message", [
    ("nothing", "nothing to probe for 'nothing'.*perf probe -F"),
    ("nothing%return $retval", "nothing to probe for 'nothing'"),
    ("narrow nothing", "cannot get 'nothing' at narrow.*no variable 'nothing'"),
    ("chain p->nothing", "'p' has no member 'nothing'"),
    ("chain p.tag", "write '->'"),
    ("narrow i->x", "'i' is not a pointer"),
    ("narrow i[0]", "neither an array nor a pointer"),
    ("chain p->in->value.x", "'value' is not a structure or a union"),
    ("narrow i:string", "a string must be a pointer or an array"),
    ("narrow i:u24", "the type must be"),
    ("narrow %nothing", "no such register"),
    ("narrow $retval", "needs a return probe"),
    ("narrow%return i", "no local variables"),
    ("real x", "floating-point or vector register"),
    ("real per_thread", "thread-local"),
    ("real @per_thread", "thread-local"),
    # One of the two sites has it, and a global has the same name.
    ("hides shadowed", r"'shadowed' at fourth_caller\+\d+ \(hides, inlined at probe-args.c:\d+\)"),
    ("hides $params", "cannot get 'shadowed'"),
    ("narrow+4%return", "%return takes a function"),
])
def test_bad_probe(work, probe, message):
    probes.uprobe(work / "p.c", probe)
    refused(work, message, "-e", "p.c")


@pytest.mark.parametrize("section, message", [
    ("kprobe/vfs_write", "a section must be named"),
    ("speed=high;f=main", "'speed=high' is not an option"),
    ("force=maybe;f=main", "force= takes yes or no"),
    ("exec=/bin/true;module=x;f=main", "not both"),
    ("exec=/nowhere;f=main", "cannot open /nowhere: No such file"),
    ("exec=/etc/passwd;f=main", "not an ELF executable"),
    ("exec=/bin/true;group:f=main", "the group is always perf_bpf_probe"),
    ("exec=/bin/true;sched:sched_switch", "are for probes"),
    ("sched:nothing", "unknown tracepoint"),
])
def test_bad_section(work, section, message):
    probes.write(work / "p.c", SECTION % section)
    refused(work, message, "-e", "p.c")


@pytest.mark.parametrize("terms, message", [
    ("map:x.value=1/", "no map named 'x'"),
    ("map:m.size=1/", "write map:NAME.value"),
    ("map:m.value[4]=1/", "index 4 is out of range"),
    ("map:m.value[3...2]=1/", "runs backwards"),
    ("map:m.value[1..2]=1/", "write indices as"),
    ("map:m.value=65536/", "does not fit in 2 bytes"),
    ("map:m.value=ten/", "must be a number"),
    ("map:hash.value=1/", "only a BPF_MAP_TYPE_ARRAY"),
    ("map:wide.value=1/", "12 bytes, not 1, 2, 4 or 8"),
    ("map:m.event=e/", "only a BPF_MAP_TYPE_PERF_EVENT_ARRAY"),
    ("map:events.event=x/", "no event is named 'x'"),
    ("map:events.event=e/", "inherited event: use --no-inherit"),
    ("map:m.value=1", "must end with a '/'"),
])
def test_bad_term(work, terms, message):
    probes.uprobe(work / "p.c", "tick", extra=MAPS)
    refused(work, message, "-e", "bpf-output/name=e/", "-e", f"p.c/{terms}")


def test_no_debug_info(work):
    run("strip", "-g", "-o", work / "bare", probes.arguments_workload(), check=True)
    probes.write(work / "p.c", SECTION % "exec=bare;f=narrow i")
    refused(work, "bare has no debug info: build it with -g", "-e", "p.c")


def test_another_architecture(work):
    binary = probes.arguments_workload(arch="s390x")
    probes.write(work / "p.c", SECTION % f"exec={binary};f=narrow i")
    refused(work, "another architecture", "-e", "p.c")


def test_thirteen_values(work):
    probes.uprobe(work / "p.c", "many $params \\1", options="args=array;")
    refused(work, "too many arguments: args=array passes at most 12", "-e", "p.c")


def test_array_and_variables_share_the_stack(work):
    probes.uprobe(work / "p.c", "many $params", options="args=array;",
                  keep="({ char big[448]; read_user(big, 448, 0); big[0]; })")
    refused(work, "448 bytes of stack and args=array needs 96 more", "-e", "p.c")


@pytest.mark.parametrize("probe", ["narrow i", "any_place n"])
def test_verifier(work, probe):
    probes.uprobe(work / "p.c", probe, keep="*(int *)(a | 1)")
    refused(work, r"verifier refused the program.*; +return \*\(int \*\).*invalid mem access"
            r".*with bpf_probe_read_user\(\)", "-e", "p.c")


def test_a_value_that_the_section_does_not_name(work):
    probes.uprobe(work / "p.c", "narrow i", keep="a == b")
    refused(work, "more arguments than its section names", "-e", "p.c")


def test_no_license(work):
    source = probes.uprobe(work / "p.c", "chain p->tag")
    source.write_text(source.read_text().replace(probes.LICENSE, ""))
    refused(work, r'SEC\("license"\) = "GPL"', "-e", "p.c")


def test_reading_past_a_tracepoint(work):
    probes.write(work / "p.c",
                 'SEC("syscalls:sys_enter_close") int f(long *ctx) { return ctx[40]; }')
    refused(work, "reads past the fields of syscalls:sys_enter_close", "-e", "p.c")


def test_legacy_maps(work):
    probes.uprobe(work / "p.c", "tick", extra='int old[4] SEC("maps") = { 2, 4, 4, 1 };')
    refused(work, r'legacy "maps".*__uint\(type.*SEC\("\.maps"\)', "-e", "p.c")


def test_clang(work):
    probes.uprobe(work / "p.c", "tick", keep="undeclared")
    refused(work, "undeclared identifier.*clang failed to compile", "-e", "p.c")
    refused(work, "cannot run /no/clang.*--clang-path", "--clang-path", "/no/clang", "-e", "p.c")


def test_not_a_bpf_object(work):
    whole = probes.compile_bpf(probes.uprobe(work / "p.c", "tick")).read_bytes()
    run("gcc", "-c", cbuild.TESTS / "workloads/probe-args.c", "-o", work / "host.o",
        check=True)
    for name, data in {"empty.o": b"", "text.obj": b"hello\n", "cut.o": whole[:40]}.items():
        (work / name).write_bytes(data)
    for name in ("host.o", "empty.o", "text.obj", "cut.o"):
        refused(work, f"{name}: not a BPF object.*clang -target bpf", "-e", name)
    refused(work, "missing.o: No such file", "-e", "missing.o")
    probes.write(work / "none.c", "")
    refused(work, "it has no program", "-e", "none.c")


@pytest.mark.parametrize("later, message", [
    (["-e", "nonsense"], "Unable to find event on a PMU of 'nonsense'"),
    (["--nonsense"], "unknown option `nonsense'"),
    (["-p", "0x"], "Couldn't create thread/CPU maps"),
])
def test_an_error_after_the_probes_are_added(work, later, message):
    probes.uprobe(work / "p.c", "same_place n")
    refused(work, message, "-e", "p.c", *later)
