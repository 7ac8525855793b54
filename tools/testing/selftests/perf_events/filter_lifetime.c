// SPDX-License-Identifier: GPL-2.0
/*
 * A sample filter among children, other users and namespaces, and while it is
 * replaced. Throughout, kept + lost + dropped = overflows.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "filter_helpers.h"

#define FAULTS	100
#define ROOMY	64	/* pages of ring buffer */

FIXTURE(filter) {
	struct event event;
};

FIXTURE_SETUP(filter)
{
	if (!have_filters())
		SKIP(return, NO_FILTERS);
}

FIXTURE_TEARDOWN(filter)
{
	event_close(&self->event);
}

/* With the kernel's faults included, the event's own count is that of its overflows. */
static struct perf_event_attr every_fault(void)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_ADDR | PERF_SAMPLE_TID);

	attr.inherit = 1;
	return attr;
}

static int keep_pages(int fd, bool odd)
{
	return attach(fd, LOAD(LOW(AT(addr))), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, getpagesize()),
		      IF(BPF_JEQ, odd ? getpagesize() : 0), KEEP, DROP);
}

struct tally {
	__u64 even, odd;
	struct counts counts;
};

static struct tally stop_and_check_invariant(struct __test_metadata *_metadata, struct event *event)
{
	struct tally tally = {};
	struct sample sample;

	EXPECT_EQ(event_disable(event), 0);
	while (event_next(event, &sample))
		++*(sample.addr & getpagesize() ? &tally.odd : &tally.even);
	tally.counts = read_counts(event->fd);
	EXPECT_EQ(tally.even + tally.odd + tally.counts.lost + tally.counts.dropped,
		  tally.counts.value);
	return tally;
}

static bool succeeds(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && !status;
}

TEST_F(filter, kept_lost_and_dropped)
{
	struct tally tally;

	ASSERT_EQ(event_open(&self->event, every_fault(), -1, 1), 0);
	ASSERT_EQ(keep_pages(self->event.fd, true), 0);
	ASSERT_EQ(event_enable(&self->event), 0);
	fault_in_user(getpagesize() / 4);

	tally = stop_and_check_invariant(_metadata, &self->event);
	EXPECT_EQ(tally.even, 0);
	EXPECT_GT(tally.odd, 0);
	EXPECT_GT(tally.counts.lost, 0);
	EXPECT_GE(tally.counts.dropped, getpagesize() / 8);
}

/* One child is older than the filter, and one is younger. */
TEST_F(filter, children)
{
	struct tally tally;
	pid_t pids[2];

	ASSERT_EQ(event_open(&self->event, every_fault(), -1, ROOMY), 0);
	for (int i = 0; i < 2; i++) {
		pids[i] = fork();
		if (!pids[i]) {
			raise(SIGSTOP);
			fault_in_user(2 * FAULTS);
			_exit(0);
		}
		waitpid(pids[i], NULL, WUNTRACED);
		ASSERT_EQ(i ? 0 : keep_pages(self->event.fd, true), 0);
	}

	ASSERT_EQ(event_enable(&self->event), 0);
	for (int i = 0; i < 2; i++)
		ASSERT_TRUE(!kill(pids[i], SIGCONT) && succeeds(pids[i]));
	tally = stop_and_check_invariant(_metadata, &self->event);
	EXPECT_EQ(tally.even, 0);
	EXPECT_GE(tally.odd, 2 * FAULTS);
	EXPECT_GE(tally.counts.dropped, 2 * FAULTS);
}

static int rounds;

