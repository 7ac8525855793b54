// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_FORMAT_DROPPED on software events: kept + lost + dropped = overflows.
 *
 * The overflows come from a second event, which counts every page fault and
 * leads the group, so that both start and stop at once.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <linux/hw_breakpoint.h>
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "fault_helpers.h"

#define USER_FAULTS	300
#define KERNEL_FAULTS	70
#define ROOMY		64	/* pages of ring buffer */

FIXTURE(drop) {
	struct event all, event;
};

#define drop_fixture FIXTURE_DATA(drop)

FIXTURE_SETUP(drop)
{
	if (geteuid())
		SKIP(return, "counting the kernel's faults needs root");
}

FIXTURE_TEARDOWN(drop)
{
	event_close(&self->event);
	event_close(&self->all);
}

static void start(struct __test_metadata *_metadata, drop_fixture *self,
		  struct perf_event_attr attr, int pages)
{
	struct perf_event_attr all = page_fault_attr(0);

	all.sample_period = 0;
	all.inherit = attr.inherit;
	attr.disabled = 0;
	ASSERT_EQ(event_open(&self->all, all, -1, 0), 0);
	ASSERT_EQ(event_open(&self->event, attr, self->all.fd, pages), 0);
	ASSERT_EQ(event_enable(&self->all), 0);
}

static void fault_in_both(void)
{
	fault_in_user(USER_FAULTS);
	fault_in_kernel(KERNEL_FAULTS);
}

/* Stop the group, and check the counting invariant against the leader's count. */
static struct counts stop_and_check_invariant(struct __test_metadata *_metadata,
					      drop_fixture *self)
{
	struct counts counts;
	__u64 kept;

	EXPECT_EQ(event_disable(&self->all), 0);
	counts = read_counts(self->event.fd);
	kept = event_drain(&self->event);
	EXPECT_EQ(kept + counts.lost + counts.dropped, read_counts(self->all.fd).value);
	return counts;
}

TEST_F(drop, kernel_excluded)
{
	struct counts counts;

	start(_metadata, self, user_fault_attr(PERF_SAMPLE_IP), ROOMY);
	fault_in_both();
	counts = stop_and_check_invariant(_metadata, self);
	EXPECT_EQ(counts.dropped, KERNEL_FAULTS);
	EXPECT_EQ(counts.lost, 0);
}

/* With no leader to count the overflows, check the event's own value: kept + lost. */
TEST_F(drop, single_event)
{
	struct counts counts;

	ASSERT_EQ(event_open(&self->event, user_fault_attr(PERF_SAMPLE_IP), -1, ROOMY), 0);
	ASSERT_EQ(event_enable(&self->event), 0);
	fault_in_both();
	ASSERT_EQ(event_disable(&self->event), 0);

	counts = read_counts(self->event.fd);
	EXPECT_GE(counts.value, USER_FAULTS);
	EXPECT_EQ(event_drain(&self->event) + counts.lost, counts.value);
	EXPECT_EQ(counts.dropped, KERNEL_FAULTS);
}

/* Both members sample, and each drops what the other keeps. */
TEST_F(drop, group_members_count_apart)
{
	struct perf_event_attr leader = user_fault_attr(PERF_SAMPLE_IP);
	struct perf_event_attr member = page_fault_attr(PERF_SAMPLE_IP);
	struct { __u64 nr; struct counts user, kernel; } group;

	leader.read_format |= PERF_FORMAT_GROUP;
	member.exclude_user = 1;
	member.disabled = 0;
	ASSERT_EQ(event_open(&self->all, leader, -1, ROOMY), 0);
	ASSERT_EQ(event_open(&self->event, member, self->all.fd, ROOMY), 0);
	ASSERT_EQ(event_enable(&self->all), 0);
	fault_in_both();
	ASSERT_EQ(event_disable(&self->all), 0);

	ASSERT_EQ(read(self->all.fd, &group, sizeof(group)), sizeof(group));
	EXPECT_EQ(group.user.dropped, KERNEL_FAULTS);
	EXPECT_EQ(group.user.dropped, event_drain(&self->event));
	EXPECT_GE(group.kernel.dropped, USER_FAULTS);
	EXPECT_EQ(group.kernel.dropped, event_drain(&self->all));
}

