// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/perf_event.h>

#include "bpf-gen/regs.h"
#include "sample-filter/lang/bits.h"
#include "sample-filter/pmu/ibs.h"
#include "sample-filter/pmu/pmus.h"
#include "sample-filter/pmu/push-down.h"
#include "simulators/classic-kernel.h"
#include "equivalence.h"

#define PICK(array)	((array)[random() % FILTER_ARRAY_SIZE(array)])
#define ONE_IN(n)	(random() % (n) == 0)

static const char * const comms[] = {
	"a", "ab", "abab", "swapper", "swapper/1", "abcdefg", "abcdefgh", "abcdefghijklmno",
};

static uint64_t random_number(void)
{
	static const uint64_t edges[] = {
		0, 0, 0, 64, 1ULL << 16, 1ULL << 31, 1ULL << 32, 1ULL << 63,
	};

	if (ONE_IN(4))
		return ((uint64_t)random() << 33 ^ random() << 8 ^ random()) >> random() % 64;
	return PICK(edges) + random() % 12 - 2;
}

static const char *unit_of(const struct filter_field *field)
{
	return field->type == FILTER_TYPE_ELAPSED ? "ns" : "";
}

static void random_value(FILE *out, const struct filter_field *field, bool glob)
{
	static const char * const globs[] = {
		"*", "a*", "*b", "?b*", "*a*b*", "lib*.so", "*.so.?", "abcdefgh*", "/lib/*", "[k*",
	};
	static const char * const names[] = {
		"/", "/a", "/a/b", "ab", "b", "main", "table", "buffer", "abba", "app", "libab.so",
		"/bin/app", "libab.so:ab", "libab-a-long-name.so.1", "[kernel.kallsyms]",
	};
	static const char * const lines[] = { ":1", ":1", ":2", ":1..9", ":1:5" };
	int nr = 0;

	while (field->constants && field->constants[nr].name)
		nr++;

	if (filter_type__is_source_code(field->type))
		fprintf(out, "'%s%s'", glob ? PICK(globs) : names[1 + random() % 8],
			field->type == FILTER_TYPE_SRCLINE ? PICK(lines) : "");
	else if (filter_type__is_string(field->type))
		fprintf(out, "'%s'", glob ? PICK(globs) :
			field->type == FILTER_TYPE_COMM ? PICK(comms) : PICK(names));
	else if (field->codes && !ONE_IN(6))
		fprintf(out, "%" PRIu64, ONE_IN(2) ? PICK(field->codes->other) :
						     PICK(field->codes->usual));
	else if (nr && (field->type == FILTER_TYPE_MODE || !ONE_IN(6)))
		fputs(field->constants[random() % nr].name, out);
	else
		fprintf(out, "%" PRIu64 "%s",
			random_number() & (filter_bits__max(field->mask) << 1 | 1), unit_of(field));
}

static const struct filter_field *random_field(void)
{
	static const struct filter_field *last;
	static const char * const favourites[] = { "mem_op", "ibs.ld_op", "ibs.st_op", "cgroup" };
	const char *name = PICK(favourites);
	const struct filter_field *all[256], *field;
	int nr = 0;

	filter_fields__for_each(filter_all_fields, field)
		all[nr++] = field;

	/* The same field again gives the optimiser something to merge. */
	if (last && ONE_IN(3))
		return last;
	if (ONE_IN(10))
		return filter_field__find(filter_all_fields, name, strlen(name));
	do
		last = all[random() % nr];
	while (last->pmus[0] && !ONE_IN(4));
	return last;
}

