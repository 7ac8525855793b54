// SPDX-License-Identifier: GPL-2.0
#include <dwarf-regs.h>
#include <linux/time64.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/s390-cpumcf-kernel.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"
#include "util/thread.h"

/* That of the fastest machines. A recording does not say what its own is. */
#define MAX_CYCLES_PER_USEC	5500

bool evsel__records_cpumsf_pages(const struct evsel *evsel)
{
	const unsigned int machine = EM_HOST;

	return machine == EM_S390 && evsel->needs_auxtrace_mmap &&
	       evsel->core.attr.config == PERF_EVENT_CPUM_SF_DIAG;
}

struct evsel *evlist__cpumsf_pages_event(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__records_cpumsf_pages(evsel))
			return evsel;
	}
	return NULL;
}

/* Without the CPU's speed, a frequency gives a period in nanoseconds, not in cycles. */
u64 cpumsf_sample_period(const struct perf_event_attr *attr)
{
	return attr->freq && attr->sample_freq ? NSEC_PER_SEC / attr->sample_freq :
						 attr->sample_period;
}

void cpumsf_decoder__configure(struct cpumsf_decoder *dec, const struct perf_event_attr *attr)
{
	u32 period = min_t(u64, cpumsf_sample_period(attr), UINT32_MAX);

	for (unsigned int mode = 0; mode < CPUMSF_NR_MODES; mode++) {
		dec->exclude[mode] =
			(mode & CPUMSF_MODE_USER ? attr->exclude_user : attr->exclude_kernel) ||
			(mode & CPUMSF_MODE_GUEST ? attr->exclude_guest : attr->exclude_host);
	}
	dec->interval = attr->freq ? period : (u64)period * NSEC_PER_USEC / MAX_CYCLES_PER_USEC;
	dec->other_clock = attr->use_clockid;
}

void cpumsf_item__fill_sample(const struct cpumsf_item *item, struct perf_sample *sample)
{
	static const u8 cpumodes[CPUMSF_NR_MODES] = {
		[0]					= PERF_RECORD_MISC_KERNEL,
		[CPUMSF_MODE_USER]			= PERF_RECORD_MISC_USER,
		[CPUMSF_MODE_GUEST]			= PERF_RECORD_MISC_GUEST_KERNEL,
		[CPUMSF_MODE_GUEST | CPUMSF_MODE_USER]	= PERF_RECORD_MISC_GUEST_USER,
	};

	sample->cpu = item->cpu;
	sample->time = item->time;
	sample->ip = item->sample.ip;
	sample->tid = item->sample.tid;
	sample->cpumode = cpumodes[item->sample.mode];
	sample->misc = sample->cpumode;
}

u32 cpumsf_find_pid(struct machine *host, u32 tid)
{
	struct thread *thread;
	u32 pid;

	if (!tid)
		return 0;

	thread = machine__find_thread(host, -1, tid);
	pid = thread ? thread__pid(thread) : -1;
	thread__put(thread);
	return pid;
}
