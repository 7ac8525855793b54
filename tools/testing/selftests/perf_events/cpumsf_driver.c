// SPDX-License-Identifier: GPL-2.0
/*
 * s390's cpum_sf driver, on entries that a software model of the sampling
 * facility replays: the counting invariant, the sampled task, and full buffers.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "filter_helpers.h"

#define MODEL		"/sys/kernel/debug/cpumsf_model/"
#define BASIC		0xb0000
#define DIAGNOSTIC	0xbd000
#define BASIC_PER_BLOCK	126
#define PAIRS_PER_BLOCK	21
#define AUX_PAGES	128
#define OTHER_NAME	"the-sampled-one"

/* The first word of a basic entry: its format, a logical partition, and flags. */
#define KERNEL		0x000100004000ffffULL
#define USER		(KERNEL | 1ULL << 35)
#define WAIT		(KERNEL | 1ULL << 36)
#define INVALID		(USER | 1ULL << 32)

FIXTURE(cpumsf) {
	struct event event;
	long long max_sample_rate;
	pid_t other;
	int player;
	void *aux;
};

#define cpumsf_fixture FIXTURE_DATA(cpumsf)

FIXTURE_SETUP(cpumsf)
{
	self->player = open(MODEL "play", O_WRONLY);
	if (self->player < 0)
		SKIP(return, "this needs root, and the model of s390's sampling facility");

	self->max_sample_rate = read_number(MAX_SAMPLE_RATE);
	ASSERT_EQ(write_number(MAX_SAMPLE_RATE, 10000000), 0);
	ASSERT_EQ(write_number(MODEL "replay", 1), 0);
	ASSERT_GE(stay_on_this_cpu(), 0);

	self->other = fork();
	if (!self->other) {
		prctl(PR_SET_NAME, OTHER_NAME);
		raise(SIGSTOP);
		_exit(0);
	}
	ASSERT_EQ(waitpid(self->other, NULL, WUNTRACED), self->other);
}

static void reap_other(cpumsf_fixture *self)
{
	kill(self->other, SIGKILL);
	waitpid(self->other, NULL, 0);
}

FIXTURE_TEARDOWN(cpumsf)
{
	event_close(&self->event);
	reap_other(self);
	write_number(MODEL "hold_alerts", 0);
	write_number(MODEL "replay", 0);
	write_number(MAX_SAMPLE_RATE, self->max_sample_rate);
}

static struct perf_event_attr cpumsf_attr(__u64 config)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_IP | PERF_SAMPLE_TID);

	attr.type = PERF_TYPE_RAW;
	attr.config = config;
	attr.sample_period = 1300000;
	return attr;
}

/* Such an event is never switched out, so only an alert or disabling it delivers entries. */
static int open_on_cpu(struct event *event, struct perf_event_attr attr, int pages)
{
	*event = (struct event){ .attr = attr, .ring_size = (pages + 1) * getpagesize() };
	event->fd = open_attr(&attr, -1, sched_getcpu(), -1);
	event->ring = mmap(NULL, event->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, event->fd,
			   0);
	if (event->ring == MAP_FAILED)
		return -1;
	return attr.config == BASIC ? event_enable(event) : 0;
}

static int map_aux_and_enable(cpumsf_fixture *self)
{
	struct event *event = &self->event;

	event->ring->aux_offset = event->ring_size;
	event->ring->aux_size = AUX_PAGES * getpagesize();
	self->aux = mmap(NULL, event->ring->aux_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			 event->fd, event->ring->aux_offset);
	return self->aux == MAP_FAILED ? -1 : event_enable(event);
}

static int open_diagnostic(cpumsf_fixture *self)
{
	return open_on_cpu(&self->event, cpumsf_attr(DIAGNOSTIC), 8) ?: map_aux_and_enable(self);
}

static bool play(cpumsf_fixture *self, int nr, __u64 first_word, __u64 ip, pid_t tid)
{
	const __u64 entry[] = { first_word, ip, 0, 1ULL << 63 | tid };

	while (nr && write(self->player, entry, sizeof(entry)) == sizeof(entry))
		nr--;
	return !nr;
}

/* The number of samples, each of which must be that of @ip and @tid. */
static int samples_of(struct __test_metadata *_metadata, cpumsf_fixture *self, __u64 ip, __u32 tid)
{
	struct sample sample;
	int nr = 0;

	EXPECT_EQ(event_disable(&self->event), 0);
	for (; event_next(&self->event, &sample); nr++) {
		ASSERT_EQ(sample.ip, ip);
		ASSERT_EQ(sample.tid, (__u64)tid << 32 | tid);
	}
	return nr;
}