static void *fault_until_told(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
		fault_in_user(8);
		__atomic_add_fetch(&rounds, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

static void await_faults(void)
{
	int until = __atomic_load_n(&rounds, __ATOMIC_RELAXED) + 2;

	while (__atomic_load_n(&rounds, __ATOMIC_RELAXED) < until)
		usleep(100);
}

TEST_F(filter, replaced_and_removed_while_samples_arrive)
{
	__u64 kept = 0;
	struct counts counts;
	struct sample sample;
	pthread_t thread;
	bool stop = false;

	ASSERT_EQ(event_open(&self->event, every_fault(), -1, ROOMY), 0);
	ASSERT_EQ(event_enable(&self->event), 0);
	ASSERT_EQ(pthread_create(&thread, NULL, fault_until_told, &stop), 0);

	for (int i = 0; i < 12; i++) {
		int seen[2] = {}, which = i % 3;

		EXPECT_EQ(which < 2 ? keep_pages(self->event.fd, which) :
				      remove_filter(self->event.fd), 0);

		/* The new filter holds from here on. Make room for that to show. */
		ioctl(self->event.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		kept += event_drain(&self->event);
		ioctl(self->event.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
		await_faults();
		ioctl(self->event.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		for (; event_next(&self->event, &sample); kept++)
			seen[!!(sample.addr & getpagesize())] = 1;
		EXPECT_EQ(seen[0], which != 1);
		EXPECT_EQ(seen[1], which != 0);
	}

	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	ASSERT_EQ(event_disable(&self->event), 0);
	counts = read_counts(self->event.fd);
	EXPECT_EQ(kept + counts.lost + counts.dropped, counts.value);
}

TEST_F(filter, a_shared_filter_outlives_its_first_event)
{
	struct perf_event_attr attr = every_fault();
	int first = open_attr(&attr, 0, -1, -1);
	struct tally tally;

	ASSERT_EQ(event_open(&self->event, attr, -1, ROOMY), 0);
	ASSERT_EQ(keep_pages(first, false), 0);
	ASSERT_EQ(share_filter(self->event.fd, first), 0);
	ASSERT_EQ(share_filter(self->event.fd, self->event.fd), 0);
	ASSERT_EQ(keep_pages(first, true), 0);
	close(first);

	ASSERT_EQ(event_enable(&self->event), 0);
	fault_in_user(2 * FAULTS);
	tally = stop_and_check_invariant(_metadata, &self->event);
	EXPECT_GE(tally.even, FAULTS);
	EXPECT_EQ(tally.odd, 0);
}

TEST_F(filter, it_runs_before_an_ebpf_program)
{
	const volatile __u64 *runs;
	struct tally tally;

	ASSERT_EQ(event_open(&self->event, every_fault(), -1, ROOMY), 0);
	runs = count_ebpf_runs(self->event.fd, 0);
	if (!runs)
		SKIP(return, "this kernel takes no eBPF program");
	ASSERT_EQ(keep_pages(self->event.fd, true), 0);
	ASSERT_EQ(event_enable(&self->event), 0);
	fault_in_user(2 * FAULTS);

	tally = stop_and_check_invariant(_metadata, &self->event);
	EXPECT_GE(tally.counts.dropped, FAULTS);
	EXPECT_EQ(*runs, tally.odd);
}

/* Whether the 32-bit field at @offset has that value in this task's faults. */
static bool field_is(int fd, __u32 offset, __u32 value)
{
	__u64 before;

	if (attach(fd, LOAD(offset), IF(BPF_JEQ, value), DROP, KEEP) ||
	    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		return false;
	before = read_counts(fd).dropped;
	fault_in_user(FAULTS);
	return read_counts(fd).dropped - before >= FAULTS;
}

static int open_own(void)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_TID);

	attr.inherit = 1;
	return open_attr(&attr, 0, -1, -1);
}

/* The event decides what may be loaded, whoever holds its descriptor. */
TEST_F(filter, a_descriptor_that_another_user_holds)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_PHYS_ADDR);
	int roots = open_attr(&attr, 0, -1, -1), users;

	if (read_number("/proc/sys/kernel/perf_event_paranoid") != 2)
		SKIP(return, "perf_event_paranoid is not 2");

	ASSERT_EQ(setresuid(NOBODY, NOBODY, 0), 0);
	ASSERT_EQ(open_attr(&attr, 0, -1, -1), -EACCES);
	users = open_own();
	EXPECT_TRUE(field_is(users, AT(uid), NOBODY));
	EXPECT_EQ(attach(roots, LOAD(AT(ip)), KEEP), -EACCES);
	EXPECT_EQ(attach(roots, LOAD(AT(phys_addr)), KEEP), 0);
	EXPECT_EQ(share_filter(users, roots), -EACCES);

	ASSERT_EQ(setresuid(0, 0, 0), 0);
	EXPECT_EQ(attach(users, LOAD(AT(phys_addr)), KEEP), -EACCES);
}

TEST_F(filter, pids_are_those_of_the_openers_namespace)
{
	int outside = open_own(), pipes[2];
	pid_t pid;

	ASSERT_EQ(pipe(pipes) | unshare(CLONE_NEWPID), 0);
	pid = fork();
	if (!pid) {
		int inside = open_own();

		_exit(read(pipes[0], &pid, sizeof(pid)) != sizeof(pid) ||
		      !field_is(inside, AT(pid), 1) || !field_is(inside, AT(tid), 1) ||
		      !field_is(outside, AT(pid), pid) || field_is(outside, AT(pid), 1));
	}
	ASSERT_EQ(write(pipes[1], &pid, sizeof(pid)), sizeof(pid));
	EXPECT_TRUE(succeeds(pid));
}

TEST_F(filter, uids_are_those_of_the_openers_namespace)
{
	int outside = open_own(), inside;

	ASSERT_EQ(unshare(CLONE_NEWUSER), 0);
	inside = open_own();
	if (inside == -EACCES)
		SKIP(return, "perf_event_paranoid shuts other users out");
	EXPECT_TRUE(field_is(inside, AT(uid), read_number("/proc/sys/kernel/overflowuid")));

	ASSERT_TRUE(write_text("/proc/self/setgroups", "deny"));
	ASSERT_TRUE(write_text("/proc/self/uid_map", "42 0 1"));
	ASSERT_TRUE(write_text("/proc/self/gid_map", "43 0 1"));
	EXPECT_TRUE(field_is(inside, AT(uid), 42));
	EXPECT_TRUE(field_is(inside, AT(gid), 43));
	EXPECT_TRUE(field_is(outside, AT(uid), 0));
	EXPECT_FALSE(field_is(outside, AT(uid), 42));
}

#define NR_CHARGED	32

TEST_F(filter, it_is_charged_to_a_memory_cgroup)
{
	static struct sock_filter insns[BPF_MAXINSNS];
	char folder[] = NEW_CGROUP, charged[64];
	long long before;

	if (!enter_new_cgroup(folder))
		SKIP(return, NO_CGROUPS);
	for (int i = 0; i < BPF_MAXINSNS; i++)
		insns[i] = (struct sock_filter)KEEP;

	sprintf(charged, "%s/memory.current", folder);
	before = read_number(charged);
	for (int i = 0; i < NR_CHARGED; i++)
		EXPECT_EQ(attach_insns(open_own(), insns, BPF_MAXINSNS), 0);
	EXPECT_GE(read_number(charged) - before, NR_CHARGED * sizeof(insns));
	EXPECT_TRUE(leave_cgroup(folder));
}

TEST_HARNESS_MAIN
