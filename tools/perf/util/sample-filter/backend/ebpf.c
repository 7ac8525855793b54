// SPDX-License-Identifier: GPL-2.0
/*
 * A plan as straight-line eBPF.
 *
 * A source is fetched lazily, by the first step on a path that needs it. Two paths
 * can reach a step with different sources fetched. Rather than keep track of that at
 * run time, the step is emitted once for each set of fetched sources that later steps
 * still need. If those copies would more than double the code, the cheapest sources
 * are fetched eagerly at the start, then the next cheapest, until they do not.
 */
#include <errno.h>

#include "ebpf.h"
#include "ebpf-bisect.h"
#include "ebpf-fetch-private.h"
#include "ebpf-glob.h"

/* A longer plan fetches everything eagerly, as each lazy fetch slows the verifier. */
#define MAX_LAZY_STEPS	128

/* A step, as reached with certain sources fetched. */
struct copy {
	struct copy *next;
	uint64_t fetched;
	int label;
};

struct step_info {
	uint64_t needs;	/* the sources of this step */
	uint64_t live;	/* those of it and of any step that can follow */
	struct copy *copies;
	int drop;	/* the label that it jumps to, to drop a sample */
};

struct generator {
	struct filter_program *program;
	const struct filter_plan *plan;
	struct filter_fetch fetch;
	struct filter_arena arena;
	struct step_info *info;
	int nr_copies;
	int keep, drop;	/* labels */
};

int filter_plan__globs(const struct filter_plan *plan, struct filter_glob *globs)
{
	int nr = 0;

	for (int i = 0; i < plan->nr_steps; i++) {
		if (plan->steps[i].glob && globs)
			filter_glob__compile(&globs[nr], plan->steps[i].glob);
		nr += !!plan->steps[i].glob;
	}
	return nr;
}

/* How much of the raw record the steps look at, or compare its size with. */
static void measure_raw(struct filter_fetch *f, const struct filter_step *step)
{
	uint64_t bytes = 0;

	if (step->operand.source == FILTER_SRC_RAW)
		bytes = step->operand.offset + step->operand.size;

	if (step->operand.source == FILTER_SRC_RAW_SIZE) {
		const struct filter_range *last = &step->ranges.at[step->ranges.nr - 1];

		bytes = last->high == step->operand.mask ? last->low : last->high + 1;
		if (bytes > FILTER_RAW_HELD || step->operand.mask != UINT32_MAX) {
			f->exact_raw_size = true;
			return;
		}
	}
	if ((int)bytes > f->raw_bytes)
		f->raw_bytes = bytes;
}

static uint64_t live_at(const struct generator *g, int step)
{
	return step < 0 ? 0 : g->info[step].live;
}

/* Steps jump only forwards, so one pass backwards finds what is live at each. */
static void analyse(struct generator *g)
{
	for (int i = g->plan->nr_steps - 1; i >= 0; i--) {
		const struct filter_step *step = &g->plan->steps[i];
		struct step_info *info = &g->info[i];

		info->needs = filter_fetch__needs(step->operand.source);
		info->live = info->needs | live_at(g, step->if_true) | live_at(g, step->if_false);
		measure_raw(&g->fetch, step);
		if (step->operand.source >= FILTER_SRC_FIRST_ARG)
			filter_args__measure(&g->fetch, step);
	}
}

/* The label to jump to, for going on to @step. */
static int reach(struct generator *g, int step, uint64_t fetched)
{
	struct copy **copy;

	if (step < 0)
		return step == FILTER_KEEP ? g->keep : g->drop;

	fetched &= g->info[step].live;
	for (copy = &g->info[step].copies; *copy; copy = &(*copy)->next) {
		if ((*copy)->fetched == fetched)
			return (*copy)->label;
	}

	*copy = filter_arena__alloc(&g->arena, 1, sizeof(**copy));
	if (!*copy)
		return BPF_EMIT_NO_LABEL;
	(*copy)->fetched = fetched;
	(*copy)->label = bpf_emit__label(g->fetch.e);
	g->nr_copies++;
	return (*copy)->label;
}

/* Work out the copies, with @eager fetched at the start. Returns false if they are too many. */
static bool make_copies(struct generator *g, uint64_t eager)
{
	const struct filter_plan *plan = g->plan;

	g->nr_copies = 0;
	for (int i = 0; i < plan->nr_steps; i++)
		g->info[i].copies = NULL;

	reach(g, plan->start, eager);
	for (int i = 0; i < plan->nr_steps; i++) {
		for (const struct copy *copy = g->info[i].copies; copy; copy = copy->next) {
			reach(g, plan->steps[i].if_true, copy->fetched | g->info[i].needs);
			reach(g, plan->steps[i].if_false, copy->fetched | g->info[i].needs);
		}
		if (g->nr_copies > 2 * plan->nr_steps + 8)
			return false;
	}
	return true;
}

