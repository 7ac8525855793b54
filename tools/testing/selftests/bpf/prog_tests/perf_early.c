// SPDX-License-Identifier: GPL-2.0
/*
 * BPF_F_PERF_EARLY, and the drop count of the BPF overflow handler.
 */
#define _GNU_SOURCE
#include <linux/hw_breakpoint.h>
#include <sys/wait.h>

#include "perf_event_helpers.h"
#include "perf_early.skel.h"

#define EARLY		BPF_F_PERF_EARLY
#define OVERFLOWS	30
#define NO_BREAKPOINTS	"this machine has no hardware breakpoints"
#define COSTLY		(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_DATA_PAGE_SIZE)

static struct perf_early *skel;
static struct filtered_event filtered, other;
static volatile char watched;
static int player;

static struct perf_event_attr costly(struct perf_event_attr attr)
{
	attr.sample_type |= COSTLY | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
	attr.sample_stack_user = 64;
	return attr;
}

static struct perf_event_attr faults(void)
{
	return costly(user_fault_attr(PERF_SAMPLE_PHYS_ADDR));
}

static struct perf_event_attr clock_ticks(void)
{
	struct perf_event_attr attr = costly(page_fault_attr(0));

	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.sample_period = 1000000;
	return attr;
}

static struct perf_event_attr breakpoint(void)
{
	struct perf_event_attr attr = costly(page_fault_attr(0));

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.config = 0;
	attr.bp_type = HW_BREAKPOINT_RW;
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = sizeof(watched);
	watched = 0;
	return attr;
}

static struct perf_event_attr ibs_ops(void)
{
	return costly(ibs_op_attr(0, PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC));
}

static void one_fault(void)
{
	fault_in_user(1);
}

static void one_write(void)
{
	watched = 1;
}

static void one_op(void)
{
	if (player < 0)
		ibs_workload();
	else
		play_op(player, user_load(), IN_USER);
}

static bool open_judged(struct perf_event_attr attr, __u32 flags, __u64 keep_one_in)
{
	memset(skel->bss, 0, sizeof(*skel->bss));
	skel->bss->keep_one_in = keep_one_in;
	return filtered_open(&filtered, attr, skel->progs.judge, flags);
}

static void overflow(void (*cause)(void))
{
	event_enable(&filtered.event);
	for (int tries = 1000000; tries && READ_ONCE(skel->bss->runs) < OVERFLOWS; tries--)
		cause();
	event_disable(&filtered.event);
}

/*
 * The counting invariant: each overflow ran the program once, and was kept or
 * dropped according to its verdict. The program must be keeping one sample in
 * three.
 */
static void check_invariant(__u32 flags)
{
	struct counts counts = read_counts(filtered.event.fd);
	__u64 runs = skel->bss->runs, kept = 0;
	struct sample sample;

	for (; event_next(&filtered.event, &sample); kept++)
		ASSERT_TRUE(sample.well_formed && sample.nr_ips, "complete sample");

	ASSERT_GE(runs, OVERFLOWS, "runs");
	ASSERT_EQ(kept, runs / 3, "kept");
	ASSERT_EQ(kept + counts.lost + counts.dropped, runs, "kept + lost + dropped");
	ASSERT_EQ(skel->bss->flags_seen & COSTLY, flags ? 0 : COSTLY, "prepared for the program");
	ASSERT_EQ(skel->bss->last_period, filtered.event.attr.sample_period, "period");
}

static void software(__u32 flags)
{
	struct perf_event_attr attr = faults();

	attr.exclude_kernel = 0;
	if (!open_judged(attr, flags, 3))
		return;
	overflow(one_fault);
	check_invariant(flags);
	ASSERT_EQ(skel->bss->runs, read_counts(filtered.event.fd).value, "one run for each fault");
}

static void hrtimer(__u32 flags)
{
	if (!open_judged(clock_ticks(), flags, 3))
		return;
	overflow(ibs_workload);
	check_invariant(flags);
}

