// SPDX-License-Identifier: GPL-2.0
/* The events whose samples a program in the kernel must not be trusted with. */
#include <elf.h>

#include "kselftest_harness.h"
#include "sample-filter/pmu/blind-spots.h"
#include "sample-filter/pmu/ibs.h"

#define FIND(pmu, machine, ...) \
	filter_blind_spot__find(&(struct perf_event_attr) { __VA_ARGS__ }, pmu, machine)

TEST(a_precise_event_with_a_fixed_period_may_come_in_batches)
{
	EXPECT_EQ(FILTER_MISSES_BATCHES, FIND(NULL, EM_X86_64, .precise_ip = 2));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_X86_64, .precise_ip = 2, .freq = 1));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_X86_64, .precise_ip = 0));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(&filter_ibs_op, EM_X86_64, .precise_ip = 2));
}

TEST(so_does_every_branch_on_x86)
{
	const int branches = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;

	EXPECT_EQ(FILTER_MISSES_BATCHES,
		  FIND(NULL, EM_X86_64, .config = branches, .sample_period = 1));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_X86_64, .config = branches, .sample_period = 2));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_AARCH64, .config = branches, .sample_period = 1));
}

TEST(the_hardware_of_s390_delivers_other_tasks_samples)
{
	EXPECT_EQ(FILTER_SEES_WRONG_TASK, FIND(NULL, EM_S390, .type = PERF_TYPE_HARDWARE));
	EXPECT_EQ(FILTER_SEES_WRONG_TASK,
		  FIND(NULL, EM_S390, .type = PERF_TYPE_RAW, .config = 0xb0000));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_S390, .type = PERF_TYPE_SOFTWARE));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_S390, .type = PERF_TYPE_TRACEPOINT));
	EXPECT_EQ(FILTER_SEES_ALL, FIND(NULL, EM_AARCH64, .type = PERF_TYPE_RAW));
}

TEST(no_program_runs_on_the_output_of_another)
{
	EXPECT_EQ(FILTER_SEES_NOTHING, FIND(NULL, EM_X86_64, .type = PERF_TYPE_SOFTWARE,
					    .config = PERF_COUNT_SW_BPF_OUTPUT));
}

TEST_HARNESS_MAIN
