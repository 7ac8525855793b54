# SPDX-License-Identifier: GPL-2.0
"""The values that a filter gets at a kprobe."""

from support import PERF, cbuild, counts, run

# For each event: its filter, how many calls that keeps, and a field of theirs.
FROM_BTF = {
    "kprobe:vfs_write": ('args.file->f_path.dentry->d_name.name == "null" && '
                         'args.buf@user ~ "want*"', 1, 'buf="wanted text"'),
    "kprobe:do_mmap": ("args.len == 12345 && args.pgoff == 3 && arg6 == 3", 1, "pgoff=3"),
    "kprobe:set_user_nice": ('args.p->sched_reset_on_fork && args.p->comm ~ "probe*"', 1,
                             "p__sched_reset_on_fork=1"),
    "kretprobe:do_sys_openat2": ("retval < 0", 2, "retval=-9"),
}


def test_btf_gives_parameters_members_and_results(guest, work):
    events = [word for event, (expression, _, _) in FROM_BTF.items()
              for word in ("-e", event, "--filter", expression)]
    events += ["-e", "kprobe:__*64_sys_reboot", "--filter", "arg0 == 1"]
    done = guest.run(["perf", "record", "-BNo", "perf.data", "--no-bpf-event", *events,
                      cbuild.workload("probe-syscalls", "-static")], cwd=work, check=True)
    text = run(PERF, "script", "-f", "-F", "trace", cwd=work, check=True).stdout
    for event, (_, kept, field) in FROM_BTF.items():
        assert counts.summary(done.stderr)[event].kept == text.count(field) == kept, event
    assert done.stderr.count("syscalls:sys_enter_reboot has the arguments") == 1
