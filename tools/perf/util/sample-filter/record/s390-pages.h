/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf stage for s390's rbd000, whose samples are entries in pages of AUX data. The
 * pages are decoded as they will be from the file, and an entry that the filter rejects is
 * cleared and marked invalid where it lies. So the others keep their times and their
 * diagnostic data.
 */
#ifndef __PERF_SAMPLE_FILTER_S390_PAGES_H
#define __PERF_SAMPLE_FILTER_S390_PAGES_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/s390-cpumsf/decoder/decoder.h"

struct evsel;
struct perf_record_auxtrace;
struct perf_sample;
struct record_opts;

typedef bool s390_pages_keeps_fn(void *priv, struct perf_sample *sample);

/* All zeros, it has nothing to judge. */
struct s390_pages {
	struct evsel *evsel;
	s390_pages_keeps_fn *keeps;
	void *priv;
	struct cpumsf_decoder decoder;
};

/* Refuse a filter that would judge by what s390 does not give, and note where it gives less. */
int evsel__check_s390_filter(struct evsel *evsel, const struct record_opts *opts);
/* How long an entry may stay in the AUX buffer before the kernel reports it, in nanoseconds. */
u64 s390_pages__max_delay(const struct evsel *evsel, const struct record_opts *opts);

/* @keeps is asked about each entry, as a sample that lacks its pid. */
void s390_pages__init(struct s390_pages *pages, struct evsel *evsel, s390_pages_keeps_fn *keeps,
		      void *priv);
void s390_pages__exit(struct s390_pages *pages);

/*
 * Take the pages that follow @record, and raise *@last_time to the time of its last entry.
 * They must stay where they are until that time has been judged. Returns 0 or -ENOMEM.
 */
int s390_pages__add(struct s390_pages *pages, struct perf_record_auxtrace *record, u64 *last_time);
/* Every page that is older than what is about to be judged has been added. */
void s390_pages__complete(struct s390_pages *pages);
/* Judge the entries that are older than @before. Returns 0 or a negative errno. */
int s390_pages__judge(struct s390_pages *pages, u64 before);

#endif /* __PERF_SAMPLE_FILTER_S390_PAGES_H */
