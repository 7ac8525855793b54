/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opening a perf event and taking its samples apart. The BPF selftests use this too.
 */
#ifndef __SELFTESTS_EVENT_HELPERS_H
#define __SELFTESTS_EVENT_HELPERS_H

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The tests wait for a number of samples, which can take long in an emulator. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	600

/* The read_format for checking the counting invariant: kept + lost + dropped = overflows. */
#define FORMAT_COUNTS		(PERF_FORMAT_LOST | PERF_FORMAT_DROPPED)
#define MAX_SAMPLE_RATE		"/proc/sys/kernel/perf_event_max_sample_rate"

struct event {
	int fd;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *ring;
	size_t ring_size;
	int throttles;		/* PERF_RECORD_THROTTLE seen so far */
	__u64 record[8192];	/* the last one taken from the ring */
};

/* What a read() gives for FORMAT_COUNTS. */
struct counts {
	__u64 value, lost, dropped;
};

/* A field that the event does not sample is zero. Pointers go into event->record. */
struct sample {
	__u16 misc;
	__u64 ip, tid, time, addr, id, stream_id, period;
	__u32 cpu;
	const __u64 *read;
	__u64 nr_ips;
	const __u64 *ips;
	__u32 raw_size;
	const __u8 *raw;
	const __u64 *regs_user, *regs_intr;
	const __u8 *stack;
	__u64 stack_size, weight, data_src, transaction, phys_addr, cgroup;
	__u64 data_page_size, code_page_size;
	bool well_formed;	/* the fields end where the record does */
};

static inline long long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long long number = -1;

	if (file) {
		if (fscanf(file, "%lli", &number) != 1)
			number = -1;
		fclose(file);
	}
	return number;
}

static inline int write_number(const char *path, long long number)
{
	int fd = open(path, O_WRONLY), len = dprintf(fd, "%lld\n", number);

	close(fd);
	return len > 0 ? 0 : -1;
}

/* An inherited event can have a ring buffer only if it is bound to one CPU. */
static inline int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -1 : cpu;
}

