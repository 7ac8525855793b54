/* SPDX-License-Identifier: GPL-2.0 */
/* The members of kernel structures that the pinned programs read. CO-RE finds their offsets. */
#ifndef __PERF_FILTER_PIN_KERNEL_H
#define __PERF_FILTER_PIN_KERNEL_H

#include <stdint.h>
#include <linux/perf_event.h>

#ifdef __bpf__
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
#else
#define __kptr
#endif

struct inode {
	unsigned long i_ino;
	long long i_size;
	long long i_ctime_sec;
	uint32_t i_ctime_nsec;
};

struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct qstr d_name;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct inode *f_inode;
	struct path f_path;
};

struct vm_special_mapping {
	const char *name;
};

struct vm_area_struct {
	unsigned long vm_start;
	unsigned long vm_pgoff;
	struct file *vm_file;
	void *vm_private_data;
};

struct mm_struct {
	unsigned long start_code;
	struct file *exe_file;
};

struct pid_namespace {
	unsigned int level;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[];
};

struct task_struct {
	int tgid;
	struct mm_struct *mm;
	struct task_struct *group_leader;
	struct pid *thread_pid;
};

struct perf_raw_frag {
	void *data;
	uint32_t size;
};

struct perf_raw_record {
	struct perf_raw_frag frag;
	uint32_t size;
};

/* It needs each MEMBER of the table of sources. */
struct perf_sample_data {
	uint64_t sample_flags;
	uint64_t period;
	uint64_t ip;
	struct {
		uint32_t pid;
		uint32_t tid;
	} tid_entry;
	uint64_t time;
	uint64_t id;
	uint64_t addr;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
	uint64_t txn;
	struct perf_raw_record *raw;
	uint64_t cgroup;
	uint64_t phys_addr;
	uint64_t data_page_size;
	uint64_t code_page_size;
};

struct perf_event {
	struct perf_event_attr attr;
	struct perf_event *parent;
	struct task_struct *owner;
	struct pid_namespace *ns;
	uint64_t bpf_cookie;
};

/* The verifier knows a context by the name of its type. Its members are not used. */
struct bpf_perf_event_data {
	uint64_t sample_period;
};

struct bpf_perf_event_data_kern {
	void *regs;
	struct perf_sample_data *data;
	struct perf_event *event;
};

#ifdef __bpf__
#pragma clang attribute pop
#endif

/* Not the kernel's, but it points to a task: an element of pin_owners. See owners.h. */
struct pin_owner {
	/* Without a qualifier between it and the struct, clang 14 loses the tag. */
	const struct task_struct __kptr *process;
	uint64_t pid;
};

#endif /* __PERF_FILTER_PIN_KERNEL_H */
