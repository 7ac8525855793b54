// SPDX-License-Identifier: GPL-2.0
/*
 * With exclude_kernel, an IBS sample must reveal nothing of the kernel. The
 * tests replay each possible leak. Most also replay it to an event that may see
 * the kernel, to prove that the data would otherwise be in the sample.
 */
#define _GNU_SOURCE
#include <sys/wait.h>

#include "ibs_replay_fixture.h"

static struct perf_event_attr user_op(__u64 sample_type)
{
	return user_only(ibs_op_attr(SWFILT, sample_type));
}

static struct perf_event_attr user_fetches(void)
{
	return user_only(ibs_fetch_attr(SWFILT, PERF_SAMPLE_RAW));
}

static bool event_keeps(replay_fixture *self, struct perf_event_attr attr, struct ibs_op op)
{
	if (reopen(self, attr))
		abort();
	return keeps_op(self, op, IN_USER);
}

TEST_F(replay, kernel_data_address)
{
	static const __u64 revealing[] = {
		PERF_SAMPLE_ADDR, PERF_SAMPLE_RAW, PERF_SAMPLE_PHYS_ADDR,
	};
	struct ibs_op op = user_load();

	op.lin = KERNEL_DATA;
	for (int i = 0; i < ARRAY_SIZE(revealing); i++) {
		EXPECT_FALSE(event_keeps(self, user_op(revealing[i]), op));
		EXPECT_EQ(dropped(self), 1);
	}

	EXPECT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_IP), op));
	ASSERT_TRUE(event_keeps(self, ibs_op_attr(SWFILT, PERF_SAMPLE_ADDR), op));
	EXPECT_EQ(self->sample.addr, KERNEL_DATA);
}

TEST_F(replay, kernel_branch_target)
{
	struct ibs_op op = { .rip = USER_TEXT, .data = OP_BRANCH, .target = KERNEL_TEXT };

	EXPECT_FALSE(event_keeps(self, user_op(PERF_SAMPLE_RAW), op));
	EXPECT_EQ(dropped(self), 1);
	EXPECT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_ADDR), op));

	ASSERT_TRUE(event_keeps(self, ibs_op_attr(SWFILT, PERF_SAMPLE_RAW), op));
	EXPECT_EQ(raw_op(&self->sample).target, KERNEL_TEXT);

	op.target = USER_TEXT + 64;
	ASSERT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_RAW), op));
	EXPECT_EQ(raw_op(&self->sample).target, op.target);
}

TEST_F(replay, physical_address_of_an_op)
{
	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	ASSERT_EQ(event_open_unprivileged(&self->event, user_op(PERF_SAMPLE_RAW)), 0);
	ASSERT_TRUE(keeps_op(self, user_load(), IN_USER));
	EXPECT_EQ(raw_op(&self->sample).phys, 0);
	EXPECT_EQ(raw_op(&self->sample).lin, USER_DATA);
	EXPECT_EQ(raw_op(&self->sample).data3, user_load().data3);

	ASSERT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_RAW), user_load()));
	EXPECT_EQ(raw_op(&self->sample).phys, PHYS_ADDR);
}

TEST_F(replay, physical_address_of_a_fetch)
{
	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	ASSERT_EQ(event_open_unprivileged(&self->event, user_fetches()), 0);
	ASSERT_TRUE(keeps_fetch(self, user_fetch(), IN_USER));
	EXPECT_EQ(raw_fetch(&self->sample).phys, 0);
	EXPECT_EQ(raw_fetch(&self->sample).ctl & FETCH_PHYS_VALID, FETCH_PHYS_VALID);

	ASSERT_EQ(reopen(self, user_fetches()), 0);
	ASSERT_TRUE(keeps_fetch(self, user_fetch(), IN_USER));
	EXPECT_EQ(raw_fetch(&self->sample).phys, PHYS_ADDR);
}

/* The physical address in a sample of a child that was forked by @uid. */
static __u64 phys_in_child(replay_fixture *self, uid_t uid)
{
	if (seteuid(uid))
		abort();
	if (!fork())
		_exit(!play_op(self->player, user_load(), IN_USER));
	wait(NULL);
	if (seteuid(0) || !event_next(&self->event, &self->sample))
		abort();
	return raw_op(&self->sample).phys;
}

TEST_F(replay, child_takes_the_openers_permission)
{
	struct perf_event_attr attr = user_op(PERF_SAMPLE_RAW);

	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	attr.inherit = 1;
	ASSERT_EQ(event_open_unprivileged(&self->event, attr), 0);
	EXPECT_EQ(phys_in_child(self, 0), 0);

	ASSERT_EQ(reopen(self, attr), 0);
	EXPECT_EQ(phys_in_child(self, 65534), PHYS_ADDR);
}

TEST_F(replay, stale_op_registers)
{
	struct ibs_op got, stale = {
		.rip	= USER_TEXT,
		.data2	= OP_FROM_DRAM,
		.data3	= OP_LATENCY(1795),
		.lin	= KERNEL_DATA,
		.phys	= PHYS_ADDR,
		.target	= KERNEL_TEXT,
	};

	ASSERT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_RAW | PERF_SAMPLE_ADDR), stale));
	got = raw_op(&self->sample);
	EXPECT_EQ(got.rip, USER_TEXT);
	EXPECT_EQ(got.data2 | got.data3 | got.lin | got.phys | got.target | self->sample.addr, 0);

	ASSERT_TRUE(event_keeps(self, ibs_op_attr(SWFILT, PERF_SAMPLE_RAW), stale));
	got = raw_op(&self->sample);
	stale.ctl = got.ctl;
	EXPECT_EQ(memcmp(&got, &stale, sizeof(got)), 0);
}

