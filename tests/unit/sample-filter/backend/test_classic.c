// SPDX-License-Identifier: GPL-2.0
/* Classic BPF and the evaluator agree, and a program past the kernel's limits is refused. */
#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <linux/perf_sample_filter.h>

#include "kselftest_harness.h"
#include "oracles/equivalence.h"
#include "simulators/classic-kernel.h"

/* They take seconds, but far longer on a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

static struct classic_program program = { .e_machine = EM_X86_64 };

static int generate(struct filter_step *steps, int nr)
{
	struct filter_plan plan = { steps, nr };

	for (int i = 0; i < nr; i++)
		plan.sources |= FILTER_SRC_BIT(steps[i].operand.source);
	return classic_program__generate(&program, &plan);
}

/* 1 if it is kept, 0 if not, and -1 for a fault in the program. */
static int verdict(const struct fake_sample *sample)
{
	static struct fake_run run;

	classic_kernel__run(&program, sample, &run);
	return run.sim.error[0] ? -1 : run.kept;
}

static struct filter_step equals(enum filter_source source, uint32_t offset,
				 struct filter_range *value)
{
	return (struct filter_step) {
		{ source, offset, 8, UINT64_MAX }, { value, 1 }, NULL, FILTER_KEEP, FILTER_DROP
	};
}

TEST(agrees_with_the_evaluator)
{
	struct equivalence_tally tally = {};

	for (int seed = 1; seed <= 2500; seed++) {
		const char *problem;
		char *text;
		size_t len;
		FILE *out = open_memstream(&text, &len);

		srandom(seed);
		equivalence__random_text(out, 1 + random() % (seed % 40 ? seed % 5 ? 4 : 24 : 200));
		fclose(out);
		problem = equivalence__try_classic(text, 30, &tally);
		ASSERT_EQ(NULL, problem)
			TH_LOG("seed %d: %s: %s", seed, problem, text);
		free(text);
	}

	EXPECT_LT(tally.refused, 300);
	EXPECT_GT(tally.kept, 10000);
	EXPECT_GT(tally.dropped, 10000);
	EXPECT_GT(tally.dropped_by_name, 400);
	EXPECT_GT(tally.passed_on, 0);
}

/* Ranges that start and end on either side of the halves' border, and jumps that are too far. */
TEST(many_ranges)
{
	static struct filter_range ranges[5000];
	struct filter_step step = equals(FILTER_SRC_ADDR, 0, ranges);
	struct fake_sample sample = {};
	uint64_t at = 0;

	for (int i = 0; i < 5000; i++) {
		at += 2 + (random() % 3 ? random() % 3 : (~at & UINT32_MAX) + (i % 2ULL << 32));
		ranges[i].low = at - !(random() % 3 || i % 2 || (uint32_t)at > 1);
		at += random() % 3 ? random() % 2 : (~at & UINT32_MAX) + random() % 3;
		ranges[i].high = at++;
	}

	step.ranges.nr = 600;
	ASSERT_EQ(0, generate(&step, 1));
	EXPECT_GT(BPF_MAXINSNS - program.code.start, 1000);
	for (int i = 0; i < 600 * 6; i++) {
		uint64_t addr = (i % 2 ? ranges[i / 6].high : ranges[i / 6].low) + i % 3 - 1;

		sample.file.words[FILTER_SRC_ADDR] = addr;
		ASSERT_EQ(filter_ranges__has(&step.ranges, addr), verdict(&sample))
			TH_LOG("%#llx", (unsigned long long)addr);
	}

	step.ranges.nr = 5000;
	EXPECT_EQ(-E2BIG, generate(&step, 1));
}

static void random_text(char *text, const char *letters, int longest)
{
	int len = random() % (longest + 1);

	for (text[len] = '\0'; len--;)
		text[len] = letters[random() % strlen(letters)];
}

TEST(globs_agree_with_fnmatch)
{
	struct filter_step step = equals(FILTER_SRC_COMM, 0, NULL);
	struct fake_sample sample = { .file.words[FILTER_SRC_TASK] = 1 };
	int kept = 0;

	for (int i = 0; i < 1000; i++) {
		char glob[12] = "?";

		random_text(glob + i % 2, "ab\xe9?**", 8);
		step.glob = *glob ? glob : "*";
		program.big_endian = i % 3 == 0;
		ASSERT_EQ(0, generate(&step, 1));

		for (int j = 0; j < 30; j++) {
			memset(sample.comm, 0, sizeof(sample.comm));
			random_text(sample.comm, "aab\xe9", j % 2 ? 4 : FILTER_COMM_SIZE - 1);
			ASSERT_EQ(!fnmatch(step.glob, sample.comm, 0), verdict(&sample))
				TH_LOG("'%s' on '%s'", step.glob, sample.comm);
			kept += verdict(&sample);
		}
	}
	EXPECT_GT(kept, 3000);
}

