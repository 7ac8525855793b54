// SPDX-License-Identifier: GPL-2.0
/*
 * What PERF_EVENT_IOC_SET_SAMPLE_FILTER refuses. Each refusal stands beside the
 * nearest thing that is accepted.
 */
#define _GNU_SOURCE
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "filter_helpers.h"

#define REG		2
#define ALL_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_IDENTIFIER | \
			 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR | \
			 PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | \
			 PERF_SAMPLE_CODE_PAGE_SIZE)

static int open_sampling(__u64 sample_type)
{
	struct perf_event_attr attr = user_fault_attr(sample_type);

	attr.sample_regs_intr = 1 << REG;
	attr.sample_regs_user = 1 << (REG + 1);
	return open_attr(&attr, 0, -1, -1);
}

static int loads(int fd, __u32 offset)
{
	return attach(fd, LOAD(offset), KEEP);
}

FIXTURE(refusal) {
	int fd;
};

FIXTURE_SETUP(refusal)
{
	if (!have_filters())
		SKIP(return, NO_FILTERS);
	self->fd = open_sampling(ALL_FIELDS);
	ASSERT_GE(self->fd, 0);
}

FIXTURE_TEARDOWN(refusal)
{
	close(self->fd);
}

/* An event that samples any of @bits alone may load from @offset; one with all others may not. */
static void check_needs(struct __test_metadata *_metadata, __u32 offset, __u64 bits)
{
	int fd = open_sampling(ALL_FIELDS & ~bits);

	EXPECT_EQ(loads(fd, offset), -EACCES)
		TH_LOG("offset %#x", offset);
	close(fd);

	for (; bits; bits &= bits - 1) {
		fd = open_sampling(bits & -bits);
		EXPECT_EQ(loads(fd, offset), 0)
			TH_LOG("offset %#x with %#llx", offset, bits & -bits);
		close(fd);
	}
}

TEST_F(refusal, a_field_that_is_not_sampled)
{
	static const struct {
		__u32 start;
		__u64 bits;
	} fields[] = {
		{ AT(ip), PERF_SAMPLE_IP },
		{ AT(addr), PERF_SAMPLE_ADDR },
		{ AT(pid), PERF_SAMPLE_TID },
		{ AT(cpu), PERF_SAMPLE_CPU },
		{ AT(raw_size), PERF_SAMPLE_RAW },
		{ AT(period), PERF_SAMPLE_PERIOD },
		{ AT(weight), PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT },
		{ AT(data_src), PERF_SAMPLE_DATA_SRC },
		{ AT(transaction), PERF_SAMPLE_TRANSACTION },
		{ AT(cgroup), PERF_SAMPLE_CGROUP },
		{ AT(id), PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER },
		{ AT(stream_id), PERF_SAMPLE_STREAM_ID },
		{ AT(time), PERF_SAMPLE_TIME },
		{ AT(phys_addr), PERF_SAMPLE_PHYS_ADDR },
		{ AT(data_page_size), PERF_SAMPLE_DATA_PAGE_SIZE },
		{ AT(code_page_size), PERF_SAMPLE_CODE_PAGE_SIZE },
		{ sizeof(struct perf_filter_data) },
	};

	for (int i = 0; fields[i].bits; i++) {
		for (__u32 offset = fields[i].start; offset < fields[i + 1].start; offset += 4)
			check_needs(_metadata, offset, fields[i].bits);
	}
}

TEST_F(refusal, an_array_that_is_not_sampled)
{
	check_needs(_metadata, PERF_FILTER_REGS_INTR + 8 * REG, PERF_SAMPLE_REGS_INTR);
	check_needs(_metadata, PERF_FILTER_REGS_USER + 8 * (REG + 1), PERF_SAMPLE_REGS_USER);
	check_needs(_metadata, PERF_FILTER_CGROUPS, PERF_SAMPLE_CGROUP);
	check_needs(_metadata, PERF_FILTER_RAW, PERF_SAMPLE_RAW);
}

