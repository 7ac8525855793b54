// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>

#include "util/bpf-gen/regs.h"
#include "sample.h"
#include "util/cgroup.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sample-filter/names/resolver.h"
#include "util/symbol_conf.h"
#include "util/thread.h"

/* Where a sample's names are looked up. */
struct origin {
	struct named_sample named;
	struct machine *machine;
	struct name_resolver *resolver;
};

static struct thread *origin__thread(struct origin *origin)
{
	const struct perf_sample *sample = origin->named.sample;
	struct thread **thread = &origin->named.thread;

	if (*thread)
		return *thread;

	if (symbol_conf.guest_code && !machine__is_host(origin->machine))
		*thread = machine__findnew_guest_code(origin->machine, sample->pid);
	else
		*thread = machine__findnew_thread(origin->machine, sample->pid, sample->tid);
	return *thread;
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
	struct cgroup *cgroup = env ? cgroup__find(env, origin->named.sample->cgroup) : NULL;

	origin->resolver->cgroups.has_unnamed |= !cgroup;
	return cgroup ? cgroup->name : NULL;
}

/* Only the task that makes a cgroup gets a record of it, but that may outlast the cgroup. */
static const char *lookup_live_cgroup(const struct filter_sample *sample)
{
	const struct origin *origin = sample->priv;

	return known_cgroups__find(&origin->resolver->cgroups, origin->named.sample->cgroup) ?:
	       lookup_cgroup(sample);
}

static bool is_in(const struct filter_sample *sample, const struct filter_test *test)
{
	struct origin *origin = sample->priv;

	return origin__thread(origin) &&
	       name_resolver__holds(origin->resolver, test, &origin->named);
}

static const struct filter_lookups file_lookups = {
	.comm	= lookup_comm,
	.cgroup	= lookup_cgroup,
	.is_in	= is_in,
};

static const struct filter_lookups live_lookups = {
	.comm		= lookup_comm,
	.cgroup		= lookup_live_cgroup,
	.is_in		= is_in,
	.cgroup_ids	= true,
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
#define FETCH_CRED	(judge->cred)
#define FETCH_MODE	(sample->cpumode == PERF_RECORD_MISC_GUEST_USER ? FILTER_MODE_GUEST : \
									  sample->cpumode)

#define FETCH(name, ...)	seen.words[FILTER_SRC_##name] = FETCH_##name;

bool sample_judge__passes(const struct sample_judge *judge, struct perf_sample *sample,
			  struct machine *machine)
{
	struct origin origin = {
		.named.sample = sample, .machine = machine, .resolver = judge->resolver,
	};
	const struct filter_event *event = &judge->event;
	struct filter_sample seen;
	uint64_t regs[64];
	bool passes = true;

	/* Before any command has read the kernel's symbols for a sample that is kept. */
	if (machine && judge->resolver->nr_slots)
		name_resolver__see_kernel(judge->resolver, machine);

	seen.event = event;
	seen.began = judge->began;
	seen.raw = sample->raw_data;
	seen.raw_size = sample->raw_data ? sample->raw_size : 0;
	seen.regs = sample->intr_regs ? sample->intr_regs->regs : NULL;
	seen.regs_mask = seen.regs ? sample->intr_regs->mask : 0;
	if (seen.regs && event->pmu && event->pmu->precise_ip_in_regs &&
	    (event->sample_type & PERF_SAMPLE_IP))
		seen.regs = with_precise_ip(event->pmu, sample, regs);
	seen.lookups = judge->live ? &live_lookups : &file_lookups;
	seen.priv = &origin;

	FILTER_SOURCES(FETCH, FETCH, FILTER_SKIP_ROW, FILTER_SKIP_ROW)

	for (int i = 0; passes && i < judge->nr_parts; i++)
		passes = filter_node__eval(judge->parts[i], &seen);
	if (origin.named.thread)
		thread__put(origin.named.thread);
	return passes;
}
