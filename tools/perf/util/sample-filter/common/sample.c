// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <string.h>
#include <linux/bitops.h>

#include "util/bpf-gen/regs.h"
#include "sample.h"
#include "util/addr_location.h"
#include "util/cgroup.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/sample-filter/lang/bss.h"
#include "util/symbol.h"
#include "util/thread.h"

/* Where a sample's names are looked up. */
struct origin {
	struct perf_sample *sample;
	struct machine *machine;
	struct thread *thread;
};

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

/* perf has no limit on look-ups, and its anonymous maps may be in several pieces. */
static void extend_to_bss(struct maps *maps, struct addr_location *al, u64 addr)
{
	const struct filter_bss_reach anywhere = { 0, FILTER_BSS_NO_END };

	while (al->map) {
		u64 at = filter_bss__below(addr, map__start(al->map), map__has_file(al->map),
					   anywhere);
		struct map *below;

		if (!at)
			break;
		below = maps__find(maps, at);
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

/* The sample's registers as a BPF program sees them: see filter_pmu->precise_ip_in_regs. */
static const uint64_t *with_precise_ip(const struct filter_pmu *pmu,
				       const struct perf_sample *sample, uint64_t copy[64])
{
	const struct pt_regs_table *table = pt_regs_table__find(pmu->e_machine);
	u64 ip = 1ULL << pt_regs_table__by_name(table, table->pc)->perf_reg;
	const struct regs_dump *dump = sample->intr_regs;

	memcpy(copy, dump->regs, hweight64(dump->mask) * sizeof(*copy));
	if (dump->mask & ip)
		copy[hweight64(dump->mask & (ip - 1))] = sample->ip;
	return copy;
}

/* One for each MEMBER and WORD of the table of sources, from a struct perf_sample. */
#define FETCH_IP	(sample->ip)
#define FETCH_ID	(sample->id)
#define FETCH_TASK	((u64)sample->pid << 32 | sample->tid)
#define FETCH_CPU	(sample->cpu)
#define FETCH_TIME	(sample->time)
#define FETCH_ADDR	(sample->addr)
#define FETCH_PERIOD	(sample->period)
#define FETCH_TXN	(sample->transaction)
/* A weight in parts was split when it was parsed; a whole one leaves the parts zero. */
#define FETCH_WEIGHT	(sample->weight | (u64)sample->ins_lat << 32 | (u64)sample->weight3 << 48)
#define FETCH_DATA_SRC	(sample->data_src)
#define FETCH_PHYS_ADDR	(sample->phys_addr)
#define FETCH_CODE_PGSZ	(sample->code_page_size)
#define FETCH_DATA_PGSZ	(sample->data_page_size)
#define FETCH_CGROUP	(sample->cgroup)
/* filter__check() refuses it on a file. */
#define FETCH_CRED	0
#define FETCH_MODE	(sample->cpumode == PERF_RECORD_MISC_GUEST_USER ? FILTER_MODE_GUEST : \
									  sample->cpumode)

#define FETCH(name, ...)	seen.words[FILTER_SRC_##name] = FETCH_##name;

bool recorded_sample__passes(const struct filter *filter, const struct filter_event *event,
			     struct perf_sample *sample, struct machine *machine)
{
	struct origin origin = { .sample = sample, .machine = machine };
	struct filter_sample seen;
	uint64_t regs[64];
	bool passes;

	seen.event = event;
	seen.raw = sample->raw_data;
	seen.raw_size = sample->raw_data ? sample->raw_size : 0;
	seen.regs = sample->intr_regs ? sample->intr_regs->regs : NULL;
	seen.regs_mask = seen.regs ? sample->intr_regs->mask : 0;
	if (seen.regs && event->pmu && event->pmu->precise_ip_in_regs &&
	    (event->sample_type & PERF_SAMPLE_IP))
		seen.regs = with_precise_ip(event->pmu, sample, regs);
	seen.lookups = &lookups;
	seen.priv = &origin;

	FILTER_SOURCES(FETCH, FETCH, FILTER_SKIP_ROW, FILTER_SKIP_ROW)

	passes = filter__eval(filter, &seen);
	if (origin.thread)
		thread__put(origin.thread);
	return passes;
}