TEST_F(cpumsf, wait_invalid_and_excluded_entries_are_dropped)
{
	struct perf_event_attr attr = cpumsf_attr(BASIC);

	attr.exclude_kernel = 1;
	ASSERT_EQ(open_on_cpu(&self->event, attr, 8), 0);
	ASSERT_TRUE(play(self, 100, USER, 0x1000, self->other));
	ASSERT_TRUE(play(self, 1, KERNEL, 0x2000, self->other));
	ASSERT_TRUE(play(self, 20, WAIT, 0x3000, 0));
	ASSERT_TRUE(play(self, 300, INVALID, 0x4000, self->other));

	EXPECT_EQ(samples_of(_metadata, self, 0x1000, self->other), 100);
	EXPECT_EQ(read_counts(self->event.fd).dropped, 321);
	EXPECT_EQ(read_counts(self->event.fd).lost, 0);
}

TEST_F(cpumsf, entries_without_a_block_are_lost)
{
	long long overflowed = read_number(MODEL "overflowed");

	ASSERT_EQ(open_on_cpu(&self->event, cpumsf_attr(BASIC), 64), 0);
	ASSERT_EQ(write_number(MODEL "hold_alerts", 1), 0);
	ASSERT_TRUE(play(self, 3000, USER, 0x1000, self->other));
	ASSERT_EQ(write_number(MODEL "hold_alerts", 0), 0);

	overflowed = read_number(MODEL "overflowed") - overflowed;
	EXPECT_GT(overflowed, 0);
	EXPECT_EQ(samples_of(_metadata, self, 0x1000, self->other), 3000 - overflowed);
	EXPECT_EQ(read_counts(self->event.fd).lost, overflowed);
}

TEST_F(cpumsf, entries_after_throttling_are_lost)
{
	int kept;

	ASSERT_EQ(open_on_cpu(&self->event, cpumsf_attr(BASIC), 8), 0);
	ASSERT_EQ(write_number(MAX_SAMPLE_RATE, 5000), 0);
	ASSERT_TRUE(play(self, BASIC_PER_BLOCK, USER, 0x1000, self->other));

	kept = samples_of(_metadata, self, 0x1000, self->other);
	EXPECT_LT(kept, BASIC_PER_BLOCK);
	EXPECT_EQ(read_counts(self->event.fd).lost, BASIC_PER_BLOCK - kept);
}

TEST_F(cpumsf, the_sample_after_a_lost_record_keeps_its_task)
{
	struct perf_event_attr attr = cpumsf_attr(BASIC);

	attr.sample_id_all = 1;
	ASSERT_EQ(open_on_cpu(&self->event, attr, 1), 0);
	ASSERT_TRUE(play(self, 2 * BASIC_PER_BLOCK, USER, 0x1000, self->other));
	ASSERT_LT(event_drain(&self->event), 2 * BASIC_PER_BLOCK);
	ASSERT_TRUE(play(self, 5, USER, 0x2000, self->other));
	EXPECT_EQ(samples_of(_metadata, self, 0x2000, self->other), 5);
}

TEST_F(cpumsf, an_ebpf_program_leaves_the_task_alone)
{
	const volatile __u64 *runs;

	ASSERT_EQ(open_on_cpu(&self->event, cpumsf_attr(BASIC), 8), 0);
	runs = count_ebpf_runs(self->event.fd, 0);
	ASSERT_NE(runs, NULL);
	ASSERT_TRUE(play(self, 5, USER, 0x1000, self->other));
	EXPECT_EQ(samples_of(_metadata, self, 0x1000, self->other), 5);
	EXPECT_EQ(*runs, 5);
}

/* This task takes the alert, and so is current. An ordinary user's event is on the task. */
static void keeps_the_other(struct __test_metadata *_metadata, cpumsf_fixture *self, __u32 offset,
			    const void *value, size_t size)
{
	struct perf_event_attr attr = cpumsf_attr(BASIC);

	attr.exclude_kernel = 1;
	event_close(&self->event);
	ASSERT_EQ(seteuid(NOBODY), 0);
	EXPECT_EQ(event_open(&self->event, attr, -1, 8), 0);
	EXPECT_EQ(keep_if_equal(self->event.fd, offset, value, size), 0);
	ASSERT_EQ(seteuid(0), 0);
	ASSERT_EQ(event_enable(&self->event), 0);

	ASSERT_TRUE(play(self, 100, USER, 0x1000, self->other));
	ASSERT_TRUE(play(self, 200, USER, 0x2000, getpid()));
	EXPECT_EQ(samples_of(_metadata, self, 0x1000, self->other), 100)
		TH_LOG("offset %#x", offset);
	EXPECT_EQ(read_counts(self->event.fd).dropped, 200);
}

TEST_F(cpumsf, a_filter_judges_the_sampled_task)
{
	const char comm[16] = OTHER_NAME;
	const __u64 ip = 0x1000;

	keeps_the_other(_metadata, self, AT(pid), &self->other, sizeof(self->other));
	keeps_the_other(_metadata, self, AT(tid), &self->other, sizeof(self->other));
	keeps_the_other(_metadata, self, AT(comm), comm, sizeof(comm));
	keeps_the_other(_metadata, self, AT(ip), &ip, sizeof(ip));
}