TEST_F(refusal, a_register_that_is_not_sampled)
{
	EXPECT_EQ(loads(self->fd, PERF_FILTER_REGS_INTR + 8 * (REG + 1)), -EACCES);
	EXPECT_EQ(loads(self->fd, PERF_FILTER_REGS_USER + 8 * REG), -EACCES);
	EXPECT_EQ(loads(self->fd, PERF_FILTER_REGS_INTR + 8 * (REG + 64)), -EACCES);
}

TEST_F(refusal, a_load_that_is_never_reached)
{
	int fd = open_sampling(0);

	EXPECT_EQ(attach(fd, KEEP, LOAD(AT(ip)), KEEP), -EACCES);
	EXPECT_EQ(attach(fd, LOAD(AT(missing)), LOAD(AT(misc)), KEEP), 0);
}

TEST_F(refusal, an_offset_outside_the_data)
{
	static const __u32 bad[] = {
		AT(ip) + 1, AT(ip) + 2, PERF_FILTER_RAW + 2, sizeof(struct perf_filter_data),
		PERF_FILTER_REGS_INTR - 4, PERF_FILTER_RAW + PERF_FILTER_ARRAY_SIZE,
		SKF_AD_OFF + SKF_AD_CPU, SKF_NET_OFF, -4,
	};

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(loads(self->fd, bad[i]), -EINVAL)
			TH_LOG("offset %#x", bad[i]);
	}
	EXPECT_EQ(loads(self->fd, PERF_FILTER_RAW + PERF_FILTER_ARRAY_SIZE - 4), 0);
}

TEST_F(refusal, a_load_from_a_packet)
{
	static const __u16 bad[] = {
		BPF_LD | BPF_H | BPF_ABS, BPF_LD | BPF_B | BPF_ABS, BPF_LD | BPF_W | BPF_IND,
		BPF_LD | BPF_H | BPF_IND, BPF_LD | BPF_B | BPF_IND, BPF_LDX | BPF_B | BPF_MSH,
		BPF_LDX | BPF_W | BPF_ABS,
	};

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(attach(self->fd, BPF_STMT(bad[i], 0), KEEP), -EINVAL)
			TH_LOG("opcode %#x", bad[i]);
	}
}

TEST_F(refusal, what_no_classic_program_may_do)
{
	EXPECT_EQ(attach(self->fd, LOAD(AT(ip))), -EINVAL);
	EXPECT_EQ(attach(self->fd, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1), KEEP), -EINVAL);
	EXPECT_EQ(attach(self->fd, BPF_STMT(BPF_JMP | BPF_JA, -1), KEEP), -EINVAL);
	EXPECT_EQ(attach(self->fd, BPF_STMT(BPF_ALU | BPF_DIV | BPF_K, 0), KEEP), -EINVAL);
	EXPECT_EQ(attach(self->fd, BPF_STMT(BPF_LD | BPF_MEM, 0), KEEP), -EINVAL);
	EXPECT_EQ(attach(self->fd, BPF_STMT(BPF_ST, 0), BPF_STMT(BPF_LDX | BPF_MEM, 0), KEEP), 0);
}

TEST_F(refusal, too_many_instructions)
{
	static struct sock_filter insns[BPF_MAXINSNS + 1];

	for (int i = 0; i < ARRAY_SIZE(insns); i++)
		insns[i] = (struct sock_filter)KEEP;
	EXPECT_EQ(attach_insns(self->fd, insns, BPF_MAXINSNS + 1), -E2BIG);
	EXPECT_EQ(attach_insns(self->fd, insns, 0x10001), -E2BIG);
	EXPECT_EQ(attach_insns(self->fd, insns, BPF_MAXINSNS), 0);
}

