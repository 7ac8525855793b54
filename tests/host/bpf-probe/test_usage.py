# SPDX-License-Identifier: GPL-2.0
"""BPF files on the command line: names, terms, clang's settings, and each command."""

import os
import re
import shutil
import subprocess

import pytest

from support import PERF, probes, run

FIVE = {"f": ["i=5"]}


def kept(work, *options, **run_options):
    probes.record(work, *options, check=True, **run_options)
    return probes.samples(work / "perf.data")


def events(work):
    names = run(PERF, "evlist", "-i", work / "perf.data", check=True).stdout.splitlines()
    return [name for name in names if not name.startswith(("#", "dummy"))]


def with_config(work, text):
    (work / "config").write_text("[llvm]\n" + text)
    return {"PERF_CONFIG": str(work / "config")}


@pytest.mark.parametrize("name", ["a b.c", "it's \"$(touch x)\" %s.c", "-x.c", "a,b{c}.c",
                                  "dir.c/p.c", "p.o", "p.obj"])
def test_a_name_is_only_a_name(work, name):
    source = probes.uprobe(work / "source.c", "narrow i", "a == 5")
    (work / name).parent.mkdir(exist_ok=True)
    (source if name.endswith(".c") else probes.compile_bpf(source)).rename(work / name)
    assert kept(work, f"--event={name}") == FIVE
    assert not (work / "x").exists()


def test_a_probed_file_with_an_awkward_name(work):
    binary = shutil.copy(probes.arguments_workload(), work / "my 'server' #1")
    probes.write_cases(work / "p.c", {"f": probes.Case("narrow i", "a == 5", [])}, binary)
    assert kept(work, "-e", "p.c", workload=[binary]) == FIVE


def test_an_object_without_debug_information(work):
    probes.compile_bpf(probes.uprobe(work / "p.c", "narrow i u", "sum_is(a, b, 6)"), "-g0")
    assert kept(work, "-e", "p.o") == {"f": ["i=5 u=0x1"]}


def test_event_names_lists_and_groups(work):
    probes.uprobe(work / "p.c", "same_place n", "a == 11", name="k")
    probes.uprobe(work / "q.c", "negate%return", name="r1")
    found = kept(work, "-e", "page-faults,{p.c/call-graph=no/,q.c}")
    groups = run(PERF, "evlist", "-g", "-i", work / "perf.data", check=True).stdout.split()
    assert groups[:2] == ["page-faults", "{perf_bpf_probe:k,perf_bpf_probe:k_1,perf_bpf_probe:r1}"]
    assert found["k"] == ["n=11", "n=11"]


def test_entry_and_return_may_share_a_name(work):
    target = f"exec={probes.arguments_workload()};"
    probes.write(work / "p.c", f'SEC("{target}f=tick%return") int out(void *c) {{ return 1; }}\n'
                               f'SEC("{target}f=tick") int in(void *c) {{ return 1; }}\n')
    probes.record(work, "-e", "p.c", check=True)
    assert events(work) == ["perf_bpf_probe:f__return", "perf_bpf_probe:f"]


def test_the_program_outlives_a_child_of_the_workload(work):
    probes.uprobe(work / "p.c", "narrow i", "a == 5")
    twice = ["sh", "-c", '"$0"; "$0"; :', probes.arguments_workload()]
    assert kept(work, "-e", "p.c", workload=twice) == {"f": ["i=5", "i=5"]}


def test_filter_and_call_chains(work):
    probes.uprobe(work / "p.c", "narrow i", "a > 0")
    probes.record(work, "-g", "-e", "p.c", "--filter", "i < 100", check=True)
    text = run(PERF, "script", "-i", work / "perf.data", check=True).stdout
    assert re.findall(r"i=(\d+)\n\s+\w+ narrow\+0x0 ", text) == ["5"]


def test_a_fourth_argument_is_only_recorded(work):
    probes.uprobe(work / "p.c", "many a1 a2 a9 a10 $comm", "c == 9")
    assert "args=array" in probes.record(work, "-e", "p.c", check=True).stderr
    assert probes.samples(work / "perf.data") == {"f": ['a1=1 a2=2 a9=9 a10=10 arg5="probe-args"']}


