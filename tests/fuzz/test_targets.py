# SPDX-License-Identifier: GPL-2.0
"""Each target of `make fuzz` builds, and passes a short seeded run."""

from pathlib import Path

import pytest

from support import cbuild, run

HERE = Path(__file__).resolve().parent
RUNS = 2000


@pytest.mark.parametrize("source", sorted(HERE.rglob("*.c")), ids=lambda path: path.stem)
def test_a_short_run(tmp_path, source):
    program = cbuild.with_cores("fuzz", source.with_suffix("").relative_to(HERE.parent))
    done = run(program, "-seed=1", f"-runs={RUNS}", tmp_path, *HERE.rglob(f"{source.stem}.seeds"),
               cwd=tmp_path)
    assert done.returncode == 0 and f"Done {RUNS} runs" in done.stderr, done.stderr