/* A group is read in its leader's format, so the member need not ask. */
TEST_F(drop, the_leader_asks_for_its_members)
{
	struct perf_event_attr leader = page_fault_attr(0), member = user_fault_attr(0);
	struct { __u64 nr; struct counts leader, member; } group;

	leader.read_format |= PERF_FORMAT_GROUP;
	member.read_format = 0;
	member.disabled = 0;
	ASSERT_EQ(event_open(&self->all, leader, -1, ROOMY), 0);
	ASSERT_EQ(event_open(&self->event, member, self->all.fd, ROOMY), 0);
	ASSERT_EQ(event_enable(&self->all), 0);
	fault_in_both();

	ASSERT_EQ(read(self->all.fd, &group, sizeof(group)), sizeof(group));
	EXPECT_EQ(group.member.dropped, KERNEL_FAULTS);
}

/* Only a member's read of the group can show that nothing was counted. */
TEST_F(drop, none_for_an_event_that_does_not_ask)
{
	struct perf_event_attr leader = user_fault_attr(0), member = user_fault_attr(0);
	struct { __u64 nr; struct counts leader, member; } group;

	leader.read_format = 0;
	member.read_format |= PERF_FORMAT_GROUP;
	member.disabled = 0;
	ASSERT_EQ(event_open(&self->all, leader, -1, ROOMY), 0);
	ASSERT_EQ(event_open(&self->event, member, self->all.fd, ROOMY), 0);
	ASSERT_EQ(event_enable(&self->all), 0);
	fault_in_both();

	ASSERT_EQ(read(self->event.fd, &group, sizeof(group)), sizeof(group));
	EXPECT_EQ(group.leader.dropped, 0);
	EXPECT_EQ(group.member.dropped, KERNEL_FAULTS);
}

TEST_F(drop, user_excluded)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_IP);

	attr.exclude_user = 1;
	start(_metadata, self, attr, ROOMY);
	fault_in_both();
	EXPECT_GE(stop_and_check_invariant(_metadata, self).dropped, USER_FAULTS);
}

TEST_F(drop, nothing_excluded)
{
	start(_metadata, self, page_fault_attr(PERF_SAMPLE_IP), ROOMY);
	fault_in_both();
	EXPECT_EQ(stop_and_check_invariant(_metadata, self).dropped, 0);
}

TEST_F(drop, full_ring_buffer)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_IP);
	struct counts counts;

	start(_metadata, self, attr, 1);
	fault_in_user(getpagesize() / 16 + USER_FAULTS);
	fault_in_kernel(KERNEL_FAULTS);
	counts = stop_and_check_invariant(_metadata, self);
	EXPECT_GE(counts.lost, USER_FAULTS);
	EXPECT_EQ(counts.dropped, KERNEL_FAULTS);
}

/* Privilege is tested before the period is counted, so each excluded hit is a drop. */
TEST_F(drop, each_hit_at_a_longer_period)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_IP);

	attr.sample_period = 10;
	start(_metadata, self, attr, ROOMY);
	fault_in_kernel(KERNEL_FAULTS);
	EXPECT_EQ(read_counts(self->event.fd).dropped, KERNEL_FAULTS);
}

TEST_F(drop, none_without_sampling)
{
	struct perf_event_attr attr = user_fault_attr(0);

	attr.sample_period = 0;
	start(_metadata, self, attr, 0);
	fault_in_both();
	EXPECT_EQ(read_counts(self->event.fd).dropped, 0);
}

TEST_F(drop, none_while_disabled_and_no_reset)
{
	start(_metadata, self, user_fault_attr(PERF_SAMPLE_IP), ROOMY);
	fault_in_kernel(KERNEL_FAULTS);
	ASSERT_EQ(event_disable(&self->event), 0);
	fault_in_kernel(KERNEL_FAULTS);
	ASSERT_EQ(ioctl(self->event.fd, PERF_EVENT_IOC_RESET, 0), 0);
	EXPECT_EQ(read_counts(self->event.fd).dropped, KERNEL_FAULTS);
}

/* Returns once the child has faulted and stopped itself. It goes on faulting if continued. */
static pid_t spawn_faulter(void)
{
	pid_t pid = fork();

	if (!pid) {
		fault_in_both();
		raise(SIGSTOP);
		for (;;)
			fault_in_both();
	}
	waitpid(pid, NULL, WUNTRACED);
	return pid;
}