def test_tracepoint(work):
    probes.write(work / "p.c", 'SEC("syscalls:sys_enter_write") int f(long *fields)'
                               "{ return fields[4] == 4; }")
    probes.record(work, "-e", "p.c", workload=["sh", "-c", "echo a; echo abc"], check=True)
    text = run(PERF, "script", "-i", work / "perf.data", check=True).stdout
    assert re.findall(r"count(?:: 0x0*|=)(\w+)", text) == ["4"]


def test_a_pattern_leaves_another_program_its_tracepoint(work):
    probes.write(work / "p.c", """
        SEC("syscalls:sys_enter_writ?") int f(long *fields) { return fields[4] != 2; }
        SEC("syscalls:sys_enter_write") int g(long *fields) { return fields[4] != 3; }""")
    probes.record(work, "-e", "p.c", workload=["sh", "-c", "echo a; echo ab; echo abc"], check=True)
    text = run(PERF, "script", "-i", work / "perf.data", check=True).stdout
    assert re.findall(r"count(?:: 0x0*|=)(\w+)", text) == ["4", "4"]


@pytest.mark.parametrize("kind, terms, slots", [
    ("long", "map:m.value[1]=42,map:m.value[2...3]=7", [0, 42, 7, 7, 0]),
    ("int", "map:m.value=0x10,map:m.value[0,4]=-1", [-1, 16, 16, 16, -1]),
    ("short", "map:m.value[all]=300,map:m.value[0,2...3]=1", [1, 300, 1, 1, 300]),
    ("unsigned char", "map:m.value=255", [255] * 5),
])
def test_map_values(work, kind, terms, slots):
    getter = f"""ARRAY(m, 2, {kind}, 5);
        static long slot(int key) {{ {kind} *p = lookup(&m, &key); return p ? *p : 99; }}"""
    wanted = "".join(f" && slot({key}) == {value}" for key, value in enumerate(slots))
    probes.uprobe(work / "p.c", "narrow i", "a == 5" + wanted, extra=getter)
    assert kept(work, "-e", f"p.c/{terms}/") == FIVE


@pytest.mark.parametrize("name, options", [
    ("m", ["-e", "bpf-output/no-inherit,name=out/", "-e", "p.c/map:m.event=out/"]),
    ("m", ["-e", "p.c/map:m.event[0...1023]=out/", "-e", "bpf-output/name=out/", "-ai"]),
    ("__bpf_stdout__", ["-e", "p.c"]),
])
def test_map_events(work, name, options):
    probes.uprobe(work / "p.c", "tick", f'({{ char text[] = "ticking"; '
                  f"output(ctx, &{name}, 0xffffffff, text, 8); 0; }})",
                  extra=f"ARRAY({name}, 4, int, 1024);")
    probes.record(work, *options, check=True)
    assert run(PERF, "script", "-i", work / "perf.data").stdout.count('string: "ticking"') == 3


def test_what_clang_is_told(work):
    major, minor = re.match(r"(\d+)\.(\d+)", os.uname().release).groups()
    probes.uprobe(work / "p.c", "narrow i", "a == SUM", extra=f"""
        #include <linux/bpf.h>
        _Static_assert(LINUX_VERSION_CODE >> 8 == ({major} << 8 | {minor}), "");
        _Static_assert(__NR_CPUS__ >= {os.cpu_count()}, "");
        """)
    assert kept(work, "-e", "p.c", "--clang-opt", "-Wall '-DSUM=2 + 3'") == FIVE


def test_llvm_settings(work):
    probes.uprobe(work / "p.c", "narrow i", "a == WANTED")
    (work / "cc").write_text('#!/bin/sh\nexec clang -DWANTED=CHOICE "$@"\n')
    (work / "cc").chmod(0o755)
    env = with_config(work, "clang-path = ./cc\nclang-opt = -DCHOICE=5\nopts = -mcpu=v2\n"
                            "dump-obj = true\n")
    assert kept(work, "-e", "p.c", env=env) == FIVE
    assert kept(work, "-e", "p.o") == FIVE
    assert kept(work, "--clang-opt=-DCHOICE=-5", "-e", "p.c", env=env) == {"f": ["i=-5"]}


def test_unnamed_members_count_as_in_the_kernel(work):
    probes.uprobe(work / "p.c", "narrow i", "a == sizeof(struct outer)",
                  extra="struct inner { char a[4]; };\nstruct outer { struct inner; char b; };\n")
    assert kept(work, "-e", "p.c") == FIVE


