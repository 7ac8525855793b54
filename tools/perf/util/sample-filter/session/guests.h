/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Outside perf kvm, perf hides the samples that were taken in a guest. A filter that tests
 * 'mode' has said which modes are wanted, so the guest samples that it keeps are shown.
 * They belong to the host's vCPU thread, and have no symbols.
 */
#ifndef __PERF_FILE_FILTER_GUESTS_H
#define __PERF_FILE_FILTER_GUESTS_H

#include <stdio.h>

struct addr_location;
struct evsel;
struct perf_sample;

/* For a sample whose @al has HIST_FILTER__GUEST. */
void file_filter__show_guest(const struct perf_sample *sample, struct addr_location *al);

/* Tell of sample_counts.hidden_guests, as evsel__fprintf_drops() does of the drops. */
size_t evsel__fprintf_hidden_guests(struct evsel *evsel, FILE *fp);
int evsel__scnprintf_hidden_guests(struct evsel *evsel, char *buf, size_t size);

#endif /* __PERF_FILE_FILTER_GUESTS_H */