static void reap(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static struct perf_event_attr inherited_attr(__u64 sample_type)
{
	struct perf_event_attr attr = user_fault_attr(sample_type);

	attr.inherit = 1;
	return attr;
}

TEST_F(drop, children_alive_then_gone)
{
	struct counts counts;
	pid_t pids[3];

	start(_metadata, self, inherited_attr(PERF_SAMPLE_IP), ROOMY);
	for (int i = 0; i < ARRAY_SIZE(pids); i++)
		pids[i] = spawn_faulter();

	counts = stop_and_check_invariant(_metadata, self);
	EXPECT_GE(counts.dropped, ARRAY_SIZE(pids) * KERNEL_FAULTS);

	for (int i = 0; i < ARRAY_SIZE(pids); i++)
		reap(pids[i]);
	EXPECT_EQ(read_counts(self->event.fd).dropped, counts.dropped);
}

/* An event that is bound to no CPU has a counter on each. */
TEST_F(drop, children_on_every_cpu)
{
	struct perf_event_attr attr = inherited_attr(0);
	int nr_children = 0;
	cpu_set_t allowed;
	__u64 before;

	attr.disabled = 0;
	self->event.fd = open_attr(&attr, 0, -1, -1);
	ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	before = read_counts(self->event.fd).dropped;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		cpu_set_t one = {};

		CPU_SET(cpu, &one);
		nr_children += CPU_ISSET(cpu, &allowed);
		if (CPU_ISSET(cpu, &allowed) && !fork()) {
			sched_setaffinity(0, sizeof(one), &one);
			fault_in_kernel(10 * KERNEL_FAULTS);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;

	/* A fork makes the kernel fault a few times too. */
	EXPECT_EQ((read_counts(self->event.fd).dropped - before) / KERNEL_FAULTS / 10, nr_children);
}

TEST_F(drop, children_killed_while_counted)
{
	start(_metadata, self, inherited_attr(PERF_SAMPLE_IP), ROOMY);
	for (int i = 0; i < 8; i++) {
		pid_t pid = spawn_faulter();

		kill(pid, SIGCONT);
		usleep(i * 500);
		reap(pid);
	}
	EXPECT_GE(stop_and_check_invariant(_metadata, self).dropped, 8 * KERNEL_FAULTS);
}

/* The event is the task's own, not an inherited one, and its count outlives the task. */
TEST_F(drop, watched_task_exits)
{
	struct perf_event_attr all = page_fault_attr(0), attr = user_fault_attr(PERF_SAMPLE_IP);
	struct counts counts;
	pid_t pid = fork();

	ASSERT_GE(pid, 0);
	if (!pid) {
		raise(SIGSTOP);
		fault_in_both();
		_exit(0);
	}
	waitpid(pid, NULL, WUNTRACED);

	all.sample_period = 0;
	all.disabled = 0;
	attr.disabled = 0;
	self->all.fd = open_attr(&all, pid, -1, -1);
	self->event.fd = open_attr(&attr, pid, -1, -1);
	kill(pid, SIGCONT);
	waitpid(pid, NULL, 0);
	ASSERT_GE(self->all.fd, 0);
	ASSERT_GE(self->event.fd, 0);

	counts = read_counts(self->event.fd);
	EXPECT_GE(counts.dropped, KERNEL_FAULTS);
	EXPECT_EQ(counts.value + counts.dropped, read_counts(self->all.fd).value);
}

/*
 * The parent holds the lost and dropped counts. A group read that adds in a
 * live child must neither overwrite them with the child's zeroes nor count them
 * twice.
 */
TEST_F(drop, group_read_with_a_child)
{
	struct perf_event_attr attr = inherited_attr(PERF_SAMPLE_IP);
	struct { __u64 nr; struct counts all, event; } group;
	ssize_t size;
	pid_t pid;

	attr.read_format |= PERF_FORMAT_GROUP;
	start(_metadata, self, attr, 1);
	fault_in_user(getpagesize() / 16);
	pid = spawn_faulter();
	event_disable(&self->all);
	size = read(self->event.fd, &group, sizeof(group));
	reap(pid);

	ASSERT_EQ(size, sizeof(group));
	EXPECT_EQ(group.all.dropped, 0);
	EXPECT_GE(group.event.lost, USER_FAULTS);
	EXPECT_GE(group.event.dropped, KERNEL_FAULTS);
	EXPECT_EQ(event_drain(&self->event) + group.event.lost + group.event.dropped,
		  group.all.value);
}

/* At every sample, the faults so far must equal the samples plus the drops so far. */
static void check_sample_read(struct __test_metadata *_metadata, struct event *event)
{
	struct sample sample;
	__u64 kept = 0, dropped = 0;

	while (event_next(event, &sample)) {
		const struct counts *counts = (const void *)(sample.read + 1);

		ASSERT_TRUE(sample.well_formed);
		dropped = counts[1].dropped;
		/* The leader may see this fault before or after its sibling does. */
		ASSERT_LE(counts[0].value - (kept++ + dropped), 1);
	}
	EXPECT_EQ(dropped, KERNEL_FAULTS);
}

TEST_F(drop, sample_read)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_READ);

	attr.read_format |= PERF_FORMAT_GROUP;
	start(_metadata, self, attr, ROOMY);
	for (int i = 0; i < KERNEL_FAULTS; i++) {
		fault_in_kernel(1);
		fault_in_user(2);
	}
	event_disable(&self->all);
	check_sample_read(_metadata, &self->event);
}