def kernel_build(folder, options):
    """As much of a kernel's build folder as gives five/wanted.h and these include options."""
    (folder / "five").mkdir(parents=True)
    (folder / "five/wanted.h").write_text("#ifdef __x86_64__\n#define WANTED 5\n#endif\n")
    (folder / "Makefile").write_text(
        f"LINUXINCLUDE = {options}\nobj = $(M)\ninclude $(M)/Makefile\n%.o: $(M)/%.o ;\nFORCE:\n")


def test_llvm_template_and_kernel_headers(work):
    probes.uprobe(work / "a $b.c", "narrow i", "a == WANTED", extra="#include <wanted.h>\n")
    kernel_build(work / "kernel", "-I./$(WHERE)")
    kbuild = f"kbuild-dir = {work}/kernel\nkbuild-opts = WHERE=five\n"
    template = 'clang-bpf-cmd-template = "touch used; $CLANG_EXEC $KERNEL_INC_OPTIONS ' \
               '-target bpf -O2 -c \\"$CLANG_SOURCE\\" -o -"\n'
    for settings in (kbuild, kbuild + template):
        assert kept(work, "-e", "a $b.c", env=with_config(work, settings)) == FIVE
    assert (work / "used").exists()


def test_the_running_kernels_headers_are_a_second_attempt(work):
    build = work / "modules" / os.uname().release / "build"
    kernel_build(build, "-include ./five/wanted.h")
    command = [*probes.with_lib_modules(work), PERF, "record", "-No", "perf.data", "-e", "p.c",
               probes.arguments_workload()]
    probes.mount_tracefs()

    probes.uprobe(work / "p.c", "narrow i", "a == WANTED")
    assert "WANTED" not in run(*command, cwd=work, check=True).stderr
    assert probes.samples(work / "perf.data") == FIVE
    forbidden = run(*command, cwd=work, env=with_config(work, 'kbuild-dir = ""\n'))
    assert forbidden.returncode and "undeclared identifier 'WANTED'" in forbidden.stderr

    probes.uprobe(work / "p.c", "narrow i", "a == WANTED + typo")
    assert re.search("Without the kernel's headers:.*'WANTED'.*With those of /lib/.*'typo'",
                     run(*command, cwd=work).stderr, re.S)

    (build / "Makefile").unlink()
    broken = run(*command, cwd=work).stderr
    assert "Cannot find the kernel's headers" in broken and "With those" not in broken
    assert broken.count("identifier 'typo'") == 1


def test_llc_is_blamed_for_its_own_failure(work):
    probes.uprobe(work / "p.c", "tick")
    done = probes.record(work, "-e", "p.c", env=with_config(work, "opts = --nonsense\n"))
    assert done.returncode and "--nonsense" in done.stderr
    assert "llc failed" in done.stderr and "clang failed" not in done.stderr


def test_stat(work):
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "narrow i", "a > 0")
    done = run(PERF, "stat", "-r2", "-x,", "-e", "p.c", probes.arguments_workload(), cwd=work,
               check=True)
    assert done.stderr.startswith("2,,perf_bpf_probe:f,")
    assert not probes.defined()


def test_trace(work):
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "narrow i", "a == 5", extra="ARRAY(m, 2, int, 5);")
    done = run(PERF, "trace", "-e", "munmap,p.c/map:m.value[0,4]=1,map:m.value[1]=2/",
               probes.arguments_workload(), cwd=work, check=True)
    assert re.findall(r"perf_bpf_probe:f\(.*i: (-?\d+)\)", done.stderr) == ["5"]
    assert "munmap(" in done.stderr
    assert not probes.defined()


def test_top(work):
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "narrow i", "a == 5")
    with subprocess.Popen(["timeout", "120", "stdbuf", "-oL", PERF, "top", "--stdio", "-d1",
                           "-e", "p.c"],
                          cwd=work, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as top:
        for line in top.stdout:
            if "PerfTop" in line:
                run(probes.arguments_workload(), check=True)
            if " i=" in line:
                break
        top.terminate()
        top.communicate()
    assert line.endswith(" i=5\n")
    assert not probes.defined()
