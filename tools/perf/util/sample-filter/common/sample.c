// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>

#include "util/bpf-gen/regs.h"
#include "option.h"
#include "sample.h"
#include "util/addr_location.h"
#include "util/cgroup.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/pmu.h"
#include "util/s390-cpumcf-kernel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"

/* What the samples that are decoded from an s390 trace have unasked. */
#define S390_DECODED_FIELDS	(PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* Where a sample's names are looked up. */
struct origin {
	struct perf_sample *sample;
	struct machine *machine;
	struct thread *thread;
};

unsigned int recorded_machine(struct perf_env *env)
{
	/* The kernel's machine. HEADER_E_MACHINE is that of the tasks, which may be 32-bit. */
	if (!env || !env->arch)
		return pt_regs_host_machine();
	return perf_env__e_machine_nocache(env, /*e_flags=*/NULL);
}

/* The name of the IBS PMU that took an event's samples, or NULL. */
static const char *find_ibs_pmu(const struct perf_env *env, const struct perf_event_attr *attr)
{
	/* Where there is IBS, it serves the core's precise events. */
	bool forwarded = attr->precise_ip &&
			 (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW);
	const char *mapping = env ? env->pmu_mappings : NULL;

	if (!mapping || (attr->type < PERF_TYPE_MAX && !forwarded))
		return NULL;

	for (int i = 0; i < env->nr_pmu_mappings; i++, mapping += strlen(mapping) + 1) {
		char *colon;
		bool own = strtoul(mapping, &colon, 10) == attr->type;

		if (((own || forwarded) && !strcmp(colon, ":ibs_op")) ||
		    (own && !strcmp(colon, ":ibs_fetch")))
			return colon + 1;
	}
	return NULL;
}

void recorded_event__describe(struct evsel *evsel, struct filter_event *event)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_env *env = evsel__env(evsel);
	const struct perf_session *session = evsel__session(evsel);
	/* perf top's events are of this machine's PMUs. */
	bool live = session && !session->data && evsel->pmu && attr->type >= PERF_TYPE_MAX;

	sample_filter__describe_event(attr, live ? evsel->pmu->name : find_ibs_pmu(env, attr),
				      event);
	event->big_endian ^= evsel->needs_swap;
	if (event->pmu)
		event->ibs_traits = live ? sample_filter__host_ibs_traits() :
					   sample_filter__recorded_ibs_traits(env);

	if (!event->pmu && recorded_machine(env) == EM_S390) {
		/* perf inject converts a file's byte order, but not that of its raw records. */
		event->big_endian = true;
		if (attr->config == PERF_EVENT_CPUM_SF_DIAG)
			event->sample_type |= S390_DECODED_FIELDS;
	}
}

static struct thread *origin__thread(struct origin *origin)
{
	const struct perf_sample *sample = origin->sample;

	if (origin->thread)
		return origin->thread;

	if (symbol_conf.guest_code && !machine__is_host(origin->machine))
		origin->thread = machine__findnew_guest_code(origin->machine, sample->pid);
	else
		origin->thread = machine__findnew_thread(origin->machine, sample->pid, sample->tid);
	return origin->thread;
}

static const char *lookup_comm(const struct filter_sample *sample)
{
	struct thread *thread = origin__thread(sample->priv);

	return thread ? thread__comm_str(thread) : NULL;
}

static const char *lookup_cgroup(const struct filter_sample *sample)
{
	const struct origin *origin = sample->priv;
	struct perf_env *env = origin->machine->env;
	struct cgroup *cgroup = env ? cgroup__find(env, origin->sample->cgroup) : NULL;

	return cgroup ? cgroup->name : NULL;
}

static bool map__has_file(struct map *map)
{
	const char *name = dso__long_name(map__dso(map));

	return !is_anon_memory(name) && !is_no_dso_memory(name);
}

/*
 * What a file has of .bss beyond its last page is mapped as anonymous memory,
 * right after it. Take such an address as one in the file.
 */
static void extend_to_bss(struct maps *maps, struct addr_location *al, u64 addr)
{
	while (al->map && !map__has_file(al->map) && map__start(al->map)) {
		struct map *below = maps__find(maps, map__start(al->map) - 1);

		map__put(al->map);
		al->map = below;
		if (below)
			al->addr = map__map_ip(below, addr);
	}
}