static uint64_t choose_eager(struct generator *g)
{
	enum filter_source source;
	uint64_t eager = 0;

	for (int cost = 0; ; cost++) {
		filter_sources__for_each(live_at(g, g->plan->start), source) {
			if ((int)filter_sources[source].cost < cost)
				eager |= FILTER_SRC_BIT(source);
		}
		if ((g->plan->nr_steps <= MAX_LAZY_STEPS || cost > FILTER_COST_LOCK) &&
		    make_copies(g, eager))
			return eager;
	}
}

static void emit_glob(struct filter_fetch *f, const struct filter_step *step, int index, int yes,
		      int no)
{
	enum filter_source source = step->operand.source;
	int func = source == FILTER_SRC_COMM ? FILTER_FUNC_COMM_GLOB : FILTER_FUNC_NAME_GLOB;
	struct filter_glob glob;

	if (source >= FILTER_SRC_FIRST_ARG) {
		filter_args__match(f, source, index, no);
	} else {
		bpf_emit__mov_imm(f->e, BPF_REG_3, FILTER_GLOB_START);
		filter_fetch__call_glob(f, func, f->slots[source], index);
	}
	filter_glob__compile(&glob, step->glob);
	bpf_emit__jmp_u64(f->e, BPF_JSET, BPF_REG_0, glob.end, BPF_REG_1, yes);
	bpf_emit__goto(f->e, no);
}

static void emit_step(struct generator *g, int index, const struct copy *copy, int glob)
{
	const struct filter_step *step = &g->plan->steps[index];
	uint64_t needs = g->info[index].needs;
	int yes = reach(g, step->if_true, copy->fetched | needs);
	int no = reach(g, step->if_false, copy->fetched | needs);
	struct bpf_emit *e = g->fetch.e;

	if (step->if_true == FILTER_DROP)
		yes = g->info[index].drop;
	if (step->if_false == FILTER_DROP)
		no = g->info[index].drop;

	bpf_emit__bind(e, copy->label);
	filter_fetch__sources(&g->fetch, needs & ~copy->fetched);
	filter_fetch__check(&g->fetch, step->operand.source, g->keep);
	if (step->glob) {
		emit_glob(&g->fetch, step, glob, yes, no);
	} else {
		filter_fetch__operand(&g->fetch, &step->operand);
		filter_step__emit_bisection(step, e, yes, no);
	}
}

/* r0 = r0->member. The kernel fills in the offset, which spares perf reading its BTF. */
static void follow_relocated(struct generator *g, const char *type, const char *member,
			     bool pointer)
{
	struct filter_fetch *f = &g->fetch;
	int label = bpf_emit__label(f->e), size = pointer ? sizeof(long) : sizeof(uint64_t);

	g->program->relocations[g->program->nr_relocations++] = (struct filter_relocation) {
		label, type, member, pointer
	};
	bpf_emit__mov_reg(f->e, BPF_REG_3, BPF_REG_0);
	bpf_emit__bind(f->e, label);
	bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_3, 0);
	bpf_emit__mov_imm(f->e, BPF_REG_2, size);
	filter_fetch__address(f, BPF_REG_1, BPF_REG_10, f->scratch);
	bpf_emit__call(f->e, BPF_FUNC_probe_read_kernel);
	bpf_emit__ldx(f->e, size, BPF_REG_0, BPF_REG_10, f->scratch);
}

static void load_key(struct generator *g)
{
	struct bpf_emit *e = g->fetch.e;
	int done = bpf_emit__label(e);

	if (g->program->key == FILTER_KEY_ZERO) {
		bpf_emit__mov_imm(e, BPF_REG_0, 0);
	} else {
		bpf_emit__mov_reg(e, BPF_REG_1, FILTER_REG_CTX);
		bpf_emit__call(e, BPF_FUNC_get_attach_cookie);
	}

	if (g->program->key == FILTER_KEY_PARENT_COOKIE) {
		bpf_emit__jmp_imm(e, BPF_JNE, BPF_REG_0, 0, done);
		bpf_emit__mov_reg(e, BPF_REG_0, FILTER_REG_CTX);
		follow_relocated(g, "bpf_perf_event_data_kern", "event", true);
		follow_relocated(g, "perf_event", "parent", true);
		follow_relocated(g, "perf_event", "bpf_cookie", false);
	}
	bpf_emit__bind(e, done);
}

