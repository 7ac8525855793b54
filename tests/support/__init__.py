# SPDX-License-Identifier: GPL-2.0
"""What tests share: where things are, and running programs on the host."""

import subprocess
from pathlib import Path

from sieve import command, paths

ROOT, BUILD, TREE = paths.ROOT, paths.BUILD, paths.TREE
PERF = BUILD / "perf"
PERF_UPSTREAM = BUILD / "perf-upstream"
PERF_SANITIZED = BUILD / "perf-sanitized"  # which only `make test-all` builds
PERF_DEBIAN = Path("/usr/bin/perf")  # 6.1
DATA = ROOT.parent / "shared/data"  # outside data, which may be absent
USER = 1000  # a user with no capabilities


def run(*argv, check=False, env=None, timeout=300, text=True, **options):
    """subprocess.run() that collects the output, with `env` added to the environment."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=text,
                          errors="replace" if text else None, timeout=timeout, check=False,
                          env=command.environment({"PERF_CONFIG": "/dev/null", **(env or {})}),
                          **options)
    assert not (check and done.returncode), \
        f"{done.args} ended with {done.returncode}:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done
