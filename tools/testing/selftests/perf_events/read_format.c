// SPDX-License-Identifier: GPL-2.0
/*
 * The size and layout of what read() and PERF_SAMPLE_READ give, for every
 * read_format and up to the largest group.
 */
#define _GNU_SOURCE
#include "../kselftest_harness.h"
#include "fault_helpers.h"

#define ALL_FORMATS	(2 * PERF_FORMAT_DROPPED - 1)
#define MAX_READ_SIZE	(16 * 1024)
#define DROPS		3

static struct event leader;
static __u64 values[MAX_READ_SIZE / 8 + 1];
static int fds[MAX_READ_SIZE / 8];

/* The leader samples and drops; the others only count. */
static int open_leader(__u64 format)
{
	struct perf_event_attr attr = user_fault_attr(PERF_SAMPLE_READ);
	int err;

	attr.read_format = format;
	err = event_open(&leader, attr, -1, 64);
	fds[0] = leader.fd;
	return err;
}

static int open_member(void)
{
	struct perf_event_attr attr = user_fault_attr(0);

	attr.sample_period = 0;
	attr.disabled = 0;
	return open_attr(&attr, 0, -1, leader.fd);
}

static void check_layout(struct __test_metadata *_metadata, const __u64 *at, int members)
{
	__u64 format = leader.attr.read_format;

	if (format & PERF_FORMAT_GROUP) {
		ASSERT_EQ(*at++, members);
	} else {
		ASSERT_GE(*at++, 1);
		members = 1;
	}

	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		ASSERT_GT(*at++, DROPS);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		ASSERT_GT(*at++, DROPS);

	for (int i = 0; i < members; i++) {
		if (format & PERF_FORMAT_GROUP)
			at++;
		if (format & PERF_FORMAT_ID)
			ASSERT_EQ(*at++, event_id(fds[i]));
		if (format & PERF_FORMAT_LOST)
			ASSERT_EQ(*at++, 0);
		if (format & PERF_FORMAT_DROPPED)
			ASSERT_EQ(*at++, i ? 0 : DROPS);
	}
}

static void check_group(struct __test_metadata *_metadata, int members)
{
	size_t length = read_length(leader.attr.read_format, members);
	struct sample sample, last = {};

	/* Fault in the helpers' own code while the event is still disabled. */
	fault_in_kernel(1);
	fault_in_user(1);
	event_disable(&leader);

	ASSERT_EQ(event_enable(&leader), 0);
	fault_in_kernel(DROPS);
	fault_in_user(1);
	ASSERT_EQ(event_disable(&leader), 0);

	memset(values, 0xff, sizeof(values));
	ASSERT_EQ(read(leader.fd, values, length * 8 - 1), -1);
	ASSERT_EQ(errno, ENOSPC);
	ASSERT_EQ(values[0], ~0ULL);

	ASSERT_EQ(read(leader.fd, values, sizeof(values)), length * 8);
	ASSERT_EQ(values[length], ~0ULL);
	check_layout(_metadata, values, members);

	while (event_next(&leader, &sample))
		last = sample;
	ASSERT_TRUE(last.well_formed);
	check_layout(_metadata, last.read, members);
}

TEST(every_format)
{
	for (__u64 format = 0; format <= ALL_FORMATS; format++) {
		ASSERT_EQ(open_leader(format), 0);
		fds[1] = open_member();
		fds[2] = open_member();
		check_group(_metadata, 3);
		close(fds[1]);
		close(fds[2]);
		event_close(&leader);
	}
}

TEST(unknown_format)
{
	EXPECT_EQ(open_leader(ALL_FORMATS + 1), -EINVAL);
}

TEST(largest_group)
{
	int members = 1;

	ASSERT_EQ(open_leader(ALL_FORMATS), 0);
	while (read_length(ALL_FORMATS, members + 1) * 8 <= MAX_READ_SIZE) {
		fds[members] = open_member();
		ASSERT_GE(fds[members++], 0);
	}

	EXPECT_EQ(members, 511);
	EXPECT_EQ(open_member(), -E2BIG);
	check_group(_metadata, members);
}

TEST_HARNESS_MAIN