TEST_F(drop, sample_read_in_a_child)
{
	struct sample sample;
	__u64 seen = 0;
	pid_t pid;

	start(_metadata, self, inherited_attr(PERF_SAMPLE_TID | PERF_SAMPLE_READ), ROOMY);
	fault_in_kernel(KERNEL_FAULTS);
	pid = spawn_faulter();
	reap(pid);
	event_disable(&self->all);

	while (event_next(&self->event, &sample)) {
		if ((__u32)sample.tid != pid)
			continue;
		ASSERT_GE(((const struct counts *)sample.read)->dropped, KERNEL_FAULTS);
		seen++;
	}
	EXPECT_GE(seen, USER_FAULTS);
}

TEST_F(drop, two_events_write_their_own_samples)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN);
	struct event *events[] = { &self->all, &self->event };
	struct sample sample;

	attr.disabled = 0;
	ASSERT_EQ(event_open(events[0], attr, -1, ROOMY), 0);
	attr.sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_ADDR;
	ASSERT_EQ(event_open(events[1], attr, -1, ROOMY), 0);
	fault_in_user(20);

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		int kept = 0;

		event_disable(events[i]);
		for (; event_next(events[i], &sample); kept++) {
			ASSERT_TRUE(sample.well_formed);
			ASSERT_EQ(sample.id, event_id(events[i]->fd));
		}
		EXPECT_GE(kept, 20);
	}
}

static struct perf_event_attr clock_attr(__u64 config)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_IP);

	attr.config = config;
	attr.sample_period = 1000000;
	attr.disabled = 0;
	return attr;
}

static void check_clock(struct __test_metadata *_metadata, struct event *event, __u64 config)
{
	struct perf_event_attr attr = clock_attr(config);
	struct sample sample;

	attr.exclude_user = 1;
	ASSERT_EQ(event_open(event, attr, -1, ROOMY), 0);
	while (read_counts(event->fd).dropped < 10) {
		for (volatile int i = 0; i < 100000; i++)
			;
	}
	event_disable(event);

	EXPECT_LE(read_counts(event->fd).dropped,
		  read_counts(event->fd).value / attr.sample_period + 1);
	while (event_next(event, &sample))
		ASSERT_EQ(sample.misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_KERNEL);
}

TEST_F(drop, cpu_clock)
{
	check_clock(_metadata, &self->event, PERF_COUNT_SW_CPU_CLOCK);
}

TEST_F(drop, task_clock)
{
	check_clock(_metadata, &self->event, PERF_COUNT_SW_TASK_CLOCK);
}

TEST_F(drop, idle_excluded)
{
	struct perf_event_attr attr = clock_attr(PERF_COUNT_SW_CPU_CLOCK);
	int tries = 1000;

	attr.exclude_idle = 1;
	self->event.fd = open_attr(&attr, -1, stay_on_this_cpu(), -1);
	ASSERT_GE(self->event.fd, 0);
	while (--tries && !read_counts(self->event.fd).dropped)
		usleep(10000);
	EXPECT_GT(tries, 0);
}

#ifdef __x86_64__	/* Elsewhere the hardware may filter by privilege itself. */
TEST_F(drop, breakpoint)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_IP);
	static volatile unsigned int watched;

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.config = 0;
	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = sizeof(watched);
	attr.disabled = 0;
	watched = 0;
	ASSERT_EQ(event_open(&self->event, attr, -1, ROOMY), 0);

	for (int i = 0; i < 5; i++) {
		watched = 1;
		watched = 2;
		syscall(__NR_getcpu, &watched, NULL, NULL);
	}
	EXPECT_EQ(event_drain(&self->event), 10);
	EXPECT_EQ(read_counts(self->event.fd).dropped, 5);
}
#endif

TEST_HARNESS_MAIN
