/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's statistics of the time that BPF programs take. */
#ifndef BPF_STATS_H
#define BPF_STATS_H

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/bpf.h>

static inline int bpf(int command, union bpf_attr *attr)
{
	int ret = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (ret < 0)
		err(1, "BPF command %d", command);
	return ret;
}

/* Add up the programs that @pid has descriptors for. */
static inline void read_totals(int pid, double *time, double *runs)
{
	char pattern[64], line[256];
	glob_t found;
	double value;

	*time = 0;
	*runs = 0;
	snprintf(pattern, sizeof(pattern), "/proc/%d/fdinfo/*", pid);
	if (glob(pattern, 0, NULL, &found))
		errx(1, "nothing in %s", pattern);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *info = fopen(found.gl_pathv[i], "r");

		while (info && fgets(line, sizeof(line), info)) {
			if (sscanf(line, "run_time_ns: %lf", &value) == 1)
				*time += value;
			if (sscanf(line, "run_cnt: %lf", &value) == 1)
				*runs += value;
		}
		if (info)
			fclose(info);
	}
	globfree(&found);
}

#endif /* BPF_STATS_H */
