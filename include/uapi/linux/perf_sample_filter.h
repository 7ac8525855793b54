/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * A classic BPF program that decides which samples of a perf event are kept.
 * See Documentation/userspace-api/perf_sample_filter.rst.
 */
#ifndef _UAPI_LINUX_PERF_SAMPLE_FILTER_H
#define _UAPI_LINUX_PERF_SAMPLE_FILTER_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Attach the filter that the event @event_fd has. @insns and @nr_insns must be 0. */
#define PERF_SAMPLE_FILTER_SHARE	(1U << 0)

/* All zeros remove the event's filter. */
struct perf_sample_filter_attr {
	__aligned_u64	insns;		/* struct sock_filter * */
	__u32		nr_insns;
	__u32		flags;		/* PERF_SAMPLE_FILTER_* */
	__u32		event_fd;
	__u32		__reserved;
};

#define PERF_EVENT_IOC_SET_SAMPLE_FILTER	_IOW('$', 12, struct perf_sample_filter_attr)

/*
 * As from stat(2), and all zeros for memory that maps no file. For a mapping on a
 * stacked file system, such as overlayfs, it is the file underneath.
 */
struct perf_filter_file {
	__u64	ino;
	__u64	size;
	__s64	ctime_sec;
	__u64	ctime_nsec;
};

/* It is looked up only for a sample on which the program reaches a load from it. */
struct perf_filter_mapping {
	struct perf_filter_file	file;
	__u64			offset;		/* of the address in that file */
	__u64			missing;	/* 1 if it is not known, and the rest is 0 */
};

/* perf_filter_data::missing: what the program loads and this sample lacks. It reads as 0. */
#define PERF_FILTER_NO_COMM		(1U << 0)
#define PERF_FILTER_NO_EXE		(1U << 1)	/* exe and start_code */
#define PERF_FILTER_NO_REGS_INTR	(1U << 2)
#define PERF_FILTER_NO_REGS_USER	(1U << 3)
#define PERF_FILTER_NO_RAW		(1U << 4)

/*
 * What a program loads, in aligned 32-bit words of the machine's byte order.
 * A member needs the bit of sample_type that is named beside it, or last above
 * it. New members go at the end, and BPF_LEN gives the kernel's size.
 */
struct perf_filter_data {
	__u32	missing;			/* PERF_FILTER_NO_* */
	__u32	misc;				/* as in the record's header */

	__u64	ip;				/* PERF_SAMPLE_IP */
	struct perf_filter_mapping ip_map;
	char	ip_name[128];			/* that file's base name, padded with zeros */

	__u64	addr;				/* PERF_SAMPLE_ADDR */
	struct perf_filter_mapping addr_map;

	__u32	pid;				/* PERF_SAMPLE_TID */
	__u32	tid;
	__u32	uid;
	__u32	gid;
	char	comm[16];			/* padded with zeros */
	struct perf_filter_file exe;
	__u64	start_code;			/* where the code of that executable starts */

	__u32	cpu;				/* PERF_SAMPLE_CPU */
	__u32	raw_size;			/* PERF_SAMPLE_RAW */
	__u64	period;				/* PERF_SAMPLE_PERIOD */
	__u64	weight;				/* PERF_SAMPLE_WEIGHT or _WEIGHT_STRUCT */
	__u64	data_src;			/* PERF_SAMPLE_DATA_SRC */
	__u64	transaction;			/* PERF_SAMPLE_TRANSACTION */
	__u64	cgroup;				/* PERF_SAMPLE_CGROUP */
	__u64	id;				/* PERF_SAMPLE_ID or _IDENTIFIER */
	__u64	stream_id;			/* PERF_SAMPLE_STREAM_ID */

	/* A program that loads any of these runs only after the sample is prepared. */
	__u64	time;				/* PERF_SAMPLE_TIME */
	__u64	phys_addr;			/* PERF_SAMPLE_PHYS_ADDR */
	__u64	data_page_size;			/* PERF_SAMPLE_DATA_PAGE_SIZE */
	__u64	code_page_size;			/* PERF_SAMPLE_CODE_PAGE_SIZE */
};

/* The offsets of four arrays that lie beyond that structure. */
#define PERF_FILTER_REGS_INTR	0x10000		/* __u64, by bit of sample_regs_intr */
#define PERF_FILTER_REGS_USER	0x20000		/* __u64, by bit of sample_regs_user */
#define PERF_FILTER_CGROUPS	0x30000		/* __u64, the id of the ancestor at each level */
#define PERF_FILTER_RAW		0x40000		/* __u8, the raw record without its size */
#define PERF_FILTER_ARRAY_SIZE	0x10000		/* in bytes */

/* A program may load from this many aligned 8-byte elements of the arrays. */
#define PERF_FILTER_MAX_ELEMENTS	48

#endif /* _UAPI_LINUX_PERF_SAMPLE_FILTER_H */
