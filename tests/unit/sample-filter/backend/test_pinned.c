// SPDX-License-Identifier: GPL-2.0
/* Random expressions on random samples: the walker and the evaluator agree. */
#include "simulators/pinned-programs.h"
#include "kselftest_harness.h"

/* The equivalence test of the eBPF back end, with the walker instead of the generated code. */
static void walk(const struct filter_kernel *kernel, const struct filter_plan *plan,
		 const struct filter_program *program, const struct fake_sample *sample,
		 struct fake_run *run);

#define fake_kernel__run walk
#include "oracles/equivalence.c"

static long nr_walks, nr_not_walked;

static void walk(const struct filter_kernel *kernel, const struct filter_plan *plan,
		 const struct filter_program *program, const struct fake_sample *sample,
		 struct fake_run *run)
{
	static struct filter_pin_request request = { .op = FILTER_PIN_STORE };
	/* Another filter comes first, so that no index starts at 0. */
	struct filter_step step = {
		{ FILTER_SRC_CPU, 0, 8, 1 }, { &(struct filter_range) { 1, 1 }, 1 }, NULL,
		FILTER_DROP, FILTER_KEEP
	};
	const struct filter_plan *plans[] = { &(struct filter_plan) { &step, 1 }, plan };
	struct host_process owner = { .in_map = ONE_IN(2) };
	struct host_overflow overflow = {
		.owner = &owner, .cookie = FILTER_PIN_COOKIE(1), .e_machine = kernel->e_machine,
		.attr = {
			.sample_type = sample->file.event->sample_type,
			.sample_regs_intr = UINT64_MAX,
			.read_format = program->counters_fd ? 0 : PERF_FORMAT_DROPPED,
		},
		.prepared = filter_kernel__is_late(kernel, plan->sources) || ONE_IN(4),
		.pid_namespace = ONE_IN(2), .sample = sample,
	};
	bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	memset(run, 0, sizeof(*run));
	/* The host has one byte order. */
	if (kernel->big_endian != big_endian ||
	    filter_table__build(&request.table, plans, 2)) {
#undef fake_kernel__run
		fake_kernel__run(kernel, plan, program, sample, run);
		nr_not_walked++;
		return;
	}

	if (host_process__ask(&owner, &request)) {
		strcpy(run->sim.error, "the gatekeeper refuses the table");
		return;
	}
	run->kept = host_overflow__kept(&overflow);
	run->dropped = host_process__counts(&owner, 1).dropped;
	host_process__exit(&owner);
	nr_walks++;
}

FIXTURE(pinned) {};
FIXTURE_SETUP(pinned) {}
FIXTURE_TEARDOWN(pinned) {}

/* It takes seconds, but the default limit is too near on a busy machine. */
TEST_F_TIMEOUT(pinned, walker_agrees_with_the_evaluator, 280)
{
	struct equivalence_tally tally = {};

	for (int seed = 1; seed <= 1000; seed++) {
		const char *problem;
		char *text;
		size_t len;
		FILE *out = open_memstream(&text, &len);

		srandom(seed);
		equivalence__random_text(out, 1 + random() % (seed % 8 ? 4 : 40));
		fclose(out);
		problem = equivalence__try(text, 12, &tally);
		ASSERT_EQ(NULL, problem)
			TH_LOG("seed %d: %s: %s", seed, problem, text);
		free(text);
	}

	EXPECT_GT(nr_walks, 2 * nr_not_walked);
	EXPECT_GT(tally.kept, 2000);
	EXPECT_GT(tally.dropped, 2000);
	EXPECT_GT(tally.passed_on, 0);
	EXPECT_GT(tally.dropped_by_name, 50);
}

TEST_HARNESS_MAIN
