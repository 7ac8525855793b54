// SPDX-License-Identifier: GPL-2.0
/*
 * Sample filters on AMD IBS: the driver's fields, throttling, and what a filter
 * can learn from the count of its drops.
 */
#define _GNU_SOURCE
#include "../kselftest_harness.h"
#include "filter_helpers.h"
#include "ibs_replay_fixture.h"

/* Where a register of an op is in the raw record, after the capabilities. */
#define RAW_AT(reg)	(PERF_FILTER_RAW + 4 + offsetof(struct ibs_op, reg))

static struct perf_event_attr user_op(__u64 sample_type)
{
	return user_only(ibs_op_attr(SWFILT, sample_type));
}

static void expect_bytes(struct __test_metadata *_metadata, replay_fixture *self, __u32 offset,
			 const void *value, size_t size)
{
	struct ibs_op store = { .rip = USER_TEXT + 1, .data3 = OP_STORE };

	ASSERT_EQ(keep_if_equal(self->event.fd, offset, value, size), 0);
	EXPECT_FALSE(keeps_op(self, store, IN_USER))
		TH_LOG("offset %#x", offset);
	ASSERT_TRUE(keeps_op(self, user_load(), IN_USER))
		TH_LOG("offset %#x", offset);
	EXPECT_TRUE(self->sample.well_formed);
}

TEST_F(replay, the_drivers_fields)
{
	const struct sample *s = &self->sample;
	__u8 raw[128] = {};

	if (!have_filters())
		SKIP(return, NO_FILTERS);
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW |
				       PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC |
				       PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CALLCHAIN)), 0);
	ASSERT_TRUE(keeps_op(self, user_load(), IN_USER));
	memcpy(raw, s->raw, s->raw_size);

	expect_bytes(_metadata, self, AT(ip), &s->ip, sizeof(s->ip));
	expect_bytes(_metadata, self, AT(addr), &s->addr, sizeof(s->addr));
	expect_bytes(_metadata, self, AT(weight), &s->weight, sizeof(s->weight));
	expect_bytes(_metadata, self, AT(data_src), &s->data_src, sizeof(s->data_src));
	expect_bytes(_metadata, self, AT(phys_addr), &s->phys_addr, sizeof(s->phys_addr));
	/* All but the control register, whose count changes; and zeros past the end. */
	expect_bytes(_metadata, self, PERF_FILTER_RAW + 12, raw + 12, sizeof(raw) - 12);
	EXPECT_EQ(dropped(self), 6);
	EXPECT_EQ(read_number(IBS_MODEL "op/raised"), 13);

	ASSERT_EQ(attach(self->event.fd, LOAD(AT(raw_size)),
			 IF(BPF_JEQ, s->raw_size), KEEP, DROP), 0);
	EXPECT_TRUE(keeps_op(self, user_load(), IN_USER));
}

/* Keep @op if the word at @offset is @value, and again if it is not. */
static void expect_word(struct __test_metadata *_metadata, replay_fixture *self, struct ibs_op op,
			enum ibs_landing landing, __u32 offset, __u32 value)
{
	for (int equal = 0; equal < 2; equal++) {
		__u64 before = dropped(self);

		ASSERT_EQ(attach(self->event.fd, LOAD(offset), IF(BPF_JEQ, value),
				 BPF_STMT(BPF_RET | BPF_K, equal),
				 BPF_STMT(BPF_RET | BPF_K, !equal)), 0);
		EXPECT_EQ(keeps_op(self, op, landing), equal)
			TH_LOG("offset %#x, IbsOpData3 %#llx", offset, op.data3);
		EXPECT_EQ(dropped(self) - before, !equal);
	}
}

static void expect_each_word(struct __test_metadata *_metadata, replay_fixture *self,
			     struct ibs_op op, enum ibs_landing landing)
{
	__u32 raw[20] = {}, size;
	__u64 weight;

	ASSERT_EQ(remove_filter(self->event.fd), 0);
	ASSERT_TRUE(keeps_op(self, op, landing));
	size = self->sample.raw_size;
	weight = self->sample.weight;
	memcpy(raw, self->sample.raw, size);