static void random_test(FILE *out)
{
	static const char * const ops[] = {
		"==", "!=", "in {", "~", "~ {", "<", "<=", ">", ">=", "&", "", "in",
	};
	const struct filter_field *field = random_field();
	bool string = filter_type__is_string(field->type);
	const char *op;
	bool set;

	do
		op = ops[random() % (string || field->type == FILTER_TYPE_MODE ? 5 : 12)];
	while (*op == '~' && !string);
	if (field->type == FILTER_TYPE_CGROUP && ONE_IN(2))
		op = ONE_IN(2) ? "under" : "under {";
	set = strchr(op, '{');

	fputs(field->name, out);
	if (field->argument == FILTER_ARG_REGISTER)
		fputs(".sp", out);
	if (field->argument == FILTER_ARG_OFFSET)
		fprintf(out, "[%ld]", random() % (ONE_IN(4) ? FAKE_MAX_RAW : 16));
	fprintf(out, " %s%s ", *op && strchr("i~u", *op) && ONE_IN(4) ? "not " : "", op);

	if (!strcmp(op, "in")) {
		uint64_t low = random_number() >> 1;

		if (field->type == FILTER_TYPE_LEVEL)
			fputs(ONE_IN(2) ? "lfb..l3" : "l4..io", out);
		else
			fprintf(out, "%" PRIu64 "%s..%" PRIu64 "%s", low, unit_of(field),
				low + (random_number() >> 1), unit_of(field));
	} else if (*op) {
		random_value(out, field, *op == '~');
	}

	for (int nr = set ? random() % (ONE_IN(4) ? 40 : 4) : -1; nr >= 0; nr--) {
		fputs(nr ? ", " : "}", out);
		if (nr)
			random_value(out, field, *op == '~');
	}
}

void equivalence__random_text(FILE *out, int nr_tests)
{
	static const char * const joints[] = { " && ", " || ", " || ", ", " };
	int left = nr_tests > 1 ? 1 + random() % (nr_tests - 1) : 0;
	bool brackets = left && !ONE_IN(3);

	fprintf(out, "%s%s", ONE_IN(5) ? "!" : "", brackets ? "(" : "");
	if (left) {
		equivalence__random_text(out, left);
		fputs(PICK(joints), out);
		equivalence__random_text(out, nr_tests - left);
	} else {
		random_test(out);
	}
	fputs(brackets ? ")" : "", out);
}

/* Sets of IBS ops, with a bit for each value of their load and store bits. */
enum { LOADS = 0xa, STORES = 0xc, ANY_OPS = 0xf };

struct trial {
	struct filter filter;
	const struct filter_node *parts[FILTER_MAX_TESTS];
	int nr_parts;
	struct filter_constraints constraints;
	struct filter_limits limits;
	struct filter_kernel kernel;
	struct filter_plan plan;
	struct filter_program program;
	struct classic_program *classic;	/* to run instead of that, or NULL */
	unsigned int classes_before;	/* what the driver kept before the push-down */
};

static void random_setting(struct trial *t, const char *text)
{
	static const unsigned int machines[] = { EM_X86_64, EM_X86_64, EM_AARCH64, EM_S390 };
	static const struct filter_pmu * const pmus[] = { NULL, &filter_ibs_op, &filter_ibs_fetch };
	static const char * const events[] = { "ab", "ab:u", "b/main/P" };
	static const unsigned int classes[] = { 0, ANY_OPS, ANY_OPS, LOADS, LOADS | STORES };
	static const enum filter_source prepared[] = {
		FILTER_SRC_IP, FILTER_SRC_TASK, FILTER_SRC_CGROUP, FILTER_SRC_MODE,
	};

	do
		t->constraints.e_machine = PICK(machines);
	while (t->constraints.e_machine == EM_S390 && strstr(text, "reg.sp"));
	t->constraints.event = (struct filter_event) {
		.sample_type = ~0ULL ^ (ONE_IN(2) ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT),
		.name = PICK(events), .pmu = PICK(pmus), .clock = !ONE_IN(4),
		.traits = random(),
		.big_endian = t->constraints.e_machine == EM_S390,
	};
	t->constraints.classes = t->constraints.event.pmu == &filter_ibs_op ? PICK(classes) : 0;
	t->constraints.modes = ONE_IN(4) ? 1 << FILTER_MODE_USER : 0;

	fake_kernel__describe(&t->kernel);
	t->kernel.e_machine = t->constraints.e_machine;
	t->kernel.big_endian = t->constraints.event.big_endian;
	t->kernel.raw_helper = ONE_IN(2);
	t->kernel.prepared = ONE_IN(3) ? FILTER_SRC_BIT(PICK(prepared)) : 0;

	t->limits = FILTER_NO_LIMITS;
	if (ONE_IN(6))
		t->limits.lacks = (uint64_t)random() & random();
	if (ONE_IN(6))
		t->limits = (struct filter_limits) {
			0, random() % 12, random() % 16, random() % 2
		};

	t->program.counters_fd = ONE_IN(2) ? FAKE_COUNTERS_FD : 0;
	t->program.key = random() % 3;
	t->program.marks_fd = ONE_IN(2) ? FAKE_MARKS_FD : 0;
	t->program.cache_fd = ONE_IN(4) ? 0 : FAKE_CACHE_FD;
	t->program.globs_fd = FAKE_GLOBS_FD;
}

