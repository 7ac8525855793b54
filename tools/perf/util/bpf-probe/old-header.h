/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_OLD_HEADER_H
#define __PERF_BPF_PROBE_OLD_HEADER_H

#include <stdbool.h>

/* Closed when zeroed. */
struct old_header {
	char options[80];	/* with which clang finds <bpf.h> while it is open */
	int text_fd, overlay_fd;
	bool is_open;
};

/* Returns 0 or a negative errno. Close it in either case. */
int old_header__open(struct old_header *header);
void old_header__close(struct old_header *header);

#endif /* __PERF_BPF_PROBE_OLD_HEADER_H */
