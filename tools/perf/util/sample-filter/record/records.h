/* SPDX-License-Identifier: GPL-2.0 */
/* A buffer of whole records, as the kernel has written them. */
#ifndef __PERF_SAMPLE_FILTER_RECORDS_H
#define __PERF_SAMPLE_FILTER_RECORDS_H

#include <string.h>
#include <perf/event.h>

/* A record that a filter has dropped gets this type, which the kernel does not use. */
#define DROPPED_RECORD	0

/* The record at @at, or NULL if no whole one is there: an overwritten buffer may end so. */
static inline union perf_event *records__at(void *data, size_t size, size_t at)
{
	union perf_event *event = data + at;

	if (size - at < sizeof(event->header) || !event->header.size ||
	    size - at < event->header.size)
		return NULL;
	return event;
}

#define records__for_each(data, bytes, at, event) \
	for ((at) = 0; ((event) = records__at(data, bytes, at)); (at) += (event)->header.size)

/* Or is it one PERF_RECORD_AUXTRACE, followed by its data? */
static inline bool records__are_aux_data(const void *data)
{
	return ((const struct perf_event_header *)data)->type == PERF_RECORD_AUXTRACE;
}

/* Close the gaps that dropped records leave. Returns the new size. */
static inline size_t records__compact(void *data, size_t size)
{
	size_t at = 0, end = 0;
	union perf_event *event;

	while ((event = records__at(data, size, at))) {
		size_t len = event->header.size;

		if (event->header.type != DROPPED_RECORD) {
			memmove(data + end, event, len);
			end += len;
		}
		at += len;
	}
	return end;
}

#endif /* __PERF_SAMPLE_FILTER_RECORDS_H */