static uint64_t random_address(void)
{
	const struct fake_symbol *symbol = &fake_symbols[random() % 7];

	return symbol->address + (ONE_IN(2) ? symbol->size : 0) + random() % 4 - 2 +
	       (ONE_IN(8) ? 4096 : 0);
}

/* Give a field one of the values that a test names, or one next to it. */
static void aim(const struct trial *t, const struct filter_test *test, struct fake_sample *s)
{
	const struct bpf_sim order = { .big_endian = t->kernel.big_endian };
	const struct filter_field *field = test->field;
	uint64_t mask = filter_field__mask(field, &t->constraints.event), word;

	word = test->values[random() % test->nr_values].number + (ONE_IN(2) ? random() % 3 - 1 : 0);
	word = filter_bits__scatter(word, mask);

	if (filter_sources[field->source].word)
		s->file.words[field->source] = (s->file.words[field->source] & ~mask) | word;
	if (field->source == FILTER_SRC_REGS)
		s->regs[test->reg->perf_reg] = word;
	if (field->source == FILTER_SRC_RAW && test->offset + field->size <= FAKE_MAX_RAW) {
		word |= bpf_sim__get(&order, s->raw + test->offset, field->size) & ~mask;
		bpf_sim__put(&order, s->raw + test->offset, field->size, word);
	}
}

static void set_mode(const struct trial *t, struct fake_sample *s)
{
	const struct filter_mode_bits *bits = filter_mode_bits__find(t->constraints.e_machine);
	const struct pt_regs_table *table = pt_regs_table__find(t->constraints.e_machine);
	uint64_t *ip = &s->file.words[FILTER_SRC_IP];
	const struct pt_reg *reg;
	bool user;

	if (t->constraints.modes)
		*ip &= INT64_MAX;
	user = *ip <= INT64_MAX;
	s->file.words[FILTER_SRC_MODE] = user ? FILTER_MODE_USER : FILTER_MODE_KERNEL;
	s->mode_bits = user == bits->set_in_user ? bits->mask : 0;

	s->regs[pt_regs_table__by_name(table, table->pc)->perf_reg] = *ip;
	pt_regs_table__for_each(table, reg) {
		if (reg->offset == bits->offset && reg->perf_reg >= 0)
			s->regs[reg->perf_reg] = s->mode_bits;
	}
}

/* Returns the bit of the op's class. */
static unsigned int set_op(const struct trial *t, struct fake_sample *s)
{
	uint8_t *bits = &s->raw[t->kernel.big_endian ? 43 : 36];
	int kind;

	do
		kind = random() % 4;
	while (!(t->classes_before >> kind & 1));

	*bits = (*bits & ~3) | kind;
	s->raw_bytes = 68;
	s->driver_flags |= PERF_SAMPLE_DATA_SRC;
	s->file.words[FILTER_SRC_DATA_SRC] &= ~0x1fULL;
	s->file.words[FILTER_SRC_DATA_SRC] |= kind ? kind * PERF_MEM_OP_LOAD : PERF_MEM_OP_NA;
	return 1 << kind;
}

