# SPDX-License-Identifier: GPL-2.0
"""Programs that include the <bpf.h> of perf before 6.6. probe() runs in tests/vm/."""

import re

from support import PERF, probes, run

# Keeps the return from each write that starts with 'k', and says so on a bpf-output event.
WRITES = """
pid_map(kept, bool);
bpf_map(__bpf_stdout__, PERF_EVENT_ARRAY, int, u32, __NR_CPUS__);

int syscall_enter(write)(u64 *fields)
{
    char text[2] = {};
    pid_t key = 0;
    bool keep = probe_read_str(text, sizeof(text), (void *)fields[3]) > 0 && *text == 'k';

    bpf_map_update_elem(&kept, &key, &keep, BPF_ANY);
    return 0;
}

int syscall_exit(write)(void *args)
{
    pid_t key = 0;
    bool *keep = bpf_map_lookup_elem(&kept, &key);

    if (keep == NULL || !*keep)
        return 0;
    return !perf_event_output(args, &__bpf_stdout__, BPF_F_CURRENT_CPU, &key, sizeof(key));
}

license(GPL);
"""


def test_maps_helpers_and_system_calls(work):
    (work / "p.c").write_text("#include <bpf.h>\n" + WRITES)
    done = probes.record(work, "-e", "p.c", workload=["sh", "-c", "echo no; echo keep"], check=True)
    assert "warning" not in done.stderr and "error" not in done.stderr
    text = run(PERF, "script", "-i", work / "perf.data", "-F", "event", check=True).stdout
    assert re.findall(r"\w+(?=: *$)", text, re.M) == ["__bpf_stdout__", "sys_exit_write"]


def test_after_libbpf_and_through_a_template(work):
    (work / "p.c").write_text("#include <linux/types.h>\n#include <bpf/bpf_helpers.h>\n"
                              '#include <bpf.h>\nstruct bpf_map SEC("maps") old = { .type = 1 };\n')
    (work / "config").write_text('[llvm]\nclang-bpf-cmd-template = "$CLANG_EXEC -target bpf '
                                 '$PERF_BPF_INC_OPTIONS -Werror -c $CLANG_SOURCE -o -"\n')
    done = probes.record(work, "-e", "p.c", env={"PERF_CONFIG": str(work / "config")})
    assert done.stderr.startswith('p.c: the legacy "maps" section cannot be loaded'), done.stderr
