# SPDX-License-Identifier: GPL-2.0
"""Stacks, inlined functions, source lines and data types, against what perf script prints."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from oracles import script_text
from oracles.script_text import kept
from simulators.perf_data import Event, Recording
from support import PERF, PERF_UPSTREAM, counts, programs, run
from support.file_filter import ips, rows
from support.live_filter import RECORD


def record(work, *words, frames="fp", event="cpu-clock:u", name="perf.data"):
    done = run(PERF, *RECORD, "-N", "-o", work / name, "-e", event, "-F", "2000",
               "--call-graph", frames, *words, check=True)
    return work / name, done.stderr


def quoted(names):
    return "{%s}" % ", ".join('"%s"' % name for name in names)


def check(path, samples, field, names):
    wanted = {time for time, sample in samples.items() if script_text.holds(field, sample, names)}
    assert wanted and kept(path, f"{field} in {quoted(names)}") == wanted, (field, names)


@pytest.fixture
def jit_files():
    """Python writes to /tmp, and perf inject beside that. Takes a recording, to remove those."""
    pids = set()
    yield lambda path: pids.update(script_text.script(path, "-G", "-F", "pid").split())
    for pid in pids:
        for pattern in f"perf-{pid}.map", f"jit-{pid}.dump", f"jitted-{pid}-*.so":
            for file in Path("/tmp").glob(pattern):
                file.unlink()


@pytest.mark.parametrize("frames", ["fp", "dwarf"])
@pytest.mark.parametrize("language", programs.COMMANDS)
def test_each_field(work, jit_files, language, frames):
    if (language, frames) == ("Python", "dwarf"):
        # Only its dump has the call frame information of the trampolines.
        path, _ = record(work, "-k1", "--", *programs.python("perf_jit"), frames=frames, name="raw")
        run(PERF, "--buildid-dir", work, "inject", "--jit", "-i", path, "-o", work / "perf.data",
            check=True)
    else:
        record(work, "--", *programs.COMMANDS[language](), frames=frames)
    path = work / "perf.data"
    jit_files(path)
    samples = script_text.read(path)
    assert len(samples) > 50

    if language == "Python":
        under = {time for time, sample in samples.items()
                 if script_text.holds("stack", sample, ["py::text:<string>"])}
        assert len(under) > 20 and kept(path, "stack == py::text") == under
    for field in script_text.VALUES:
        names = script_text.telling_names(field, samples) or [samples[min(samples)].dso]
        check(path, samples, field, names[:1] + names[3:30:5] * (field != "stack_dso"))


def test_a_python_function_while_recording(work, jit_files):
    path, said = record(work, "--filter", "stack == py::text", "--", *programs.python())
    jit_files(path)
    stacks = [[sym for _, sym, _ in frames]
              for frames in script_text.chains(path, "--no-inline").values()]
    assert len(stacks) > 20 and all("py::text:<string>" in stack for stack in stacks)
    assert counts.only(said).dropped > 20


@pytest.fixture(scope="module")
def layers(new_folder):
    path, _ = record(new_folder(), programs.c(), 300, event="cpu-clock")
    return path, script_text.read(path)


def test_the_kernel_s_frames_and_the_user_s_below_them(layers):
    path, samples = layers
    in_kernel = [sample for sample in samples.values() if "kernel" in sample.dso]
    assert any("main" in dict(sample.frames) for sample in in_kernel)
    check(path, samples, "stack", ["main"])
    check(path, samples, "stack_dso", ["[kernel.kallsyms]"])
    check(path, samples, "caller", [in_kernel[-1].frames[1][0]])


def test_not_equal_means_that_no_frame_has_the_name(layers):
    path, samples = layers
    under = kept(path, "stack == parse")
    assert kept(path, "sym == parse") < under < set(samples)
    assert kept(path, "stack != parse") == kept(path, "stack !~ pars?") == set(samples) - under


def test_a_range_of_lines_and_the_ways_to_name_its_file(layers):
    path, samples = layers
    wanted = {time for time, sample in samples.items()
              if re.search(r"/layers\.h:([5-9]|10)$", sample.srcline)}
    assert len(wanted) > 20
    assert kept(path, "srcline in workloads/layers.h:5..10") == wanted
    assert kept(path, f"srcline ~ '{programs.WORKLOADS}/*.h:5-10' && inline == rotate") == wanted


@pytest.mark.parametrize("options", ["-g caller --no-children", "--no-inline -U", "--max-stack 1",
                                     "-g none"])
def test_the_options_of_a_report_change_no_verdict(work, layers, options):
    path, _ = record(work, programs.c(), 60, frames="dwarf")
    text = "caller == recurse || stack == parse"
    out = run(PERF, "report", "--stdio", "-i", path, *options.split(), "--filter", text,
              check=True).stdout
    dropped = int(re.search(r"Dropped samples: (\d+)", out)[1])
    assert 0 < dropped == len(kept(path, "ip")) - len(kept(path, text))


@pytest.mark.parametrize("compiler, flags", [
    ("clang", ["-O2"]), ("gcc", ["-O2", "-gdwarf-4", "-no-pie"]), ("gcc", ["-O2", "-gsplit-dwarf"]),
    ("gcc", ["-O2", "-flto", "-ffunction-sections", "-Wl,--gc-sections"])])
def test_other_kinds_of_debug_info(work, compiler, flags):
    """perf script has no lines for some of these, so llvm-symbolizer is the oracle."""
    run(compiler, "-g", *flags, "-o", "app", programs.WORKLOADS / "layers.c", cwd=work, check=True)
    path, _ = record(work, work / "app", 100)
    offsets = dict(re.findall(r"(\S+): .*/app\+(0x\w+)\)",
                              script_text.script(path, "-G", "-F", "time,ip,dsoff")))
    base = 0x400000 * ("-no-pie" in flags)
    places = run("llvm-symbolizer", "-e", "app", cwd=work, check=True, input="".join(
        f"{int(offset, 16) + base}\n" for offset in offsets.values())).stdout.split("\n\n")

    for text, pattern in (("inline == rotate", r"(?m)^rotate$"),
                          ("srcline == layers.h:8", r"\A.*\n.*/layers\.h:8:")):
        wanted = {time for time, place in zip(offsets, places) if re.search(pattern, place)}
        assert wanted and kept(path, f"dso == app && {text}") == wanted


@pytest.mark.parametrize("flags", [[], ["-flto"]])
def test_inlined_cxx_functions_without_a_mangled_name(work, flags):
    run("g++", "-O2", "-g", *flags, "-o", "app", programs.WORKLOADS / "layers.cpp", cwd=work,
        check=True)
    path, _ = record(work, work / "app", 150)
    # perf script finds no inlined frames after link-time optimisation, and prints bare names.
    chains = script_text.chains(path, "--inline", "--max-stack", "1")
    for whole, bare in (("app::next", "next"),
                        ("std::__unguarded_partition", "__unguarded_partition")):
        found = kept(path, f"inline == {whole}")
        assert len(found) > 3 and found == kept(path, f"inline == {bare}")
        assert flags or found == {time for time, frames in chains.items()
                                  if any(script_text.is_called(sym, bare) for _, sym, _ in frames)}


@pytest.mark.parametrize("text", ["stack == main", "caller == main", "type == node"])
def test_a_program_that_is_replaced_while_it_runs_gets_a_warning(work, text):
    shutil.copy(programs.c(), work / "app")
    with subprocess.Popen([work / "app", "60000"]) as app:
        (work / "app").unlink()
        shutil.copy("/bin/true", work / "app")
        try:
            _, said = record(work, "-p", app.pid, "--filter", text, "sleep", "0.2", frames="dwarf")
        finally:
            app.kill()
    assert f"frames and types may be missing in {work}/app" in said


def test_data_types_as_perf_report_has_them(work):
    def by_type(path, *options):
        out = run(PERF, "report", "--stdio", "-i", path, "-n", "-s", "type", "--no-children",
                  "-g", "none", "--dsos", "layers", *options, check=True).stdout
        return {" ".join(name): int(count) for _, count, *name in rows(out)}

    path, _ = record(work, programs.c(), 200)
    nodes = by_type(path)["struct node"]
    assert by_type(path, "--filter", "dso == layers && type == 'struct node'") == \
        {"struct node": nodes}
    assert len(kept(path, "dso == layers && type == node")) == nodes

    # The objdump that perf runs meanwhile must not be taken for the workload.
    path, said = record(work, "--filter", "dso == layers && type == 'struct node'",
                        programs.c(), 300)
    assert by_type(path) == {"struct node": counts.only(said).kept}
    assert counts.only(said).kept + counts.only(said).dropped > 400


def test_top_refuses_data_types():
    done = run(PERF, "top", "--stdio", "--filter", "type == int")
    assert done.returncode and "use 'perf record'" in done.stderr


def test_deferred_call_chains(work):
    """Whichever way a command reads them, and in a copy, which upstream's perf reads in order."""
    path, _ = record(work, "--", programs.c(), 300, frames="fp,defer", event="cpu-clock")
    assert "CALLCHAIN_DEFERRED" in run(PERF, "report", "--stats", "-i", path, check=True).stdout
    chains = script_text.chains(path, "--no-inline", perf=PERF_UPSTREAM)
    wanted = {time: frames for time, frames in chains.items()
              if "main" in [sym for _, sym, _ in frames] and "kernel" in frames[0][2]}
    text = "stack == main && mode == kernel"
    assert len(wanted) > 5
    assert script_text.chains(path, "--no-inline", "--filter", text) == wanted

    run(PERF, "inject", "-i", path, "-o", work / "part.data", "--filter", text, check=True)
    assert script_text.chains(work / "part.data", "--no-inline", perf=PERF_UPSTREAM) == wanted
    assert "order" not in run(PERF_UPSTREAM, "script", "-i", work / "part.data").stderr
    (count,) = counts.in_file(work / "part.data").values()
    assert count.kept == len(wanted) and count.kept + count.dropped == len(chains)