/* Returns false if the PMU drops the sample. */
static bool random_sample(const struct trial *t, struct fake_sample *s)
{
	static const int raw_sizes[] = { 0, 4, 7, 12, 28, 36, 60, 68, 68, 76, 90, FAKE_MAX_RAW };
	uint64_t *words = s->file.words;
	const struct filter_test *test;
	bool passes = true;

	*s = (struct fake_sample) {
		.file = { &t->constraints.event, .raw = s->raw, .regs = s->regs,
			  .regs_mask = FILTER_BITS(0, FAKE_NR_REGS), .lookups = &fake_lookups,
			  .priv = s },
		.raw_bytes = PICK(raw_sizes), .driver_flags = ONE_IN(4) ? 0 : UINT64_MAX,
		.inherited = ONE_IN(2), .map_locked = ONE_IN(10),
		.twist = ONE_IN(2) ? FAKE_AS_INDEXED : random() % 4,
	};
	for (int i = 0; i < FILTER_MAX_SOURCES; i++)
		words[i] = random_number();
	for (int i = 0; i < FAKE_MAX_RAW; i++)
		s->raw[i] = ONE_IN(3) ? 0 : random();
	words[FILTER_SRC_IP] = random_address();
	words[FILTER_SRC_ADDR] = random_address();
	words[FILTER_SRC_CGROUP] = 1 + random() % FAKE_CGROUPS;
	s->file.began = ONE_IN(2) ? random_number() : 0;
	words[FILTER_SRC_DATA_SRC] = random() & random();
	words[FILTER_SRC_DATA_SRC] |= (uint64_t)(ONE_IN(3) ? 0 : random()) << 31;

	filter__for_each_test(&t->filter, test) {
		if (test->nr_values && !filter_type__is_string(test->field->type) && ONE_IN(2))
			aim(t, test, s);
	}

	if (!s->driver_flags) {
		words[FILTER_SRC_TXN] = 0;
		words[FILTER_SRC_WEIGHT] = 0;
		words[FILTER_SRC_DATA_SRC] = 0x1e05080021;	/* PERF_MEM_NA */
	}
	words[FILTER_SRC_CPU] &= UINT32_MAX;
	strcpy(s->comm, words[FILTER_SRC_TASK] ? PICK(comms) : "swapper/12");
	set_mode(t, s);
	if (t->classes_before)
		passes = set_op(t, s) & t->constraints.classes;

	if (s->raw_bytes)
		s->driver_flags |= PERF_SAMPLE_RAW;
	memset(s->raw + s->raw_bytes, 0, FAKE_MAX_RAW - s->raw_bytes);
	s->file.raw_size = (s->raw_bytes + 11) / 8 * 8 - 4;
	return passes;
}

/* FILTER_PART_BIT() of each part that @sample fails, or of each exact one. */
static uint64_t failed_parts(const struct trial *t, const struct fake_sample *sample, bool exact)
{
	uint64_t failed = 0;

	for (int i = 0; i < t->nr_parts; i++) {
		if ((!exact || t->plan.exact[i]) && !filter_node__eval(t->parts[i], &sample->file))
			failed |= FILTER_PART_BIT(i);
	}
	return failed;
}

static const char *try_sample(const struct trial *t, struct equivalence_tally *tally)
{
	static const enum bpf_func_id once[] = {
		BPF_FUNC_get_current_comm, BPF_FUNC_get_current_uid_gid,
		BPF_FUNC_get_smp_processor_id,
	};
	static struct fake_run run;
	struct fake_sample sample;
	bool passes = random_sample(t, &sample);
	uint64_t failed = failed_parts(t, &sample, false);
	bool keep = !failed;

	if (!passes) {
		tally->pushed_down++;
		return keep ? "the PMU was told to drop a sample that the filter keeps" : NULL;
	}

	if (t->classic)
		classic_kernel__run(t->classic, &sample, &run);
	else
		fake_kernel__run(&t->kernel, &t->plan, &t->program, &sample, &run);
	if (run.sim.error[0])
		return run.sim.error;
	for (int i = 0; i < FILTER_ARRAY_SIZE(once); i++) {
		if (run.calls[once[i]] > 1)
			return "a field was fetched twice";
	}
	if (run.dropped != (t->program.counters_fd && !run.kept))
		return "the count of drops is wrong";
	if (run.marked_parts && (run.kept || !(run.marked_parts & failed)))
		return "a part that holds is marked";
	if (keep && !run.kept)
		return "only the evaluator keeps it";
	if (run.kept && failed_parts(t, &sample, true))
		return "BPF keeps it, although it fails an exact part";

	tally->kept += keep;
	tally->dropped += !run.kept;
	tally->passed_on += run.kept && !keep;
	tally->dropped_by_name += !run.kept && !failed_parts(t, &sample, true);
	return NULL;
}