TEST(five_globs_on_a_files_name_fit)
{
	struct filter_step steps[5];

	for (int i = 0; i < 5; i++) {
		steps[i] = equals(FILTER_SRC_CODE_NAME, 0, NULL);
		steps[i].glob = i < 4 ? "*libcrypto*" : "*long-name*";
		steps[i].if_false = i < 4 ? i + 1 : FILTER_DROP;
	}
	ASSERT_EQ(0, generate(steps, 5));
	EXPECT_EQ(1, verdict(&(struct fake_sample) { .file.words[0] = fake_mappings[3].start }));
	EXPECT_EQ(0, verdict(&(struct fake_sample) { .file.words[0] = fake_mappings[1].start }));
}

TEST(a_sample_without_registers_still_meets_the_other_steps)
{
	struct filter_range one = { 1, 1 };
	struct filter_step steps[] = {
		equals(FILTER_SRC_REGS, 152, &one), equals(FILTER_SRC_CRED, 0, &one),
	};
	struct fake_sample sample = { .file.words[FILTER_SRC_CRED] = 1 };

	steps[0].if_true = 1;
	ASSERT_EQ(0, generate(steps, 2));
	EXPECT_EQ(0, verdict(&sample));
	sample.skidded = true;
	EXPECT_EQ(1, verdict(&sample));
	sample.file.words[FILTER_SRC_CRED] = 2;
	EXPECT_EQ(0, verdict(&sample));
}

TEST(a_file_is_known_by_its_split_stamp)
{
	struct fake_inode inode = fake_inode(&fake_mappings[1], FAKE_AS_INDEXED);
	uint64_t stamp = filter_file_split_stamp(filter_file_id(inode.number, inode.size),
						 inode.ctime_sec, 0);
	struct filter_range range = { stamp, stamp };
	struct filter_step step = equals(FILTER_SRC_CODE_STAMP, 0, &range);
	struct fake_sample sample = { .file.words[FILTER_SRC_IP] = fake_mappings[1].start };

	ASSERT_EQ(0, generate(&step, 1));
	EXPECT_EQ(1, verdict(&sample));
	sample.twist = FAKE_REWRITTEN;
	EXPECT_EQ(0, verdict(&sample));
}

TEST(an_offset_in_the_executable_borrows_from_the_high_half)
{
	struct filter_range offset = { UINT32_MAX, UINT32_MAX };
	struct filter_step step = equals(FILTER_SRC_EXE_ADDR, 0, &offset);
	struct fake_sample sample = {};

	ASSERT_EQ(0, generate(&step, 1));
	sample.file.words[FILTER_SRC_ADDR] = fake_mappings[0].start + UINT32_MAX;
	EXPECT_EQ(1, verdict(&sample));
	sample.file.words[FILTER_SRC_ADDR] = fake_mappings[0].start - 1;
	EXPECT_EQ(0, verdict(&sample));
}

TEST(both_modes_of_a_guest_are_one)
{
	struct filter_range guest = { FILTER_MODE_GUEST, FILTER_MODE_GUEST };
	struct filter_step step = equals(FILTER_SRC_MODE, 0, &guest);

	ASSERT_EQ(0, generate(&step, 1));
	for (int mode = 0; mode <= PERF_RECORD_MISC_GUEST_USER; mode++)
		EXPECT_EQ(mode >= PERF_RECORD_MISC_GUEST_KERNEL,
			  verdict(&(struct fake_sample) { .file.words[FILTER_SRC_MODE] = mode }));
}

TEST(a_fixed_period_is_not_loaded)
{
	struct filter_step step = equals(FILTER_SRC_PERIOD, 0, &(struct filter_range) { 7, 7 });

	program.fixed_period = 7;
	ASSERT_EQ(0, generate(&step, 1));
	EXPECT_EQ(1, verdict(&(struct fake_sample) {}));
}

TEST(the_limit_on_elements)
{
	struct filter_step steps[PERF_FILTER_MAX_ELEMENTS + 1];
	struct filter_range one = { 1, 1 };

	for (int i = 0; i <= PERF_FILTER_MAX_ELEMENTS; i++) {
		steps[i] = equals(FILTER_SRC_RAW, 8 * i, &one);
		steps[i].if_false = i + 1;
	}
	steps[PERF_FILTER_MAX_ELEMENTS].if_false = FILTER_DROP;
	EXPECT_EQ(-E2BIG, generate(steps, PERF_FILTER_MAX_ELEMENTS + 1));

	steps[PERF_FILTER_MAX_ELEMENTS].operand.offset = 0;
	EXPECT_EQ(0, generate(steps, PERF_FILTER_MAX_ELEMENTS + 1));
}

TEST_HARNESS_MAIN