/* The kernel runs one program at a time on a CPU, so this need not be atomic. */
static void count_drop(struct generator *g)
{
	struct bpf_emit *e = g->fetch.e;
	int done = bpf_emit__label(e);

	load_key(g);
	bpf_emit__stx(e, 4, BPF_REG_10, g->fetch.scratch, BPF_REG_0);
	bpf_emit__map(e, BPF_REG_1, g->program->counters_fd);
	filter_fetch__address(&g->fetch, BPF_REG_2, BPF_REG_10, g->fetch.scratch);
	bpf_emit__call(e, BPF_FUNC_map_lookup_elem);
	bpf_emit__jmp_imm(e, BPF_JEQ, BPF_REG_0, 0, done);
	bpf_emit__ldx(e, 8, BPF_REG_1, BPF_REG_0, 0);
	bpf_emit__alu_imm(e, BPF_ADD, BPF_REG_1, 1);
	bpf_emit__stx(e, 8, BPF_REG_0, 0, BPF_REG_1);
	bpf_emit__bind(e, done);
}

/* Steps in a row that come from the same parts share the mark of the first. */
static bool has_own_mark(const struct generator *g, int index)
{
	const struct filter_step *step = &g->plan->steps[index];

	return g->program->marks_fd && index && step->parts != step[-1].parts;
}

static void label_marks(struct generator *g)
{
	for (int i = 0, label = g->drop; i < g->plan->nr_steps; i++) {
		if (has_own_mark(g, i))
			label = bpf_emit__label(g->fetch.e);
		g->info[i].drop = label;
	}
}

/* A mark is read first, so that the CPUs do not take its cache line from each other. */
static void emit_mark(struct generator *g, int index)
{
	struct bpf_emit *e = g->fetch.e;

	bpf_emit__bind(e, g->info[index].drop);
	bpf_emit__map_value(e, BPF_REG_1, g->program->marks_fd, index);
	bpf_emit__ldx(e, 1, BPF_REG_0, BPF_REG_1, 0);
	bpf_emit__jmp_imm(e, BPF_JNE, BPF_REG_0, 0, g->drop);
	bpf_emit__st_imm(e, 1, BPF_REG_1, 0, 1);
	bpf_emit__goto(e, g->drop);
}

static void emit_verdicts(struct generator *g)
{
	struct bpf_emit *e = g->fetch.e;

	for (int i = 0; i < g->plan->nr_steps; i++) {
		if (has_own_mark(g, i))
			emit_mark(g, i);
	}

	bpf_emit__bind(e, g->drop);
	if (g->program->counters_fd)
		count_drop(g);
	bpf_emit__mov_imm(e, BPF_REG_0, 0);
	bpf_emit__exit(e);

	bpf_emit__bind(e, g->keep);
	bpf_emit__mov_imm(e, BPF_REG_0, 1);
	bpf_emit__exit(e);
}

static void emit_program(struct generator *g)
{
	struct filter_fetch *f = &g->fetch;
	uint64_t eager;
	int nr_globs = 0;

	g->keep = bpf_emit__label(f->e);
	g->drop = bpf_emit__label(f->e);
	label_marks(g);
	analyse(g);
	eager = choose_eager(g);

	filter_fetch__begin(f);
	filter_fetch__sources(f, eager);
	bpf_emit__goto(f->e, reach(g, g->plan->start, eager));
	for (int i = 0; i < g->plan->nr_steps; i++) {
		for (const struct copy *copy = g->info[i].copies; copy; copy = copy->next)
			emit_step(g, i, copy, nr_globs);
		nr_globs += !!g->plan->steps[i].glob;
	}
	emit_verdicts(g);
	filter_fetch__end(f);

	for (int func = 0; func < FILTER_NR_FUNCS; func++) {
		if (!filter_func__text_size(func) || f->funcs[func] == BPF_EMIT_NO_LABEL)
			continue;
		bpf_emit__bind(f->e, f->funcs[func]);
		filter_glob__emit(f->e, filter_func__text_size(func), g->program->globs_fd,
				  nr_globs);
	}
}

int filter_program__generate(struct filter_program *program, const struct filter_plan *plan,
			     const struct filter_kernel *kernel)
{
	struct generator g = {
		.program = program,
		.plan = plan,
		.fetch = {
			.e = &program->code, .kernel = kernel, .sources = plan->sources,
			.cache_fd = program->cache_fd,
		},
	};
	int ret;

	g.info = filter_arena__alloc(&g.arena, plan->nr_steps, sizeof(*g.info));
	if (g.info)
		emit_program(&g);
	ret = g.arena.failed ? -ENOMEM : bpf_emit__finish(&program->code);
	filter_arena__release(&g.arena);

	for (int func = 0; func < FILTER_NR_FUNCS; func++)
		program->funcs[func] = bpf_emit__position(&program->code, g.fetch.funcs[func]);
	for (int i = 0; i < program->nr_relocations; i++) {
		int *insn = &program->relocations[i].insn;

		*insn = bpf_emit__position(&program->code, *insn);
	}
	return ret;
}