static const char *check_plan(const struct trial *t)
{
	const struct filter_limits *limits = &t->limits;
	long ranges = 0, globs = 0;
	bool limited = limits->lacks || limits->steps < INT_MAX;

	for (int i = 0; i < t->plan.nr_steps; i++) {
		ranges += t->plan.steps[i].glob ? 0 : t->plan.steps[i].ranges.nr;
		globs += !!t->plan.steps[i].glob;
	}
	if ((filter_sources__closure(t->plan.sources) & limits->lacks) ||
	    t->plan.nr_steps > limits->steps || ranges > limits->ranges || globs > limits->globs)
		return "the plan exceeds its limits";

	for (int i = 0; i < t->nr_parts; i++) {
		if (!t->plan.exact[i] && !limited && !t->parts[i]->uses_records)
			return "a part on numbers is not exact";
	}
	return NULL;
}

static int compile(struct trial *t, const char *text, struct filter_error *err)
{
	/* With other events beside it, so that this one may lack a field. */
	const struct filter_event events[] = {
		{ .pmu = &filter_ibs_op, .clock = true }, { .pmu = &filter_ibs_fetch },
	};
	struct filter_setting setting = { events, 2, t->constraints.e_machine, true };
	const struct filter_node *root = &t->filter.root, *part;

	if (filter__parse(&t->filter, text, filter_all_fields, err) ||
	    filter__check(&t->filter, &setting, err))
		return -1;

	fake_kernel__resolve(&t->filter);
	t->classes_before = t->constraints.classes;
	t->constraints.classes = filter_driver__classes_needed(&root, 1, &t->constraints);
	filter_node__for_each_child(root, part)
		t->parts[t->nr_parts++] = part;
	return filter_plan__lower(&t->plan, t->parts, t->nr_parts, &t->constraints, &t->limits,
				  err);
}

static int generate(struct trial *t)
{
	if (!t->classic)
		return filter_program__generate(&t->program, &t->plan, &t->kernel);

	t->program.counters_fd = 0;
	t->classic->e_machine = t->kernel.e_machine;
	t->classic->big_endian = t->kernel.big_endian;
	return classic_program__generate(t->classic, &t->plan);
}

static const char *try_text(const char *text, struct classic_program *classic, int nr_samples,
			    struct equivalence_tally *tally)
{
	static struct filter_error err;
	const char *problem = NULL;
	struct trial t = { .classic = classic, .constraints.split_stamps = classic,
			   .constraints.ahead = classic ? FILTER_AHEAD_SOURCES : 0 };
	int refusal, ret;

	random_setting(&t, text);
	refusal = compile(&t, text, &err);
	ret = refusal ? 0 : generate(&t);
	if (refusal || (classic && ret == -E2BIG)) {
		tally->refused++;
		nr_samples = 0;
	} else {
		problem = ret ? "no code is generated" : check_plan(&t);
	}

	for (int i = 0; i < nr_samples && !problem; i++)
		problem = try_sample(&t, tally);

	bpf_emit__release(&t.program.code);
	filter_plan__release(&t.plan);
	filter__release(&t.filter);
	return problem;
}

const char *equivalence__try(const char *text, int nr_samples, struct equivalence_tally *tally)
{
	return try_text(text, NULL, nr_samples, tally);
}

const char *equivalence__try_classic(const char *text, int nr_samples,
				     struct equivalence_tally *tally)
{
	static struct classic_program classic;

	return try_text(text, &classic, nr_samples, tally);
}
