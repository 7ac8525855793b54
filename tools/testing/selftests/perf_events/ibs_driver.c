// SPDX-License-Identifier: GPL-2.0
/*
 * What the IBS driver must get right with or without a filter: its periods, the
 * registers of a sample whose interrupt came late, and the TLB bits.
 */
#define _GNU_SOURCE
#include <sys/wait.h>

#include "ibs_replay_fixture.h"

#define OP_MIN_PERIOD		0x90
#define FETCH_MIN_PERIOD	0x10
#define MAX_COUNT		0xffff	/* in the control registers, in units of 16 */
#define CAPS_PAGE_SIZE_CODE	(1 << 19)

static struct perf_event_attr with_period(struct perf_event_attr attr, __u64 period)
{
	attr.sample_period = period;
	return attr;
}

static struct perf_event_attr with_count(struct perf_event_attr attr, __u64 period)
{
	attr.config = period / 16;
	return with_period(attr, 0);
}

static int set_period(replay_fixture *self, __u64 period)
{
	return ioctl(self->event.fd, PERF_EVENT_IOC_PERIOD, &period) ? -errno : 0;
}

static void check_refusals(struct __test_metadata *_metadata, replay_fixture *self,
			   struct perf_event_attr attr, __u64 shortest)
{
	attr.disabled = 1;
	ASSERT_EQ(reopen(self, attr), 0);

	for (__u64 period = 1; period < shortest; period++) {
		ASSERT_EQ(try_open(with_period(attr, period)), -EINVAL);
		ASSERT_EQ(try_open(with_count(attr, period)), -EINVAL);
		ASSERT_EQ(set_period(self, period), -EINVAL);
	}
	EXPECT_EQ(try_open(with_period(attr, shortest)), 0);
	EXPECT_EQ(try_open(with_count(attr, shortest)), 0);
	EXPECT_EQ(set_period(self, shortest), 0);
}

TEST_F(replay, short_op_period_is_refused)
{
	check_refusals(_metadata, self, ibs_op_attr(0, 0), OP_MIN_PERIOD);
}

TEST_F(replay, short_fetch_period_is_refused)
{
	check_refusals(_metadata, self, ibs_fetch_attr(0, 0), FETCH_MIN_PERIOD);
}

/*
 * Ask for a frequency that replay cannot reach, so that the core shortens the
 * period at every interrupt. The control register in a kept sample shows the
 * period that the driver programmed after the dropped ones before it.
 */
static void check_frequency(struct __test_metadata *_metadata, replay_fixture *self,
			    __u64 terms, int drops)
{
	struct perf_event_attr attr = ibs_op_attr(terms, PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW);
	struct ibs_op unwanted = user_load();
	int kept = 0;

	/* A store to kernel data: dropped by ldop if set, or else by the kernel address check. */
	unwanted.data3 ^= OP_LOAD | OP_STORE;
	unwanted.lin = KERNEL_DATA;

	attr.freq = 1;
	attr.sample_freq = self->max_sample_rate;
	ASSERT_EQ(reopen(self, terms ? user_only(attr) : attr), 0);

	for (int round = 0; round < 30; round++) {
		for (int i = 0; i < drops; i++)
			ASSERT_FALSE(keeps_op(self, unwanted, IN_USER));

		/* After an overshoot, the driver may take an interrupt without a sample. */
		if (!keeps_op(self, user_load(), IN_USER))
			continue;
		ASSERT_GE(self->sample.period, OP_MIN_PERIOD);
		ASSERT_GE(raw_op(&self->sample).ctl & MAX_COUNT, OP_MIN_PERIOD / 16);
		kept++;
	}
	EXPECT_GT(kept, 0);
	EXPECT_EQ(read_number(IBS_MODEL "op/forbidden"), 0);
}

TEST_F(replay, frequency)
{
	check_frequency(_metadata, self, 0, 0);
}

TEST_F(replay, frequency_with_leaks_dropped)
{
	check_frequency(_metadata, self, SWFILT, 4);
}

TEST_F(replay, frequency_with_stores_dropped)
{
	check_frequency(_metadata, self, SWFILT | LDOP, 4);
}

TEST_F(replay, count_in_config_is_inherited)
{
	struct perf_event_attr attr = with_count(ibs_op_attr(0, PERF_SAMPLE_PERIOD), IBS_PERIOD);
	pid_t child;

	attr.inherit = 1;
	ASSERT_EQ(reopen(self, attr), 0);

	child = fork();
	if (!child)
		_exit(!play_op(self->player, user_load(), IN_USER));
	ASSERT_GT(child, 0);
	wait(NULL);

	ASSERT_TRUE(event_next(&self->event, &self->sample));
	EXPECT_EQ(self->sample.period, IBS_PERIOD);
}