TEST_F(replay, stale_registers_without_swfilt)
{
	struct ibs_op stale = { .rip = USER_TEXT, .lin = KERNEL_DATA, .target = KERNEL_TEXT };
	int err = reopen(self, user_only(ibs_op_attr(0, PERF_SAMPLE_RAW)));

	ASSERT_EQ(err, ibs_filters_modes() ? 0 : -EINVAL);
	if (!err) {
		ASSERT_TRUE(keeps_op(self, stale, IN_USER));
		EXPECT_EQ(raw_op(&self->sample).lin | raw_op(&self->sample).target, 0);
	}
}

TEST_F(replay, stale_fetch_register)
{
	struct ibs_fetch stale = { .lin = USER_TEXT, .phys = PHYS_ADDR };

	ASSERT_EQ(reopen(self, user_fetches()), 0);
	ASSERT_TRUE(keeps_fetch(self, stale, IN_USER));
	EXPECT_EQ(raw_fetch(&self->sample).phys, 0);
}

/* Without a precise RIP, the mode in which the interrupt landed decides. */
TEST_F(replay, invalid_rip)
{
	struct ibs_op op = { .rip = KERNEL_TEXT, .data = OP_RIP_INVALID };

	ASSERT_TRUE(event_keeps(self, user_op(PERF_SAMPLE_IP | PERF_SAMPLE_RAW), op));
	EXPECT_EQ(raw_op(&self->sample).rip, 0);
	EXPECT_FALSE(is_kernel_address(self->sample.ip));
	EXPECT_EQ(self->sample.misc, PERF_RECORD_MISC_USER);

	op.rip = USER_TEXT;
	EXPECT_FALSE(keeps_op(self, op, IN_KERNEL));
}

TEST_F(replay, unused_weight)
{
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_WEIGHT_STRUCT)), 0);
	ASSERT_TRUE(keeps_op(self, user_load(), IN_USER));
	EXPECT_EQ(self->sample.weight, 300);
}

#define CAPS_ALL_REGISTERS	0x420	/* both IbsBrTarget and IbsOpData4 */

/* If the driver has no room for the last register, KASAN says so. */
TEST_F(replay, longest_record)
{
	__u64 regs[9];

	ASSERT_EQ(write_number(IBS_MODEL "caps", self->caps | CAPS_ALL_REGISTERS), 0);
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_IP | PERF_SAMPLE_RAW)), 0);
	ASSERT_GT(dprintf(self->player, "op op_rip=%llu op_data=%llu br_target=%llu op_data4=1\n",
			  USER_TEXT, OP_BRANCH, USER_TEXT + 64), 0);
	ASSERT_TRUE(event_next(&self->event, &self->sample));
	ASSERT_EQ(self->sample.raw_size, 4 + sizeof(regs));

	ibs_registers(regs, sizeof(regs), self->sample.raw, self->sample.raw_size);
	EXPECT_EQ(self->sample.ip, USER_TEXT);
	EXPECT_EQ(regs[7], USER_TEXT + 64);
	EXPECT_EQ(regs[8], 1);
}

#ifdef __x86_64__
#include "ibs_skid_helpers.h"

static void check_skid(struct __test_metadata *_metadata, replay_fixture *self,
		       struct perf_event_attr attr, const char *unit)
{
	const struct sample *sample = &self->sample;
	struct user_state user;

	attr = with_state(attr, TASK_STATE);
	ASSERT_EQ(reopen(self, attr), 0);
	play_skid(self->player, unit, USER_TEXT, IN_KERNEL);
	ASSERT_TRUE(event_next(&self->event, &self->sample));
	ASSERT_TRUE(sample->well_formed);
	EXPECT_TRUE(is_kernel_address(sample->regs_intr[INDEX_OF_R12]));
	EXPECT_EQ(sample->ips[0], PERF_CONTEXT_KERNEL);

	/* Leave exclude_callchain_kernel clear, as it would hide the kernel's chain by itself. */
	attr.exclude_kernel = 1;
	ASSERT_EQ(reopen(self, attr), 0);
	user = play_skid(self->player, unit, USER_TEXT, IN_KERNEL);
	ASSERT_TRUE(event_next(&self->event, &self->sample));
	ASSERT_TRUE(sample->well_formed);

	EXPECT_EQ(sample->misc, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
	EXPECT_EQ(sample->ip, USER_TEXT);
	EXPECT_EQ(sample->regs_intr[PERF_REG_X86_IP], user.ip);
	EXPECT_EQ(sample->regs_intr[PERF_REG_X86_SP], user.sp);
	EXPECT_EQ(sample->regs_intr[PERF_REG_X86_DI], self->player);
	EXPECT_EQ(sample->regs_intr[INDEX_OF_R12], MARK);
	EXPECT_EQ(memcmp(sample->regs_user, sample->regs_intr, NR_REGS * sizeof(__u64)), 0);
	EXPECT_EQ(sample->ips[0], PERF_CONTEXT_USER);
	EXPECT_EQ(sample->ips[1], user.ip);
	ASSERT_EQ(sample->stack_size, STACK_BYTES);
	EXPECT_EQ(*(const __u64 *)sample->stack, MARK);
}

TEST_F(replay, op_lands_in_the_kernel)
{
	check_skid(_metadata, self, ibs_op_attr(SWFILT, 0), "op op_rip");
}

TEST_F(replay, fetch_lands_in_the_kernel)
{
	check_skid(_metadata, self, ibs_fetch_attr(SWFILT, 0), "fetch fetch_lin_addr");
}
#endif /* __x86_64__ */

TEST_HARNESS_MAIN
