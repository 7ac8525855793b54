// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_FORMAT_DROPPED in the driver of POWER's core PMU.
 *
 * QEMU's pseries counts cycles whether or not the event is a marked one, but never
 * says that a marked sample is valid. So the driver rejects every one of those.
 * QEMU 10 will do, but 7.2 raises no interrupt for the PMU.
 */
#define _GNU_SOURCE
#include "../kselftest_harness.h"
#include "event_helpers.h"

#define CYCLES		0x1001e
#define MARKED		0x00100
#define PERIOD		2000000
#define OVERFLOWS	20

FIXTURE(power) {
	struct event event;
};

FIXTURE_SETUP(power)
{
	if (system("grep -q 'pSeries (emulated by qemu)' /proc/cpuinfo") ||
	    !access("/proc/device-tree/hypervisor", F_OK))
		SKIP(return, "this needs QEMU's pseries, without KVM");
}

FIXTURE_TEARDOWN(power)
{
	event_close(&self->event);
}

/* Run until the event has overflowed often enough. Returns the samples that it has kept. */
static __u64 run(struct __test_metadata *_metadata, struct event *event, __u64 config,
		 __u64 sample_type, struct counts *counts)
{
	struct perf_event_attr attr = page_fault_attr(sample_type);
	__u64 kept = 0;

	attr.type = PERF_TYPE_RAW;
	attr.config = config;
	attr.sample_period = PERIOD;
	ASSERT_EQ(event_open(event, attr, -1, 8), 0);
	ASSERT_EQ(event_enable(event), 0);
	do {
		for (volatile int i = 0; i < 100000; i++)
			;
		kept += event_drain(event);
		*counts = read_counts(event->fd);
	} while (kept + counts->lost + counts->dropped < OVERFLOWS &&
		 counts->value < 100ULL * OVERFLOWS * PERIOD);
	ASSERT_EQ(event_disable(event), 0);

	kept += event_drain(event);
	*counts = read_counts(event->fd);
	/* A late interrupt stands for more than one period. */
	EXPECT_LE(kept + counts->lost + counts->dropped, counts->value / PERIOD);
	return kept;
}

TEST_F(power, valid_samples_are_kept)
{
	struct counts counts;

	EXPECT_GE(run(_metadata, &self->event, CYCLES, PERF_SAMPLE_IP, &counts), OVERFLOWS);
	EXPECT_EQ(counts.dropped + counts.lost, 0);
}

TEST_F(power, an_invalid_address_is_a_drop)
{
	struct counts counts;

	EXPECT_EQ(run(_metadata, &self->event, CYCLES | MARKED, PERF_SAMPLE_IP, &counts), 0);
	EXPECT_GE(counts.dropped, OVERFLOWS);
	EXPECT_EQ(counts.lost, 0);
}

TEST_F(power, a_reserved_instruction_type_is_only_lost)
{
	__u64 sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_DATA_SRC;
	struct counts counts;

	EXPECT_EQ(run(_metadata, &self->event, CYCLES | MARKED, sample_type, &counts), 0);
	EXPECT_GE(counts.lost, OVERFLOWS);
	EXPECT_EQ(counts.dropped, 0);
}

TEST_HARNESS_MAIN
