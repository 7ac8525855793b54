/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_FILTER_TRACE_FIELDS_H
#define __PERF_SAMPLE_FILTER_TRACE_FIELDS_H

#include <stddef.h>
#include <linux/compiler.h>

struct evsel;
struct filter_arg;

#ifdef HAVE_LIBTRACEEVENT
/* evsel->filter_args. Unless a probe has set that, it is made from the format, or NULL. */
const struct filter_arg *evsel__trace_fields(struct evsel *evsel);
#else
static inline const struct filter_arg *evsel__trace_fields(struct evsel *evsel __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_SAMPLE_FILTER_TRACE_FIELDS_H */
