# SPDX-License-Identifier: GPL-2.0
"""The worked examples of perf-bpf-probe(1)."""

import re

from . import ROOT

MANUAL = ROOT / "tools/perf/Documentation/perf-bpf-probe.txt"


def _essence(output):
    """What each line about a probe says, less addresses, times and process ids."""
    return re.findall(r"(?:^ *(\d+) +)?(perf_bpf_probe:\w+)(?:: \(\w+\) (.*)| *$| +#| {2})",
                      output, re.M)


def check_example(program, folder, shell):
    """Write the manual's files, type the session that names `program`, and compare its output."""
    blocks = re.findall(r"^\n----\n(.*?)^----$", MANUAL.read_text(), re.M | re.S)
    for block in blocks:
        if name := re.match(r"/\* (\S+) \*/", block):
            (folder / name[1]).write_text(block)
    (session,) = [block for block in blocks if block.startswith("$ ") and program in block]

    done = shell(" && ".join(re.findall(r"^\$ (.*)", session, re.M)))
    assert done.returncode == 0, done.stderr
    assert _essence(done.stdout + done.stderr) == _essence(session) != []
