# SPDX-License-Identifier: GPL-2.0
"""The big-endian perf decodes as the little-endian one does."""

from sieve.cpumsf import DUMP_LINES
from simulators import s390
from support import ROOT, s390_perf


def test_s390x_shows_what_the_host_shows(s390x_guest, work):
    kept = ROOT / "tests/recordings/s390-model.data"
    made = s390.example(guests=True).write(work / "pipe.data", pipe=True)
    script = ("script", "-F", "comm,pid,tid,misc,time,period,ip", "--ns", "--filter",
              "mode == guest || comm ~ 'web*'")
    s390x_guest.run(["sh", "-ec", 'perf report -D -f -i "$0" >dump; cat pipe.data | '
                     'perf "$@" -i - >samples', kept, *script], cwd=work, check=True)
    assert DUMP_LINES.findall((work / "dump").read_text()) == s390_perf.dump(kept, "-f")[0] != []
    assert (work / "samples").read_text() == s390_perf.perf(*script, path=made, pipe=True).stdout
    assert "web-1" in (work / "samples").read_text()