TEST_F(cpumsf, a_task_that_is_gone_has_no_name)
{
	ASSERT_EQ(open_on_cpu(&self->event, cpumsf_attr(BASIC), 8), 0);
	ASSERT_EQ(attach(self->event.fd, LOAD(AT(comm)), LOAD(AT(missing)),
			 IF(BPF_JSET, PERF_FILTER_NO_COMM), KEEP, DROP), 0);
	ASSERT_TRUE(play(self, 3, USER, 0x1000, self->other));
	ASSERT_TRUE(play(self, 4, USER, 0x2000, getpid()));
	reap_other(self);
	EXPECT_EQ(samples_of(_metadata, self, 0x1000, -1), 3);
}

TEST_F(cpumsf, a_filter_is_refused_what_only_the_current_task_has)
{
	const __u32 refused[] = { AT(uid), AT(gid), AT(exe), AT(start_code), AT(ip_map),
				  AT(ip_name), AT(addr_map), AT(cgroup), PERF_FILTER_CGROUPS };
	struct perf_event_attr attr = cpumsf_attr(BASIC);

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CGROUP;
	ASSERT_EQ(open_on_cpu(&self->event, attr, 1), 0);
	for (int i = 0; i < ARRAY_SIZE(refused); i++) {
		EXPECT_EQ(attach(self->event.fd, LOAD(refused[i]), KEEP), -EOPNOTSUPP)
			TH_LOG("offset %#x", refused[i]);
	}
}

TEST_F(cpumsf, an_unfinished_block_is_lost)
{
	ASSERT_EQ(open_diagnostic(self), 0);
	ASSERT_TRUE(play(self, 3 * PAIRS_PER_BLOCK + 5, USER, 0x1000, self->other));
	ASSERT_EQ(event_disable(&self->event), 0);
	EXPECT_EQ(self->event.ring->aux_head, 3 * getpagesize());
	EXPECT_EQ(read_counts(self->event.fd).lost, 5);
}

TEST_F(cpumsf, one_free_block_is_enough_to_start)
{
	ASSERT_EQ(open_diagnostic(self), 0);
	ASSERT_TRUE(play(self, (AUX_PAGES - 1) * PAIRS_PER_BLOCK, USER, 0x1000, self->other));
	ASSERT_EQ(event_disable(&self->event), 0);
	ASSERT_EQ(event_enable(&self->event), 0);

	self->event.ring->aux_tail = self->event.ring->aux_head;
	EXPECT_TRUE(play(self, PAIRS_PER_BLOCK, USER, 0x1000, self->other));
	EXPECT_EQ(self->event.ring->aux_head, AUX_PAGES * getpagesize());
}

TEST_F(cpumsf, sampling_stops_when_the_aux_buffer_is_unmapped)
{
	ASSERT_EQ(open_diagnostic(self), 0);
	ASSERT_EQ(munmap(self->aux, AUX_PAGES * getpagesize()), 0);
	EXPECT_FALSE(play(self, 1, USER, 0x1000, self->other));
}

TEST_F(cpumsf, sampling_goes_on_with_a_new_period)
{
	ASSERT_EQ(open_diagnostic(self), 0);
	ASSERT_TRUE(play(self, PAIRS_PER_BLOCK, USER, 0x1000, self->other));
	ASSERT_EQ(ioctl(self->event.fd, PERF_EVENT_IOC_PERIOD, &(__u64){ 2600000 }), 0);
	ASSERT_TRUE(play(self, PAIRS_PER_BLOCK, USER, 0x1000, self->other));
	ASSERT_EQ(event_disable(&self->event), 0);
	EXPECT_EQ(self->event.ring->aux_head, 2 * getpagesize());
}

TEST_F(cpumsf, a_task_that_found_the_buffer_full_is_sampled_later)
{
	ASSERT_EQ(event_open(&self->event, cpumsf_attr(DIAGNOSTIC), -1, 8), 0);
	ASSERT_EQ(map_aux_and_enable(self), 0);
	while (play(self, 1, USER, 0x1000, self->other))
		;
	usleep(1000);
	ASSERT_EQ(event_enable(&self->event), 0);

	self->event.ring->aux_tail = self->event.ring->aux_head;
	for (int i = 0; i < 3; i++)
		usleep(10000);
	EXPECT_TRUE(play(self, 1, USER, 0x1000, self->other));
}

TEST_F(cpumsf, a_full_aux_buffer_is_reported)
{
	const struct perf_event_mmap_page *ring;
	struct {
		struct perf_event_header header;
		__u64 offset, size, flags;
	} *last;

	ASSERT_EQ(open_diagnostic(self), 0);
	ASSERT_TRUE(play(self, AUX_PAGES * PAIRS_PER_BLOCK, USER, 0x1000, self->other));

	ring = self->event.ring;
	last = (void *)ring + ring->data_offset + ring->data_head - sizeof(*last);
	EXPECT_EQ(last->header.type, PERF_RECORD_AUX);
	EXPECT_EQ(last->offset, ring->aux_size);
	EXPECT_EQ(last->flags, PERF_AUX_FLAG_TRUNCATED);
}

TEST_HARNESS_MAIN
