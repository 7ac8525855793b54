// SPDX-License-Identifier: GPL-2.0
#include "swap-native.h"

#include <errno.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"

/* Store two u32 in the sample's word that follows the fields in @fields_before. */
static void put_pair(union perf_event *event, u64 fields_before, u32 first, u32 second)
{
	u32 pair[] = { first, second };

	memcpy(&event->sample.array[hweight64(fields_before)], pair, sizeof(pair));
}

void perf_event__make_native(union perf_event *event, struct evlist *evlist,
			     const struct perf_sample *sample)
{
	const u64 before_tid = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP;
	const u64 before_cpu = before_tid | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
			       PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	struct evsel *evsel;
	u64 type;

	if (event->header.type >= PERF_RECORD_USER_TYPE_START)
		return;

	evsel = evlist__event2evsel(evlist, event);
	if (!evsel)
		return;
	type = evsel->core.attr.sample_type;

	if (event->header.type != PERF_RECORD_SAMPLE) {
		size_t size = evsel__event_size(evsel, event), id_size = evsel__id_hdr_size(evsel);

		if (evsel->core.attr.sample_id_all && size >= sizeof(event->header) + id_size)
			perf_event__synthesize_id_sample((void *)event + size - id_size, type,
							 sample);
		return;
	}

	if (type & PERF_SAMPLE_TID)
		put_pair(event, type & before_tid, sample->pid, sample->tid);
	if (type & PERF_SAMPLE_CPU)
		put_pair(event, type & before_cpu, sample->cpu, 0);

	/* Parsing swapped the raw data back to the file's order, and its size field with it. */
	if (type & PERF_SAMPLE_RAW && sample->raw_data)
		memcpy(sample->raw_data - sizeof(u32), &sample->raw_size, sizeof(u32));
}

/*
 * The layout of each header feature, one character for each field:
 *
 * 4, 8: a number of that many bytes	s: a string, after its size
 * [...]: a count, and that many times	(...): once for each CPU
 * {...}: until the data ends		n: the number of CPUs
 * z: the size of an attribute		a: an attribute
 * i: a count of IDs			I: those IDs
 *
 * Data may end early: newer versions of perf have appended fields.
 */
static const char * const layouts[HEADER_LAST_FEATURE] = {
	[HEADER_TRACING_DATA]	 = "",	/* states its own byte order */
	[HEADER_HOSTNAME]	 = "s",
	[HEADER_OSRELEASE]	 = "s",
	[HEADER_VERSION]	 = "s",
	[HEADER_ARCH]		 = "s",
	[HEADER_NRCPUS]		 = "n4",
	[HEADER_CPUDESC]	 = "s",
	[HEADER_CPUID]		 = "s",
	[HEADER_TOTAL_MEM]	 = "8",
	[HEADER_CMDLINE]	 = "[s]",
	[HEADER_EVENT_DESC]	 = "4z{aisI}",
	[HEADER_CPU_TOPOLOGY]	 = "[s][s](44)[s](4)",
	[HEADER_NUMA_TOPOLOGY]	 = "[488s]",
	[HEADER_PMU_MAPPINGS]	 = "[4s]",
	[HEADER_GROUP_DESC]	 = "[s44]",
	[HEADER_CACHE]		 = "4[4444sss]",
	[HEADER_SAMPLE_TIME]	 = "88",
	[HEADER_MEM_TOPOLOGY]	 = "{8}",
	[HEADER_CLOCKID]	 = "8",
	[HEADER_COMPRESSED]	 = "{4}",
	[HEADER_CPU_PMU_CAPS]	 = "[ss]",
	[HEADER_CLOCK_DATA]	 = "4488",
	[HEADER_HYBRID_TOPOLOGY] = "[ss]",
	[HEADER_PMU_CAPS]	 = "[[ss]s]",
	[HEADER_E_MACHINE]	 = "44",
	[HEADER_CLN_SIZE]	 = "4",
};

struct walk {
	u8 *data;
	size_t left;
	bool overrun;
	u32 nr_cpus;
	u32 attr_size;
	u32 nr_ids;
};

static void *take(struct walk *w, size_t size)
{
	if (size > w->left) {
		w->overrun = true;
		w->left = 0;
		return NULL;
	}
	w->left -= size;
	w->data += size;
	return w->data - size;
}

/* Swap a number of @size bytes in place. The result is its value only if @size is 4. */
static u32 swap_number(struct walk *w, size_t size)
{
	u8 *bytes = take(w, size);
	u32 value = 0;

	for (size_t i = 0; bytes && i < size / 2; i++) {
		u8 first = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = first;
	}
	if (bytes)
		memcpy(&value, bytes, sizeof(value));
	return value;
}

static void swap_attr(struct walk *w)
{
	size_t size = min_t(size_t, w->attr_size, sizeof(struct perf_event_attr));
	void *bytes = take(w, w->attr_size);
	struct perf_event_attr attr = {};

	if (!bytes)
		return;
	memcpy(&attr, bytes, size);
	perf_event__attr_swap(&attr);
	memcpy(bytes, &attr, size);
}

static const char *group_end(const char *layout)
{
	for (int depth = 0; ; layout++) {
		depth += !!strchr("[({", *layout) - !!strchr("])}", *layout);
		if (!depth)
			return layout;
	}
}

/* Walk until the layout, or the group that @layout is in, ends. */
static void swap_fields(struct walk *w, const char *layout)
{
	for (; *layout && !strchr("])}", *layout) && w->left; layout++) {
		u32 count;

		switch (*layout) {
		case 's':
			take(w, swap_number(w, 4));
			break;
		case 'n':
			w->nr_cpus = swap_number(w, 4);
			break;
		case 'z':
			w->attr_size = swap_number(w, 4);
			break;
		case 'a':
			swap_attr(w);
			break;
		case 'i':
			w->nr_ids = swap_number(w, 4);
			break;
		case 'I':
			for (count = w->nr_ids; count && w->left; count--)
				swap_number(w, 8);
			break;
		case '[':
		case '(':
		case '{':
			count = *layout == '[' ? swap_number(w, 4) :
				*layout == '(' ? w->nr_cpus : UINT_MAX;
			for (; count && w->left; count--)
				swap_fields(w, layout + 1);
			layout = group_end(layout);
			break;
		default:
			swap_number(w, *layout - '0');
		}
	}
}

bool perf_feature__can_make_native(u64 feat)
{
	return feat < ARRAY_SIZE(layouts) && layouts[feat];
}

int perf_feature__make_native(u64 feat, void *data, size_t size, u32 *nr_cpus)
{
	struct walk w = { .data = data, .left = size, .nr_cpus = *nr_cpus };

	/* The empty end mark of an older perf's pipe can have the number of a real feature. */
	if (!size)
		return 0;
	if (!perf_feature__can_make_native(feat))
		return -EINVAL;

	swap_fields(&w, layouts[feat]);
	*nr_cpus = w.nr_cpus;
	return w.overrun ? -EINVAL : 0;
}
