// SPDX-License-Identifier: GPL-2.0
/*
 * Exactly which replayed samples the software filters of AMD IBS keep, and how
 * the others are accounted.
 */
#define _GNU_SOURCE
#include <sys/wait.h>

#include "ibs_replay_fixture.h"

/*
 * A filter under test and a kind of sample are each a combination of these
 * bits. The highest differs: in a filter, USER keeps user mode; in a sample,
 * SKIDS makes the interrupt land in the other mode than the op ran in.
 */
enum { KERNEL = 1, L3_MISS = 2, LOADS = 4, STORES = 8, USER = 16, SKIDS = 16 };

static struct perf_event_attr with_modes(struct perf_event_attr attr, int filter)
{
	attr.exclude_user = !(filter & USER);
	attr.exclude_kernel = !(filter & KERNEL);
	return attr;
}

static enum ibs_landing landing_of(int kind)
{
	return !(kind & KERNEL) == !(kind & SKIDS) ? IN_USER : IN_KERNEL;
}

static __u64 rip_of(int kind)
{
	return (kind & KERNEL ? KERNEL_TEXT : USER_TEXT) + kind;
}

static struct ibs_op op_of(int kind)
{
	return (struct ibs_op){
		.rip	= rip_of(kind),
		.data2	= kind & L3_MISS ? OP_FROM_DRAM : OP_FROM_L3,
		.data3	= OP_L2_MISS | (kind & LOADS ? OP_LOAD : 0) |
			  (kind & STORES ? OP_STORE : 0),
	};
}

static bool mode_passes(int filter, int kind)
{
	return filter & (kind & KERNEL ? KERNEL : USER);
}

/* What the hardware excludes raises no interrupt, so the driver cannot count it. */
static bool mode_raised(int filter, int kind)
{
	return !ibs_filters_modes() || mode_passes(filter, kind);
}

static bool hardware_has(int filter)
{
	return !(filter & L3_MISS) || !access(IBS_SYSFS "op/format/l3missonly", F_OK);
}

/* No sample field needs IBS_OP_DATA3 here, so the driver must read it for the filter. */
TEST_F(replay, every_op_filter)
{
	for (int filter = 0; filter < 32; filter++) {
		__u64 terms = SWFILT | (filter & LOADS ? LDOP : 0) | (filter & STORES ? STOP : 0);
		struct perf_event_attr attr = ibs_op_attr(terms, PERF_SAMPLE_IP);
		int wanted_ops = filter & (LOADS | STORES), drops = 0;

		if (!hardware_has(filter))
			continue;

		attr.config = filter & L3_MISS ? OP_L3MISSONLY : 0;
		ASSERT_EQ(reopen(self, with_modes(attr, filter)), 0);

		for (int kind = 0; kind < 32; kind++) {
			bool missed = (kind & L3_MISS) && (kind & (LOADS | STORES));
			bool raised = (missed || !(filter & L3_MISS)) && mode_raised(filter, kind);
			bool keep = raised && mode_passes(filter, kind) &&
				    (!wanted_ops || (wanted_ops & kind));

			ASSERT_EQ(keeps_op(self, op_of(kind), landing_of(kind)), keep)
				TH_LOG("filter %#x, op %#x", filter, kind);
			if (keep)
				ASSERT_EQ(self->sample.ip, rip_of(kind));
			drops += raised && !keep;
		}
		EXPECT_EQ(dropped(self), drops);
	}
}

TEST_F(replay, every_fetch_filter)
{
	for (int filter = 0; filter < 32; filter++) {
		struct perf_event_attr attr = ibs_fetch_attr(SWFILT, PERF_SAMPLE_IP);
		int drops = 0;

		if ((filter & (LOADS | STORES)) || !hardware_has(filter))
			continue;

		attr.config = filter & L3_MISS ? FETCH_L3MISSONLY : 0;
		ASSERT_EQ(reopen(self, with_modes(attr, filter)), 0);

		for (int kind = 0; kind < 32; kind++) {
			struct ibs_fetch fetch = {
				.ctl = kind & L3_MISS ? FETCH_L3_MISS : 0,
				.lin = rip_of(kind),
			};
			bool raised = ((kind & L3_MISS) || !(filter & L3_MISS)) &&
				      mode_raised(filter, kind);
			bool keep = raised && mode_passes(filter, kind);

			ASSERT_EQ(keeps_fetch(self, fetch, landing_of(kind)), keep)
				TH_LOG("filter %#x, fetch %#x", filter, kind);
			drops += raised && !keep;
		}
		EXPECT_EQ(dropped(self), drops);
	}
}

static union perf_mem_data_src source_of_load_store(struct __test_metadata *_metadata,
						    replay_fixture *self, __u64 terms)
{
	__u64 fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	struct ibs_op op = user_load();

	op.data3 |= OP_STORE;
	EXPECT_EQ(reopen(self, ibs_op_attr(terms, fields)), 0);
	EXPECT_TRUE(keeps_op(self, op, IN_USER));
	EXPECT_EQ(self->sample.addr, USER_DATA);
	EXPECT_EQ(self->sample.weight, 300);
	return (union perf_mem_data_src){ .val = self->sample.data_src };
}

TEST_F(replay, op_that_loads_and_stores)
{
	__u64 before = source_of_load_store(_metadata, self, 0).val;
	__u64 both = source_of_load_store(_metadata, self, SWFILT).val;

	EXPECT_EQ(before & (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(OP, STORE)), PERF_MEM_S(OP, LOAD));
	EXPECT_EQ(before & PERF_MEM_S(LVL, LOC_RAM), PERF_MEM_S(LVL, LOC_RAM));
	EXPECT_EQ(both, before | PERF_MEM_S(OP, STORE));
}