TEST_F(refusal, too_many_elements)
{
	struct sock_filter insns[2 * PERF_FILTER_MAX_ELEMENTS + 2];
	int nr = ARRAY_SIZE(insns);

	for (int i = 0; i < nr - 1; i++)
		insns[i] = (struct sock_filter)LOAD(PERF_FILTER_RAW + 4 * i);
	insns[nr - 1] = (struct sock_filter)KEEP;
	EXPECT_EQ(attach_insns(self->fd, insns, nr), -E2BIG);

	insns[nr - 2] = insns[0];
	EXPECT_EQ(attach_insns(self->fd, insns, nr), 0);
}

TEST_F(refusal, a_bad_request)
{
	static const struct sock_filter keep = KEEP;
	const __u64 insns = (unsigned long)&keep;
	const struct perf_sample_filter_attr bad[] = {
		{ insns, 1, .flags = 2 },
		{ insns, 1, .__reserved = 1 },
		{ insns, 1, .event_fd = self->fd },
		{ insns, 0 },
		{ insns, 0, PERF_SAMPLE_FILTER_SHARE, self->fd },
		{ 0, 1, PERF_SAMPLE_FILTER_SHARE, self->fd },
	};

	ASSERT_EQ(attach_insns(self->fd, &keep, 1), 0);
	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(set_filter(self->fd, bad[i]), -EINVAL)
			TH_LOG("request %d", i);
	}
	EXPECT_EQ(attach_insns(self->fd, NULL, 1), -EFAULT);
	EXPECT_EQ(ioctl(self->fd, PERF_EVENT_IOC_SET_SAMPLE_FILTER, NULL), -1);
	EXPECT_EQ(errno, EFAULT);
}

TEST_F(refusal, sharing)
{
	int other = open_sampling(PERF_SAMPLE_IP);

	EXPECT_EQ(share_filter(other, STDOUT_FILENO), -EBADF);
	EXPECT_EQ(share_filter(other, self->fd), -ENOENT);

	ASSERT_EQ(loads(self->fd, AT(phys_addr)), 0);
	EXPECT_EQ(share_filter(other, self->fd), -EACCES);
	ASSERT_EQ(loads(self->fd, AT(ip)), 0);
	EXPECT_EQ(share_filter(other, self->fd), 0);
}

/* The filter would give ids as that other namespace has them. */
TEST_F(refusal, sharing_between_user_namespaces)
{
	ASSERT_EQ(attach(self->fd, KEEP), 0);
	ASSERT_EQ(unshare(CLONE_NEWUSER), 0);
	EXPECT_EQ(share_filter(open_sampling(PERF_SAMPLE_TID), self->fd), -EACCES);
}

TEST_F(refusal, an_event_that_only_counts)
{
	struct perf_event_attr attr = user_fault_attr(0);

	attr.sample_period = 0;
	EXPECT_EQ(attach(open_attr(&attr, 0, -1, -1), KEEP), -EOPNOTSUPP);
}

TEST_F(refusal, the_output_of_a_bpf_program)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_RAW);

	attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	EXPECT_EQ(attach(open_attr(&attr, 0, -1, -1), KEEP), -EOPNOTSUPP);
}

TEST_F(refusal, a_tracepoint)
{
	struct perf_event_attr attr = page_fault_attr(PERF_SAMPLE_TID);

	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = read_number("/sys/kernel/tracing/events/sched/sched_wakeup/id");
	if ((long long)attr.config < 0)
		SKIP(return, "tracefs is not mounted");
	EXPECT_EQ(attach(open_attr(&attr, 0, -1, -1), KEEP), -EOPNOTSUPP);
}

TEST_F(refusal, the_old_filter_stays)
{
	int fd = open_sampling(0);

	ASSERT_EQ(attach(fd, DROP), 0);
	ASSERT_EQ(loads(fd, AT(ip)), -EACCES);
	ASSERT_EQ(loads(fd, 1), -EINVAL);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), 0);
	fault_in_user(10);
	EXPECT_GE(read_counts(fd).dropped, 10);
}

TEST_HARNESS_MAIN