static void watchpoint(__u32 flags)
{
	if (!open_judged(breakpoint(), flags, 3))
		return;
	overflow(one_write);
	check_invariant(flags);
	ASSERT_EQ(read_counts(filtered.event.fd).value, OVERFLOWS, "one run for each hit");
	ASSERT_EQ(skel->bss->last_addr, (unsigned long)&watched, "address");
}

static void ibs(__u32 flags)
{
	ibs_model_set_mode("replay");
	if (!open_judged(ibs_ops(), flags, 3))
		return;
	overflow(one_op);
	check_invariant(flags);
	if (player >= 0)
		ASSERT_EQ(read_number(IBS_MODEL "op/raised"), OVERFLOWS, "interrupts");
}

static void inherited(__u32 flags)
{
	struct perf_event_attr attr = faults();

	attr.exclude_kernel = 0;
	attr.inherit = 1;
	if (!open_judged(attr, flags, 3))
		return;

	/* The program's counts are in shared memory, and both tasks are on one CPU. */
	event_enable(&filtered.event);
	if (!fork()) {
		fault_in_user(200);
		_exit(0);
	}
	wait(NULL);
	event_disable(&filtered.event);

	ASSERT_GE(skel->bss->runs, 200, "runs");
	check_invariant(flags);
}

/*
 * A sample without an address must not show the one that the previous sample
 * left on the kernel's stack.
 */
static void no_address(__u32 flags)
{
	struct perf_event_attr attr = ibs_ops();

	/* For a late program, sample no field that would make the core initialise the address. */
	attr.sample_type = PERF_SAMPLE_IP;
	if (!filtered_open(&other, ibs_ops(), skel->progs.judge, flags) ||
	    !open_judged(flags ? ibs_ops() : attr, flags, 0))
		return;

	event_enable(&other.event);
	one_op();
	event_disable(&other.event);
	ASSERT_EQ(skel->bss->last_addr, USER_DATA, "address of a load");

	event_enable(&filtered.event);
	play_op(player, (struct ibs_op){ .rip = USER_TEXT }, IN_USER);
	ASSERT_EQ(skel->bss->runs, 2, "runs");
	ASSERT_EQ(skel->bss->last_addr, 0, "address of another op");
}

static void check_same_record(struct event *with, struct event *without)
{
	struct perf_event_header header;

	memcpy(&header, without->record, sizeof(header));
	ASSERT_OK(memcmp(with->record, without->record, header.size), "same bytes");
}

static void same_software_sample(__u32 flags)
{
	struct perf_event_attr attr = faults();
	struct sample sample;
	int compared = 0;

	/* The two events are in a group, so they see the same faults. */
	if (!open_judged(attr, flags, 1))
		return;
	attr.disabled = 0;
	if (!ASSERT_OK(event_open(&other.event, attr, filtered.event.fd, 64), "second event"))
		return;

	overflow(one_fault);
	for (; event_next(&other.event, &sample); compared++) {
		if (ASSERT_TRUE(event_next(&filtered.event, &sample), "sample"))
			check_same_record(&filtered.event, &other.event);
	}
	ASSERT_GE(compared, OVERFLOWS, "compared");
}

static void same_ibs_sample(__u32 flags)
{
	struct event *events[] = { &filtered.event, &other.event };
	struct perf_event_attr attr = ibs_ops();
	struct sample sample;

	/*
	 * Leave out what differs between the two samples: the user stack holds
	 * the loop counter, and deeper frames are unreliable, as the C library
	 * has no frame pointers.
	 */
	attr.sample_type &= ~PERF_SAMPLE_STACK_USER;
	attr.sample_max_stack = 3;
	attr.disabled = 1;
	if (!open_judged(attr, flags, 1) ||
	    !ASSERT_OK(event_open(&other.event, attr, -1, 64), "second event"))
		return;

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		event_enable(events[i]);
		play_op(player, user_load(), IN_KERNEL);
		event_disable(events[i]);
		ASSERT_TRUE(event_next(events[i], &sample) && sample.nr_ips > 1, "sample");
	}
	check_same_record(events[0], events[1]);
}