/* Every page fault is an overflow. */
static inline struct perf_event_attr page_fault_attr(__u64 sample_type)
{
	return (struct perf_event_attr){
		.size		= sizeof(struct perf_event_attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period	= 1,
		.sample_type	= sample_type,
		.read_format	= FORMAT_COUNTS,
		.disabled	= 1,
	};
}

/* Untouched pages, each of which faults by itself. */
static inline char *fresh_pages(int nr)
{
	size_t size = (size_t)nr * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

/* Returns a file descriptor or -errno. */
static inline int open_attr(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	int fd = syscall(__NR_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static inline void event_close(struct event *event)
{
	if (event->ring)
		munmap(event->ring, event->ring_size);
	if (event->fd > 0)
		close(event->fd);
	event->ring = NULL;
	event->fd = -1;
}

/* Open an event on this task, with a ring buffer of that many pages. Returns 0 or -errno. */
static inline int event_open(struct event *event, struct perf_event_attr attr, int group_fd,
			     int pages)
{
	void *ring;

	memset(event, 0, sizeof(*event));
	event->attr = attr;
	event->fd = open_attr(&attr, 0, attr.inherit ? stay_on_this_cpu() : -1, group_fd);
	if (event->fd < 0)
		return event->fd;

	event->ring_size = (size_t)(pages + 1) * getpagesize();
	ring = mmap(NULL, event->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, event->fd, 0);
	if (ring == MAP_FAILED)
		return -errno;

	event->ring = ring;
	return 0;
}

static inline int event_enable(struct event *event)
{
	return ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0);
}

static inline int event_disable(struct event *event)
{
	return ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* All ones if the read fails. */
static inline struct counts read_counts(int fd)
{
	struct counts counts;

	if (read(fd, &counts, sizeof(counts)) != sizeof(counts))
		memset(&counts, 0xff, sizeof(counts));
	return counts;
}

static inline __u64 event_id(int fd)
{
	__u64 id = 0;

	ioctl(fd, PERF_EVENT_IOC_ID, &id);
	return id;
}

/* How many values a read of an event in a group of @members gives. */
static inline size_t read_length(__u64 format, __u64 members)
{
	size_t each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_COUNTS));
	size_t times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);

	return times + (format & PERF_FORMAT_GROUP ? 1 + members * each : each);
}

static inline __u64 take_field(const __u64 **at, bool present)
{
	return present ? *(*at)++ : 0;
}

static inline const __u64 *take_array(const __u64 **at, size_t length)
{
	*at += length;
	return *at - length;
}

static inline const __u64 *take_regs(const __u64 **at, bool present, __u64 mask)
{
	return take_field(at, present) ? take_array(at, __builtin_popcountll(mask)) : NULL;
}

static inline void parse_sample(const struct event *event, const struct perf_event_header *header,
				struct sample *s)
{
	const struct perf_event_attr *attr = &event->attr;
	const __u64 *at = event->record + 1;
	__u64 type = attr->sample_type, size;

	memset(s, 0, sizeof(*s));
	s->misc = header->misc;
	s->ip = take_field(&at, type & PERF_SAMPLE_IP);
	s->tid = take_field(&at, type & PERF_SAMPLE_TID);
	s->time = take_field(&at, type & PERF_SAMPLE_TIME);
	s->addr = take_field(&at, type & PERF_SAMPLE_ADDR);
	s->id = take_field(&at, type & PERF_SAMPLE_ID);
	s->stream_id = take_field(&at, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		memcpy(&s->cpu, at++, sizeof(s->cpu));
	s->period = take_field(&at, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		s->read = take_array(&at, read_length(attr->read_format, *at));

	s->nr_ips = take_field(&at, type & PERF_SAMPLE_CALLCHAIN);
	s->ips = take_array(&at, s->nr_ips);
	if (type & PERF_SAMPLE_RAW) {
		memcpy(&s->raw_size, at, sizeof(s->raw_size));
		s->raw = (const __u8 *)take_array(&at, (s->raw_size + 4) / 8) + 4;
	}

	s->regs_user = take_regs(&at, type & PERF_SAMPLE_REGS_USER, attr->sample_regs_user);
	size = take_field(&at, type & PERF_SAMPLE_STACK_USER);
	s->stack = (const __u8 *)take_array(&at, size / 8);
	s->stack_size = take_field(&at, size);
	s->weight = take_field(&at, type & PERF_SAMPLE_WEIGHT_TYPE);
	s->data_src = take_field(&at, type & PERF_SAMPLE_DATA_SRC);
	s->transaction = take_field(&at, type & PERF_SAMPLE_TRANSACTION);
	s->regs_intr = take_regs(&at, type & PERF_SAMPLE_REGS_INTR, attr->sample_regs_intr);
	s->phys_addr = take_field(&at, type & PERF_SAMPLE_PHYS_ADDR);
	s->cgroup = take_field(&at, type & PERF_SAMPLE_CGROUP);
	s->data_page_size = take_field(&at, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	s->code_page_size = take_field(&at, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	s->well_formed = (at - event->record) * sizeof(*at) == header->size;
}

static inline void copy_from_ring(const struct event *event, void *to, size_t size)
{
	const struct perf_event_mmap_page *ring = event->ring;
	const char *data = (const char *)ring + ring->data_offset;
	size_t start = ring->data_tail % ring->data_size;
	size_t first = size < ring->data_size - start ? size : ring->data_size - start;

	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
}

/* Take the next sample out of the ring buffer, if there is one. */
static inline bool event_next(struct event *event, struct sample *sample)
{
	struct perf_event_mmap_page *ring = event->ring;
	struct perf_event_header header;

	while (ring->data_tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
		copy_from_ring(event, &header, sizeof(header));
		copy_from_ring(event, event->record, header.size);
		__atomic_store_n(&ring->data_tail, ring->data_tail + header.size, __ATOMIC_RELEASE);

		event->throttles += header.type == PERF_RECORD_THROTTLE;
		if (header.type == PERF_RECORD_SAMPLE) {
			parse_sample(event, &header, sample);
			return true;
		}
	}
	return false;
}

/* Empty the ring buffer, and say how many samples it held. */
static inline __u64 event_drain(struct event *event)
{
	struct sample sample;
	__u64 kept = 0;

	while (event_next(event, &sample))
		kept++;
	return kept;
}

#endif /* __SELFTESTS_EVENT_HELPERS_H */