static struct ibs_op load_of_kernel_data(void)
{
	struct ibs_op op = user_load();

	op.lin = KERNEL_DATA;
	return op;
}

/* Two ops in three are dropped: one is a store, and one loads from a kernel address. */
static void play_mixture(int player, int rounds)
{
	for (int i = 0; i < rounds; i++) {
		play_op(player, op_of(LOADS), IN_USER);
		play_op(player, op_of(STORES), IN_USER);
		play_op(player, load_of_kernel_data(), IN_USER);
	}
}

TEST_F(replay, invariant_with_losses_and_a_child)
{
	struct perf_event_attr attr = user_only(ibs_op_attr(SWFILT | LDOP, PERF_SAMPLE_RAW));
	struct counts counts;

	/* Slow enough never to be throttled, since a lost throttle record would count. */
	attr.sample_period = 16 * IBS_PERIOD;
	attr.inherit = 1;
	ASSERT_EQ(event_open(&self->event, attr, -1, 1), 0);

	play_mixture(self->player, 40);
	if (!fork()) {
		play_mixture(self->player, 40);
		_exit(0);
	}
	wait(NULL);

	counts = read_counts(self->event.fd);
	EXPECT_EQ(read_number(IBS_MODEL "op/raised"), 240);
	EXPECT_EQ(counts.dropped, 160);
	EXPECT_GT(counts.lost, 0);
	EXPECT_EQ(event_drain(&self->event) + counts.lost, 80);
}

#define BURST	10

/* At the lowest rate, every interrupt that is accounted throttles the event. */
static void open_throttled(struct __test_metadata *_metadata, replay_fixture *self,
			   struct perf_event_attr attr)
{
	ASSERT_EQ(write_number(MAX_SAMPLE_RATE, 1), 0);
	ASSERT_EQ(reopen(self, attr), 0);
}

static void check_throttled(struct __test_metadata *_metadata, replay_fixture *self)
{
	EXPECT_EQ(self->event.throttles, BURST);
	EXPECT_EQ(dropped(self), BURST);
}

TEST_F(replay, ldop_drops_throttle)
{
	open_throttled(_metadata, self, ibs_op_attr(SWFILT | LDOP, PERF_SAMPLE_IP));
	for (int i = 0; i < BURST; i++)
		ASSERT_FALSE(keeps_op(self, op_of(STORES), IN_USER));
	check_throttled(_metadata, self);
}

TEST_F(replay, privilege_drops_throttle)
{
	struct ibs_op op = op_of(KERNEL);

	/* Mark the RIP invalid, so that the hardware's filter leaves the op to the driver. */
	if (ibs_filters_modes())
		op.data = OP_RIP_INVALID;

	open_throttled(_metadata, self, user_only(ibs_op_attr(SWFILT, PERF_SAMPLE_IP)));
	for (int i = 0; i < BURST; i++)
		ASSERT_FALSE(keeps_op(self, op, IN_KERNEL));
	check_throttled(_metadata, self);
}

/* The hardware's thresholds are multiples of 128, and the driver drops what lies between. */
#define THRESHOLD	200

static void check_latency_counts(struct __test_metadata *_metadata, replay_fixture *self,
				 const char *raised)
{
	EXPECT_EQ(dropped(self), 1);
	EXPECT_EQ(read_number(raised), 2);
}

TEST_F(replay, ldlat_drops_count)
{
	struct perf_event_attr attr = ibs_op_attr(0, PERF_SAMPLE_IP);
	struct ibs_op op = user_load();

	if (access(IBS_SYSFS "op/format/ldlat", F_OK))
		SKIP(return, "the processor or the driver has no ldlat");

	attr.config1 = THRESHOLD;
	ASSERT_EQ(reopen(self, attr), 0);
	for (int latency = 100; latency <= 250; latency += 75) {
		op.data3 = (__u32)op.data3 | OP_LATENCY(latency);
		EXPECT_EQ(keeps_op(self, op, IN_USER), latency > THRESHOLD);
	}
	check_latency_counts(_metadata, self, IBS_MODEL "op/raised");
}

TEST_F(replay, fetchlat_drops_count)
{
	struct perf_event_attr attr = ibs_fetch_attr(0, PERF_SAMPLE_IP);
	struct ibs_fetch fetch = user_fetch();

	if (access(IBS_SYSFS "fetch/format/fetchlat", F_OK))
		SKIP(return, "the processor or the driver has no fetchlat");

	attr.config1 = THRESHOLD;
	ASSERT_EQ(reopen(self, attr), 0);
	for (int latency = 100; latency <= 250; latency += 75) {
		fetch.ctl = FETCH_LATENCY(latency);
		EXPECT_EQ(keeps_fetch(self, fetch, IN_USER), latency > THRESHOLD);
	}
	check_latency_counts(_metadata, self, IBS_MODEL "fetch/raised");
}

static bool has_erratum_1197(void)
{
	return !system("grep -Pzq 'cpu family\\s*: 25\\nmodel\\s*: (1[0-5]|\\d)\\n' /proc/cpuinfo");
}

TEST_F(replay, erratum_1197_drops_throttle)
{
	if (!has_erratum_1197())
		SKIP(return, "the driver works around this only on family 19h, models 0 to 15");

	open_throttled(_metadata, self, ibs_fetch_attr(0, PERF_SAMPLE_IP));
	for (int i = 0; i < BURST; i++)
		ASSERT_FALSE(keeps_fetch(self, (struct ibs_fetch){}, IN_USER));
	check_throttled(_metadata, self);
}

TEST_HARNESS_MAIN