static __u64 tlb_of(replay_fixture *self, struct ibs_op op)
{
	union perf_mem_data_src source;

	if (!keeps_op(self, op, IN_USER))
		abort();
	source.val = self->sample.data_src;
	return source.mem_dtlb;
}

TEST_F(replay, tlb_bits)
{
	bool page_size_code = self->caps & CAPS_PAGE_SIZE_CODE;
	__u64 hit = PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT;
	struct ibs_op op = user_load();

	EXPECT_EQ(read_number(IBS_SYSFS "op/caps/dtlb_pgsize"), page_size_code ? 1 : -1);

	ASSERT_EQ(reopen(self, ibs_op_attr(0, PERF_SAMPLE_DATA_SRC)), 0);
	EXPECT_EQ(tlb_of(self, op), hit);

	op.data3 &= ~OP_PHYS_VALID;
	EXPECT_EQ(tlb_of(self, op), page_size_code ? PERF_MEM_TLB_NA : hit);
}

#ifdef __x86_64__
#include "ibs_skid_helpers.h"

static void check_state(struct __test_metadata *_metadata, replay_fixture *self,
			const char *reg, __u64 rip, enum ibs_landing landing)
{
	__u16 mode = is_kernel_address(rip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct user_state user = play_skid(self->player, reg, rip, landing);
	bool kernel_regs = landing == IN_KERNEL && !self->event.attr.exclude_kernel;
	__u64 fields = self->event.attr.sample_type;
	struct sample *sample = &self->sample;

	ASSERT_TRUE(event_next(&self->event, sample));
	ASSERT_TRUE(sample->well_formed);
	EXPECT_EQ(sample->ip, rip);
	EXPECT_EQ(sample->misc, mode | PERF_RECORD_MISC_EXACT_IP);

	if (fields & PERF_SAMPLE_REGS_USER) {
		ASSERT_NE(sample->regs_user, NULL);
		EXPECT_EQ(sample->regs_user[PERF_REG_X86_IP], user.ip);
		EXPECT_EQ(sample->regs_user[PERF_REG_X86_SP], user.sp);
	}
	if (fields & PERF_SAMPLE_STACK_USER) {
		ASSERT_EQ(sample->stack_size, STACK_BYTES);
		EXPECT_EQ(*(const __u64 *)sample->stack, MARK);
	}
	if (fields & PERF_SAMPLE_REGS_INTR) {
		ASSERT_NE(sample->regs_intr, NULL);
		EXPECT_NE(sample->regs_intr[PERF_REG_X86_IP], rip);
		EXPECT_EQ(is_kernel_address(sample->regs_intr[PERF_REG_X86_IP]), kernel_regs);
		EXPECT_EQ(is_kernel_address(sample->regs_intr[PERF_REG_X86_SP]), kernel_regs);
	}
}

/* Each field alone and all together, for every pair of modes of the op and its interrupt. */
static void check_skid(struct __test_metadata *_metadata, replay_fixture *self,
		       struct perf_event_attr attr, const char *reg)
{
	static const __u64 fields[] = {
		PERF_SAMPLE_REGS_USER, PERF_SAMPLE_STACK_USER, PERF_SAMPLE_REGS_INTR, TASK_STATE,
	};

	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		ASSERT_EQ(reopen(self, with_state(attr, fields[i])), 0);
		check_state(_metadata, self, reg, USER_TEXT, IN_USER);
		check_state(_metadata, self, reg, USER_TEXT, IN_KERNEL);
		if (attr.exclude_kernel)
			continue;
		check_state(_metadata, self, reg, KERNEL_TEXT, IN_USER);
		check_state(_metadata, self, reg, KERNEL_TEXT, IN_KERNEL);
	}
}

TEST_F(replay, only_the_ip_of_an_op_is_precise)
{
	check_skid(_metadata, self, ibs_op_attr(0, 0), "op op_rip");
	check_skid(_metadata, self, user_only(ibs_op_attr(SWFILT, 0)), "op op_rip");
}

TEST_F(replay, only_the_ip_of_a_fetch_is_precise)
{
	check_skid(_metadata, self, ibs_fetch_attr(0, 0), "fetch fetch_lin_addr");
	check_skid(_metadata, self, user_only(ibs_fetch_attr(SWFILT, 0)), "fetch fetch_lin_addr");
}
#endif /* __x86_64__ */

TEST_HARNESS_MAIN