def test_the_call_stack_of_the_last_branch_record(work):
    """On a file that is made up, as no machine here has LBR."""
    at = {name: 0x400000 + int(address, 16) for address, name in
          re.findall(r"(\w+) [tT] (\w+)", run("nm", programs.c(), check=True).stdout)}
    recording = Recording([Event("cycles", ("callchain", "branches"), call_stack=True)])
    recording.mmap(1, str(programs.c()), 0x400000, 0x10000)
    for number, callers in enumerate([("parse", "main"), ("recurse", "serve", "main")]):
        callees = ("hash", *callers)
        recording.sample(ip=at["hash"] + number, time=1 + number,
                         callchain=(-512 % (1 << 64), at["hash"] + number),
                         branches=[(at[caller] + 8, at[callee])
                                   for caller, callee in zip(callers, callees)])
    path = recording.write(work / "lbr.data")
    assert ips(path, "stack == serve") == [at["hash"] + 1]
    assert ips(path, "stack == parse") == ips(path, "caller == parse") == [at["hash"]]


@pytest.mark.parametrize("text, said", [
    ("srcline == layers.c:1", "the nearest line that has code is 21"),
    ("srcfile == layer.c", "did you mean 'layers.c'?"),
    ("inline == rotat", "did you mean 'rotate'?"), ("stack == serv", "did you mean 'serve'?")])
def test_why_nothing_is_kept(layers, text, said):
    assert said in run(PERF, "script", "-i", layers[0], "--filter", f"mode == user, {text}").stderr


def test_a_program_without_debug_info(work):
    program = programs.c("-g0", name="layers-bare")
    done = run(PERF, *RECORD, "-o", work / "perf.data", "-e", "cpu-clock:u", "--filter",
               "srcfile == layers.c", program, 10)
    assert done.returncode and f"{program} has no debug info" in done.stderr

    path, _ = record(work, program, 30)
    said = run(PERF, "script", "-i", path, "--filter", "srcfile == layers.c").stderr
    assert re.search(f"no debug info for the samples in.* {program}", said)
