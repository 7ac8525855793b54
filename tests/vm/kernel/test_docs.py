# SPDX-License-Identifier: GPL-2.0
"""The examples in the kernel's documentation, as they stand there."""

import re
import shutil
import textwrap

from sieve import arch, selftests
from simulators import ibs
from support import ROOT, TREE, USER, run
from support.cbuild import workload
from support.live_filter import needs_classic

BUILT = selftests.folder(arch.lookup("x86_64"))
UAPI = f"-I{TREE}/tools/include/uapi"


def examples(page):
    text = (ROOT / "Documentation" / page).read_text()
    return [textwrap.dedent(block)
            for block in re.findall(r"^\.\. code-block:: \w+\n((?:\n|   .*\n)+)", text, re.M)]


def test_ibs_filtering(guest, work):
    example, = examples("admin-guide/perf/amd-ibs-filtering.rst")
    shutil.copy(workload("ibs-accesses", "-no-pie"), work / "workload")
    with ibs.paced(guest):
        done = guest.run(["sh", "-ec", example], cwd=work, user=USER, check=True)
    ops = re.findall(r"\|OP (\w+)", done.stdout)
    assert len(ops) > 10 and set(ops) == {"LOAD"}


def test_ibs_model(guest, work):
    example, = examples("admin-guide/perf/amd-ibs-model.rst")
    done = guest.run(["sh", "-ec", example], cwd=work, check=True)
    assert done.stdout.split() == ["7000", "401000", "2"]


def test_dropped_samples(guest, work):
    example, = examples("admin-guide/perf/dropped-samples.rst")
    run("gcc", "-Wall", "-Werror", UAPI, "-o", work / "example", "-xc", "-", input=example,
        check=True)
    assert guest.run([work / "example"], user=USER, check=True).stdout == "1 dropped\n"


@needs_classic
def test_sample_filter(guest, work):
    example, = examples("userspace-api/perf_sample_filter.rst")
    run("gcc", "-Wall", "-Werror", UAPI, "-o", work / "example", "-xc", "-", input=example,
        check=True)
    assert guest.run([work / "example"], user=USER, check=True).stdout == "4 kept, 12 dropped\n"


def test_raw_record(guest, work):
    decoded, raw, attach = examples("bpf/prog_perf_event.rst")
    include = f"-I{BUILT}/include"
    (work / "attach.c").write_text(attach)
    loader = workload("ibs-example-loader", UAPI, include,
                      f"-I{TREE / selftests.SELFTESTS}/perf_events", work / "attach.c",
                      BUILT / "libbpf.a", "-lelf", "-lz")
    shutil.copy(loader, work)
    for program in raw, decoded:
        run("clang", "--target=bpf", "-O2", "-g", "-Wall", "-Werror", "-fms-extensions",
            "-Wno-microsoft-anon-tag", include, "-c", "-o", work / "example.o", "-xc", "-",
            input=program, check=True)
        done = guest.run([work / loader.name, work / "example.o"], check=True)
        assert done.stdout == "1 kept, 2 dropped\n"
