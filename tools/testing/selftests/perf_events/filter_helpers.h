/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaching sample filters, and a few programs for them.
 */
#ifndef __SELFTESTS_FILTER_HELPERS_H
#define __SELFTESTS_FILTER_HELPERS_H

#include <stddef.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/perf_sample_filter.h>
#include <sys/stat.h>

#include "fault_helpers.h"

#define NO_FILTERS	"this needs a kernel with sample filters, and root"
#define NOBODY		65534

#define AT(member)	offsetof(struct perf_filter_data, member)
/* The halves of the 64-bit value at that offset. */
#define LOW(offset)	((offset) + 4 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
#define HIGH(offset)	((offset) + 4 * (__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__))

#define LOAD(offset)	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define KEEP		BPF_STMT(BPF_RET | BPF_K, 1)
#define DROP		BPF_STMT(BPF_RET | BPF_K, 0)
/* Choose between the next two instructions. */
#define IF(op, k)	BPF_JUMP(BPF_JMP | (op) | BPF_K, k, 0, 1)
/* Skip the next one if A is @k. */
#define UNLESS(k)	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, k, 1, 0)

/* These return 0 or -errno. */
static inline int set_filter(int fd, struct perf_sample_filter_attr attr)
{
	return ioctl(fd, PERF_EVENT_IOC_SET_SAMPLE_FILTER, &attr) ? -errno : 0;
}

static inline int attach_insns(int fd, const struct sock_filter *insns, size_t nr)
{
	return set_filter(fd, (struct perf_sample_filter_attr){ (unsigned long)insns, nr });
}

#define attach(fd, ...) ({							\
	const struct sock_filter __insns[] = { __VA_ARGS__ };			\
										\
	attach_insns(fd, __insns, sizeof(__insns) / sizeof(__insns[0]));	\
})

static inline int share_filter(int fd, int from)
{
	return set_filter(fd, (struct perf_sample_filter_attr){
		.flags = PERF_SAMPLE_FILTER_SHARE, .event_fd = from,
	});
}

static inline int remove_filter(int fd)
{
	return set_filter(fd, (struct perf_sample_filter_attr){});
}

/* Keep a sample only if the @size bytes at @offset are those at @value. */
static inline int keep_if_equal(int fd, __u32 offset, const void *value, size_t size)
{
	struct sock_filter insns[2 * 64 + 2];
	int nr = size / 4;

	for (int i = 0; i < nr; i++) {
		__u32 word;

		memcpy(&word, (const char *)value + 4 * i, sizeof(word));
		insns[2 * i] = (struct sock_filter)LOAD(offset + 4 * i);
		insns[2 * i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, word, 0,
								2 * (nr - i) - 1);
	}
	insns[2 * nr] = (struct sock_filter)KEEP;
	insns[2 * nr + 1] = (struct sock_filter)DROP;
	return attach_insns(fd, insns, 2 * nr + 2);
}

static inline bool have_filters(void)
{
	struct perf_event_attr attr = user_fault_attr(0);
	int fd = open_attr(&attr, 0, -1, -1), err = remove_filter(fd);

	close(fd);
	return err != -ENOTTY && !geteuid();
}

static inline bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	return write(fd, text, strlen(text)) > 0 && !close(fd);
}

#define CGROUPS		"/sys/fs/cgroup/"
#define NEW_CGROUP	CGROUPS "filter_XXXXXX"
#define NO_CGROUPS	"the root of cgroup v2, with the memory controller, is not at " CGROUPS

/* Samples name the cgroups below the root only once it has enabled some controller for them. */
static inline bool enter_new_cgroup(char *folder)
{
	char path[64];
	struct stat root;

	if (stat(CGROUPS, &root) || root.st_ino != 1 ||
	    !write_text(CGROUPS "cgroup.subtree_control", "+memory") || !mkdtemp(folder))
		return false;
	sprintf(path, "%s/cgroup.procs", folder);
	return write_text(path, "0");
}

static inline bool leave_cgroup(const char *folder)
{
	return write_text(CGROUPS "cgroup.procs", "0") && !rmdir(folder);
}

static inline int bpf(int command, union bpf_attr *attr)
{
	return syscall(__NR_bpf, command, attr, sizeof(*attr));
}

/* Give an event an eBPF program that keeps every sample. Returns where it counts its runs. */
static inline const volatile __u64 *count_ebpf_runs(int fd, __u32 link_flags)
{
	union bpf_attr map = { .map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4, .value_size = 8,
			       .max_entries = 1, .map_flags = BPF_F_MMAPABLE };
	int map_fd = bpf(BPF_MAP_CREATE, &map);
	const struct bpf_insn insns[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, map_fd }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_STX | BPF_DW | BPF_XADD, BPF_REG_1, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;
	int prog_fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (unsigned long)insns;
	attr.insn_cnt = sizeof(insns) / sizeof(insns[0]);
	attr.license = (unsigned long)"GPL";
	prog_fd = bpf(BPF_PROG_LOAD, &attr);

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = prog_fd;
	attr.link_create.target_fd = fd;
	attr.link_create.attach_type = BPF_PERF_EVENT;
	attr.link_create.flags = link_flags;
	if (bpf(BPF_LINK_CREATE, &attr) < 0)
		return NULL;
	return mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, map_fd, 0);
}

#endif /* __SELFTESTS_FILTER_HELPERS_H */