static void throttling(__u32 flags)
{
	long long rate = read_number(MAX_SAMPLE_RATE);

	if (!open_judged(ibs_ops(), flags, 0) ||
	    !ASSERT_OK(write_number(MAX_SAMPLE_RATE, 1), "rate"))
		return;

	overflow(one_op);
	write_number(MAX_SAMPLE_RATE, rate);
	ASSERT_EQ(event_drain(&filtered.event), 0, "kept");
	ASSERT_EQ(filtered.event.throttles, OVERFLOWS, "throttles");
}

static void recursion_guard(__u32 flags)
{
	if (!open_judged(breakpoint(), flags, 1) ||
	    !filtered_open(&other, page_fault_attr(0), skel->progs.read_watched, flags))
		return;

	skel->bss->watched = (void *)&watched;
	event_enable(&filtered.event);
	event_enable(&other.event);
	one_fault();
	event_disable(&filtered.event);

	ASSERT_EQ(skel->bss->runs, 0, "runs");
	ASSERT_EQ(event_drain(&filtered.event), 0, "kept");
	ASSERT_EQ(read_counts(filtered.event.fd).dropped, 1, "dropped");
}

static void stack_by_tail_call(__u32 flags)
{
	if (!filtered_open(&filtered, faults(), skel->progs.tail_call_get_stack, flags))
		return;

	/* The first sample is kept, and leaves a call chain behind for the second to find. */
	event_enable(&filtered.event);
	fault_in_user(2);
	event_disable(&filtered.event);
	if (flags)
		ASSERT_EQ(skel->bss->stack_result, -EFAULT, "bpf_get_stack");
	else
		ASSERT_GT(skel->bss->stack_result, 0, "bpf_get_stack");
}

/* A link that was refused or closed must not leave its early flag on the event. */
static void relink(__u32 flags)
{
	if (!open_judged(faults(), flags ^ EARLY, 3))
		return;

	close(filtered.link);
	ASSERT_EQ(link_to_event(skel->progs.get_stack, &filtered.event, EARLY), -EINVAL,
		  "a program that reads the stack");
	ASSERT_EQ(link_to_event(skel->progs.judge, &filtered.event, EARLY << 1), -EINVAL, "flag");
	filtered.link = link_to_event(skel->progs.judge, &filtered.event, flags);
	ASSERT_EQ(link_to_event(skel->progs.judge, &filtered.event, flags ^ EARLY), -EEXIST,
		  "a second program");

	overflow(one_fault);
	check_invariant(flags);
}

/* Run a test with the program attached late, and again with it attached early. */
static void run(const char *what, void (*test)(__u32 flags), bool have, const char *reason)
{
	char name[64];

	for (__u32 flags = 0; flags <= EARLY; flags++) {
		snprintf(name, sizeof(name), "%s_%s", what, flags ? "early" : "late");
		if (start_subtest_if(name, have, reason))
			test(flags);
		filtered_close(&other);
		filtered_close(&filtered);
	}
}

void serial_test_perf_early(void)
{
	bool breakpoints = !access("/sys/bus/event_source/devices/breakpoint", F_OK);

	skel = perf_early__open_and_load();
	if (!ASSERT_OK_PTR(skel, "open_and_load"))
		return;

	player = ibs_replay_begin();
	if (have_ibs_model())
		ASSERT_GE(player, 0, "replay mode");

	run("software", software, true, NULL);
	run("hrtimer", hrtimer, true, NULL);
	run("watchpoint", watchpoint, breakpoints, NO_BREAKPOINTS);
	run("ibs", ibs, have_ibs(), NO_IBS);
	run("inherited", inherited, true, NULL);
	run("no_address", no_address, player >= 0, NO_MODEL);
	run("same_software_sample", same_software_sample, true, NULL);
	run("same_ibs_sample", same_ibs_sample, player >= 0, NO_MODEL);
	run("throttling", throttling, player >= 0, NO_MODEL);
	run("recursion_guard", recursion_guard, breakpoints, NO_BREAKPOINTS);
	run("stack_by_tail_call", stack_by_tail_call, true, NULL);
	run("relink", relink, true, NULL);
	ibs_replay_end(player);
	perf_early__destroy(skel);
}
