// SPDX-License-Identifier: GPL-2.0
/* Which back end runs a filter in the kernel. */
#include <errno.h>

#include "live-private.h"
#include "pin.h"
#include "util/kernel-support/features.h"

static const struct live_backend *ebpf_backend(void)
{
	char text[256];

	if (live_kernel__may_load())
		return &live_backend_compiled;
	if (kernel_has(KERNEL_PREPARED_SAMPLE) &&
	    filter_pin__state(text, sizeof(text)) == FILTER_PIN_READY)
		return &live_backend_pinned;
	return NULL;
}

const struct live_backend *live_backend__choose(void)
{
	return kernel_has(KERNEL_SAMPLE_FILTER) ? &live_backend_classic : ebpf_backend();
}

static int no_member(void *priv __maybe_unused, const char *type __maybe_unused,
		     const char *path __maybe_unused, struct filter_member *found __maybe_unused)
{
	return -ENOENT;
}

static int no_kfunc(void *priv __maybe_unused, const char *name __maybe_unused)
{
	return -ENOENT;
}

static bool needs_btf(const struct live_filter *live)
{
	struct filter_kernel without = live->kernel;

	without.member = no_member;
	without.kfunc = no_kfunc;
	return filter_kernel__lacks(&without, live->plan.sources);
}

/* A classic program cannot count its own drops, and an event with ':S' will not ask for them. */
static bool kernel_counts_drops(struct evsel *evsel)
{
	if (evsel->core.fd)
		return evsel->core.attr.read_format & PERF_FORMAT_DROPPED;
	return !evsel->sample_read && !evsel__leader(evsel)->sample_read;
}

const struct live_backend *evsel__choose_backend(struct evsel *evsel, bool refused)
{
	struct filter_limits limits = FILTER_NO_LIMITS;

	if (!kernel_counts_drops(evsel) || !kernel_has(KERNEL_SAMPLE_FILTER))
		return ebpf_backend();
	if (refused)
		return ebpf_backend() ?: &live_backend_classic;
	if (!live_kernel__may_load())
		return &live_backend_classic;

	/* eBPF fetches lazily and may be longer, but for most sources it needs the kernel's BTF. */
	evsel__describe_kernel(evsel);
	if (((evsel->live_filter->plan.sources & FILTER_AHEAD_SOURCES) ||
	     needs_btf(evsel->live_filter)) && live_backend_classic.fits(evsel, &limits))
		return &live_backend_classic;
	return &live_backend_compiled;
}

/* Only a classic program is shown the sampled task. No program sees what is in AUX data. */
const struct live_backend *evsel__choose_late_backend(struct evsel *evsel)
{
	if (evsel__is_aux_event(evsel) || !kernel_counts_drops(evsel))
		return NULL;
	return kernel_has(KERNEL_SAMPLE_FILTER) ? &live_backend_classic : NULL;
}
