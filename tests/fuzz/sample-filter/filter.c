// SPDX-License-Identifier: GPL-2.0
/*
 * Any text is refused in words or understood. What is understood prints as text
 * that is understood the same, and compiles to code that agrees with the
 * evaluator. A sample of it also goes through build/perf to the kernel's verifier.
 */
#include <elf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sample-filter/lang/near-misses.h"
#include "sample-filter/pmu/pmus.h"
#include "oracles/equivalence.h"
#include "simulators/probed-call.h"
#include "support/libfuzzer.h"

#define PERF		"build/perf"
#define RECORD		PERF " record -v --no-bpf-event -B -o /dev/null -e cpu-clock:u"
#define VERIFY_ONE_IN	400

static bool can_verify;
static long nr_verified;

static void finding(const char *what, const char *text)
{
	fprintf(stderr, "%s: %s\n", what, text);
	abort();
}

static void warn(struct filter *filter)
{
	static const struct filter_event event = { .name = "b/main/P" };
	static const struct filter_setting setting = { &event, 1 };
	static FILE *out;

	out = out ?: fopen("/dev/null", "w");
	filter__warn_of_names(filter, out);
	filter__warn_of_events(filter, &setting, out);
	filter__warn_of_times(filter, 1000, out);
	filter__warn_of_child(filter, "/a/b", out);
}

/* The record's made-up pointers have nothing to do with a path of the fuzzer's. */
static bool has_steps(const struct filter *filter)
{
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (test->path->nr_steps || !strncmp(test->path->variable, "p", 1))
			return true;
	}
	return false;
}

/* On a probe whose arguments have whatever names the filter asks for first. */
static void try_on_arguments(struct filter *filter)
{
	static struct probed_call call;
	struct filter_setting setting = { &call.event, 1, EM_X86_64, true };
	struct filter_constraints constraints = { .e_machine = EM_X86_64 };
	const struct filter_node *root = &filter->root;
	const struct filter_test *test;
	struct filter_plan plan = {};
	struct filter_error err;
	int nr = 0;

	filter__for_each_test(filter, test) {
		if (!test->path)
			return;
	}
	probed_call__init(&call, EM_X86_64, filter->text_len);
	filter__for_each_test(filter, test) {
		int index = (nr++ + filter->text_len) % CALL_ARGS;

		if (nr <= CALL_ARGS && !call.values[index].missing)
			call.args[index].name = test->path->field;
	}
	constraints.event = call.event;

	if (!filter__check(filter, &setting, &err) &&
	    !filter_plan__lower(&plan, &root, 1, &constraints, &FILTER_NO_LIMITS, &err) &&
	    filter_node__eval(root, &call.sample) && !probed_call__run(&call, &plan) &&
	    !*call.m.sim.error && !has_steps(filter))
		finding("the program drops what the evaluator keeps", filter->tests->span.text);
	filter_plan__release(&plan);
}

/* Returns the text of the tree, or NULL with @err set. */
static char *understand(const char *text, struct filter_error *err)
{
	struct filter filter = { .bare_args = true };
	char *said;
	size_t len;
	FILE *out = open_memstream(&said, &len);
	int ret = filter__parse(&filter, text, filter_all_fields, err);

	if (ret) {
		filter_error__print(err, out);
	} else {
		filter_node__print(&filter.root, out);
		warn(&filter);
		try_on_arguments(&filter);
	}
	fclose(out);
	filter__release(&filter);

	if (ret && !err->message[0])
		finding("refused without a word", text);
	if (ret)
		free(said);
	return ret ? NULL : said;
}

/* perf may refuse a name or a field that this machine lacks, but the kernel nothing. */
static void verify(const char *text)
{
	char *line = NULL;
	size_t room;
	FILE *perf;
	int status;

	setenv("FILTER", text, 1);
	perf = popen("exec " RECORD " --filter \"$FILTER\" true 2>&1", "r");
	while (perf && !feof(perf)) {
		/* libFuzzer's timer interrupts reads. */
		clearerr(perf);
		if (getline(&line, &room, perf) < 0)
			continue;
		if (strstr(line, "Note: --filter: ") == line)
			finding(line, text);
		nr_verified += strstr(line, "perf_filter: ") == line;
	}
	status = perf ? pclose(perf) : 0;
	if (WIFSIGNALED(status))
		finding("perf was killed", text);
	free(line);
}

static void report(void)
{
	fprintf(stderr, "The kernel's verifier accepted %ld programs%s\n", nr_verified,
		can_verify ? "" : ": that takes root, and 'make perf' first");
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	can_verify = !geteuid() && !access(PERF, X_OK);
	return atexit(report);
}

/* Mutation alone seldom finds its way to long valid expressions. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	char *text;
	FILE *out;

	if (seed % 16)
		return LLVMFuzzerMutate(data, size, max_size);

	srandom(seed);
	out = open_memstream(&text, &size);
	equivalence__random_text(out, 1 + random() % 12);
	fclose(out);
	size = size < max_size ? size : max_size;
	memcpy(data, text, size);
	free(text);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *again = NULL;
	struct equivalence_tally tally = {};
	struct filter_error err;
	unsigned int hash = 0;
	char *printed;

	/* Half are taken for the text of a file. */
	if (size % 2)
		filter_text__remove_comments(text);
	printed = understand(text, &err);
	if (printed) {
		const char *problem;

		/* Brackets and spaces are added, which may pass a limit. */
		again = understand(printed, &err);
		if (again ? strcmp(printed, again) : !strstr(err.message, "the limit"))
			finding("not understood the same when printed", printed);

		for (size_t i = 0; i < size; i++)
			hash = hash * 31 + data[i];
		srandom(hash);
		problem = equivalence__try(text, 4, &tally) ?:
			  equivalence__try_classic(text, 4, &(struct equivalence_tally) {});
		if (problem)
			finding(problem, text);
		if (can_verify && !tally.refused && random() % VERIFY_ONE_IN == 0)
			verify(text);
	}

	free(again);
	free(printed);
	free(text);
	return 0;
}