static void locate(const struct filter_sample *sample, enum filter_type type,
		   struct filter_location *where)
{
	struct origin *origin = sample->priv;
	struct thread *thread = origin__thread(origin);
	const struct perf_sample *from = origin->sample;
	struct symbol *sym = NULL;
	struct addr_location al;

	if (!thread)
		return;

	addr_location__init(&al);
	if (type == FILTER_TYPE_DATA_SYM) {
		thread__find_map_fb(thread, from->cpumode, from->addr, &al);
		extend_to_bss(thread__maps(thread), &al, from->addr);
	} else {
		thread__find_map(thread, from->cpumode, from->ip, &al);
	}

	if (al.map && type != FILTER_TYPE_DSO)
		sym = map__find_symbol(al.map, al.addr);
	/* The machine keeps a dso and its symbols for longer than any map. */
	if (al.map) {
		where->dso = dso__short_name(map__dso(al.map));
		where->path = dso__long_name(map__dso(al.map));
	}
	if (sym && (type == FILTER_TYPE_SYM || symbol__type(sym) == STT_OBJECT))
		where->sym = sym->name;
	addr_location__exit(&al);
}

static const struct filter_lookups lookups = {
	.comm	= lookup_comm,
	.cgroup	= lookup_cgroup,
	.locate	= locate,
};

/*
 * An IBS sample holds the registers of the interrupt, but a BPF program sees the tagged op's
 * address among them. Give the evaluator the same.
 */
static const uint64_t *with_precise_ip(const struct perf_sample *sample, uint64_t copy[64])
{
	const struct pt_regs_table *table = pt_regs_table__find(EM_X86_64);
	u64 ip = 1ULL << pt_regs_table__by_name(table, table->pc)->perf_reg;
	const struct regs_dump *dump = sample->intr_regs;

	memcpy(copy, dump->regs, hweight64(dump->mask) * sizeof(*copy));
	if (dump->mask & ip)
		copy[hweight64(dump->mask & (ip - 1))] = sample->ip;
	return copy;
}

bool recorded_sample__passes(const struct filter *filter, const struct filter_event *event,
			     struct perf_sample *sample, struct machine *machine)
{
	struct origin origin = { .sample = sample, .machine = machine };
	struct filter_sample seen;
	uint64_t *words = seen.words, regs[64];
	bool passes;

	seen.event = event;
	seen.raw = sample->raw_data;
	seen.raw_size = sample->raw_data ? sample->raw_size : 0;
	seen.regs = sample->intr_regs ? sample->intr_regs->regs : NULL;
	seen.regs_mask = seen.regs ? sample->intr_regs->mask : 0;
	if (seen.regs && event->pmu && (event->sample_type & PERF_SAMPLE_IP))
		seen.regs = with_precise_ip(sample, regs);
	seen.lookups = &lookups;
	seen.priv = &origin;

	words[FILTER_SRC_IP] = sample->ip;
	words[FILTER_SRC_ID] = sample->id;
	words[FILTER_SRC_STREAM_ID] = sample->stream_id;
	words[FILTER_SRC_TASK] = (u64)sample->pid << 32 | sample->tid;
	words[FILTER_SRC_CPU] = sample->cpu;
	words[FILTER_SRC_TIME] = sample->time;
	words[FILTER_SRC_ADDR] = sample->addr;
	words[FILTER_SRC_PERIOD] = sample->period;
	words[FILTER_SRC_TXN] = sample->transaction;
	/* A weight in parts was split when it was parsed; a whole one leaves the parts zero. */
	words[FILTER_SRC_WEIGHT] = sample->weight | (u64)sample->ins_lat << 32 |
				   (u64)sample->weight3 << 48;
	words[FILTER_SRC_DATA_SRC] = sample->data_src;
	words[FILTER_SRC_PHYS_ADDR] = sample->phys_addr;
	words[FILTER_SRC_CODE_PGSZ] = sample->code_page_size;
	words[FILTER_SRC_DATA_PGSZ] = sample->data_page_size;
	words[FILTER_SRC_CGROUP] = sample->cgroup;
	words[FILTER_SRC_CRED] = 0;
	words[FILTER_SRC_MODE] = sample->cpumode;
	if (sample->cpumode == PERF_RECORD_MISC_GUEST_USER)
		words[FILTER_SRC_MODE] = FILTER_MODE_GUEST;

	passes = filter__eval(filter, &seen);
	if (origin.thread)
		thread__put(origin.thread);
	return passes;
}