	expect_word(_metadata, self, op, landing, AT(missing), 0);
	expect_word(_metadata, self, op, landing, AT(raw_size), size);
	expect_word(_metadata, self, op, landing, LOW(AT(weight)), weight);
	expect_word(_metadata, self, op, landing, HIGH(AT(weight)), weight >> 32);
	for (int i = 0; i < 20; i++) {
		/* The upper half of the control register is a count, which changes. */
		if (i != 2)
			expect_word(_metadata, self, op, landing, PERF_FILTER_RAW + 4 * i, raw[i]);
	}
}

/* The driver asks a filter that loads an op's data before it has made the sample. */
TEST_F(replay, a_filter_on_one_word_sees_that_of_the_sample)
{
	const __u64 fields = PERF_SAMPLE_RAW | PERF_SAMPLE_DATA_SRC;
	const struct perf_event_attr attrs[] = {
		ibs_op_attr(0, fields | PERF_SAMPLE_WEIGHT),
		user_op(fields | PERF_SAMPLE_WEIGHT_STRUCT),
	};
	struct ibs_op load = user_load(), store = user_load(), other = user_load();

	if (!have_filters())
		SKIP(return, NO_FILTERS);
	load.data = 77 << 16 | 5;
	store.data3 ^= OP_LOAD | OP_STORE;
	other.data3 ^= OP_LOAD;

	for (int i = 0; i < 4; i++) {
		enum ibs_landing landing = i / 2 ? IN_KERNEL : IN_USER;

		ASSERT_EQ(reopen(self, attrs[i % 2]), 0);
		expect_each_word(_metadata, self, load, landing);
		expect_each_word(_metadata, self, store, landing);
		expect_each_word(_metadata, self, other, landing);
	}
}

/* Its first tests run ahead of the sample too, and must not decide for the later ones. */
TEST_F(replay, a_filter_on_the_weight_and_then_the_ip)
{
	if (!have_filters())
		SKIP(return, NO_FILTERS);
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_IP | PERF_SAMPLE_WEIGHT)), 0);
	ASSERT_EQ(attach(self->event.fd, LOAD(LOW(AT(weight))), UNLESS(300), DROP,
			 LOAD(LOW(AT(ip))), IF(BPF_JEQ, (__u32)USER_TEXT), KEEP, DROP), 0);

	for (int i = 0; i < 4; i++) {
		struct ibs_op op = user_load();

		op.rip += i % 2;
		op.data3 += OP_LATENCY(i / 2);
		EXPECT_EQ(keeps_op(self, op, IN_USER), !i);
	}
	EXPECT_EQ(dropped(self), 3);
}

/* At the lowest rate, every interrupt that is accounted throttles the event. */
TEST_F(replay, drops_throttle)
{
	if (!have_filters())
		SKIP(return, NO_FILTERS);
	ASSERT_EQ(write_number(MAX_SAMPLE_RATE, 1), 0);
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_TIME)), 0);

	ASSERT_EQ(attach(self->event.fd, DROP), 0);
	ASSERT_FALSE(keeps_op(self, user_load(), IN_USER));
	ASSERT_EQ(attach(self->event.fd, LOAD(AT(time)), DROP), 0);
	ASSERT_FALSE(keeps_op(self, user_load(), IN_USER));
	EXPECT_EQ(self->event.throttles, 2);
	EXPECT_EQ(dropped(self), 2);
}

/* Also if the eBPF program is early, and the filter has to wait for the sample. */
TEST_F(replay, it_runs_before_an_ebpf_program)
{
	const volatile __u64 *runs;

	if (!have_filters())
		SKIP(return, NO_FILTERS);
	ASSERT_EQ(reopen(self, user_op(PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN)), 0);
	runs = count_ebpf_runs(self->event.fd, 1 /* BPF_F_PERF_EARLY */);
	ASSERT_NE(runs, NULL);

	for (int i = 0; i < 4; i++) {
		bool late = i / 2, keep = i % 2;

		ASSERT_EQ(attach(self->event.fd, LOAD(late ? AT(time) : AT(missing)),
				 BPF_STMT(BPF_RET | BPF_K, keep)), 0);
		EXPECT_EQ(keeps_op(self, user_load(), IN_USER), keep);
		EXPECT_EQ(*runs, (i + 1) / 2);
	}
}

#ifdef __x86_64__
#include "ibs_skid_helpers.h"

/* The sample's ip is that of the op, and its registers are those of the interrupt. */
TEST_F(replay, the_registers_of_the_sample)
{
	__u64 pc;

	if (!have_filters())
		SKIP(return, NO_FILTERS);
	ASSERT_EQ(reopen(self, with_state(user_op(0), PERF_SAMPLE_REGS_INTR)), 0);
	ASSERT_TRUE(keeps_op(self, user_load(), IN_USER));
	pc = self->sample.regs_intr[PERF_REG_X86_IP];
	ASSERT_NE(pc, self->sample.ip);

	ASSERT_EQ(keep_if_equal(self->event.fd, PERF_FILTER_REGS_INTR + 8 * PERF_REG_X86_IP, &pc,
				sizeof(pc)), 0);
	EXPECT_TRUE(keeps_op(self, user_load(), IN_USER));
}

#define REFUSED		0xbadULL
#define ALWAYS_DROPPED	(~0ULL)

struct spy {
	int player;
	struct perf_event_attr attr;
	bool privileged;
	const struct ibs_op *op;	/* or NULL, for an op whose interrupt lands in the kernel */
};

/* The 64 bits at @offset, each from whether a filter on that bit has dropped the op. */
static __u64 learn(const struct spy *spy, __u32 offset)
{
	struct perf_event_attr attr = spy->attr;
	__u64 value = 0;

	for (int bit = 0; bit < 64; bit++) {
		int fd, err;

		if (seteuid(spy->privileged ? 0 : NOBODY))
			abort();
		fd = open_attr(&attr, 0, -1, -1);
		err = attach(fd, LOAD(offset + bit / 32 * 4),
			     IF(BPF_JSET, 1U << bit % 32), DROP, KEEP);
		if (seteuid(0))
			abort();

		if (spy->op)
			play_op(spy->player, *spy->op, IN_USER);
		else
			play_skid(spy->player, "op op_rip", USER_TEXT, IN_KERNEL);
		value |= (__u64)(read_counts(fd).dropped == 1) << bit;
		close(fd);
		if (fd == -EACCES || err == -EACCES)
			return REFUSED;
	}
	return value;
}

/* Root's event learns each secret first, to prove that the method works. */
TEST_F(replay, a_filter_learns_no_secret_bit_by_bit)
{
	const __u64 fields = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW;
	const __u32 r12 = PERF_FILTER_REGS_INTR + 8 * PERF_REG_X86_R12;
	struct ibs_op op = user_load();
	struct spy root = { self->player, ibs_op_attr(SWFILT, fields), true, &op };
	struct spy user = { self->player, user_op(fields), false, &op };

	if (!have_filters())
		SKIP(return, NO_FILTERS);
	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	/* A physical address: in the raw record, and as a field. */
	EXPECT_EQ(learn(&root, RAW_AT(phys)), PHYS_ADDR);
	EXPECT_EQ(learn(&user, RAW_AT(lin)), USER_DATA);
	EXPECT_EQ(learn(&user, RAW_AT(phys)), 0);
	EXPECT_EQ(learn(&user, AT(phys_addr)), REFUSED);
	user.attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	EXPECT_EQ(learn(&user, AT(phys_addr)), REFUSED);

	/* A kernel address: one that the op has used. The driver drops that, if it would show. */
	op.lin = KERNEL_DATA;
	user.attr = user_op(fields);
	EXPECT_EQ(learn(&root, AT(addr)), KERNEL_DATA);
	EXPECT_EQ(learn(&user, AT(addr)), ALWAYS_DROPPED);
	user.attr = user_op(PERF_SAMPLE_IP);
	EXPECT_EQ(learn(&user, AT(addr)), REFUSED);
	EXPECT_EQ(learn(&user, RAW_AT(lin)), REFUSED);

	/* And one that an earlier op has left in a register. */
	op.data3 = 0;
	user.attr = user_op(fields);
	EXPECT_EQ(learn(&root, RAW_AT(lin)), KERNEL_DATA);
	EXPECT_EQ(learn(&user, RAW_AT(lin)), 0);

	/* A kernel register, after skid. */
	root.op = NULL;
	user.op = NULL;
	root.attr = with_state(root.attr, PERF_SAMPLE_REGS_INTR);
	user.attr = with_state(user.attr, PERF_SAMPLE_REGS_INTR);
	EXPECT_TRUE(is_kernel_address(learn(&root, r12)));
	EXPECT_EQ(learn(&user, r12), MARK);
}
#endif /* __x86_64__ */

TEST_HARNESS_MAIN
