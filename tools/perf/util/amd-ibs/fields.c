// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "fields.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/sample.h"
#include "util/sample-filter/common/event.h"
#include "util/sample-filter/lang/eval.h"
#include "util/sample-filter/pmu/ibs.h"
#include "util/session.h"
#include "util/sort.h"

/* Of the longest value: "0x" and 16 digits. */
#define VALUE_LEN	18

struct ibs_column {
	struct perf_hpp_fmt fmt;
	const struct filter_field *field;
};

static const char *format_value(const struct filter_field *field, u64 value,
				char text[VALUE_LEN + 1])
{
	if (field->type == FILTER_TYPE_BYTES)
		scnprintf(text, VALUE_LEN + 1, "0x%" PRIx64, value);
	else
		scnprintf(text, VALUE_LEN + 1, "%" PRIu64, value);
	return text;
}

static const struct filter_field *find_field(const char *name)
{
	static const struct filter_field * const tables[] = { filter_ibs_fields, NULL };

	return filter_field__find(tables, name, strlen(name));
}

/* Does any event have @field? @name is what the user has asked for. */
static int check_recorded(struct evlist *evlist, const char *name, const struct filter_field *field)
{
	struct perf_session *session = evlist ? evlist__session(evlist) : NULL;
	struct evsel *evsel;

	/* A pipe has not described its events yet, and perf top has not set its own up. */
	if (!session || !session->data || !perf_session__env(session)->arch)
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		struct filter_event event;

		recorded_event__describe(evsel, &event);
		if (filter_field__sampled(field, &event))
			return 0;
	}
	ui__error("The recording has no '%s': record with 'perf record -R -e %s//'\n", name,
		  field->pmus[0]->name);
	return -EINVAL;
}

int evlist__check_ibs_fields(struct evlist *evlist)
{
	/* Every IBS sample has this one. */
	return check_recorded(evlist, "ibs", find_field("ibs.caps"));
}

void perf_sample__fprintf_ibs(const struct perf_sample *sample, struct evsel *evsel, FILE *fp)
{
	const struct filter_field *field;
	struct filter_event event;
	char text[VALUE_LEN + 1];
	uint64_t value;

	recorded_event__describe(evsel, &event);
	filter_fields__for_each_in(filter_ibs_fields, field) {
		if (filter_field__read_raw(field, &event, sample->raw_data, sample->raw_size,
					   &value))
			fprintf(fp, " %s=%s", field->name, format_value(field, value, text));
	}
}

static const struct filter_field *field_of(const struct perf_hpp_fmt *fmt)
{
	return container_of(fmt, const struct ibs_column, fmt)->field;
}

static bool read_entry(const struct perf_hpp_fmt *fmt, struct hist_entry *he, uint64_t *value)
{
	struct filter_event event;

	if (!he->raw_data)
		return false;
	recorded_event__describe(hists_to_evsel(he->hists), &event);
	return filter_field__read_raw(field_of(fmt), &event, he->raw_data, he->raw_size, value);
}

static int64_t column_cmp(struct perf_hpp_fmt *fmt, struct hist_entry *a, struct hist_entry *b)
{
	uint64_t left, right;
	bool has_left = read_entry(fmt, a, &left), has_right = read_entry(fmt, b, &right);

	if (!has_left || !has_right)
		return has_left - has_right;
	return (left < right) - (left > right);
}

static int column_width(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp __maybe_unused,
			struct hists *hists __maybe_unused)
{
	const struct filter_field *field = field_of(fmt);
	char text[VALUE_LEN + 1];
	u64 largest = UINT64_MAX >> (64 - __builtin_popcountll(field->mask));

	return fmt->user_len ?: (int)max(strlen(field->name),
					 strlen(format_value(field, largest, text)));
}

static int print_cell(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, const char *text)
{
	int width = column_width(fmt, hpp, NULL);

	return scnprintf(hpp->buf, hpp->size, "%*.*s", width, width, text);
}

static int column_header(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp,
			 struct hists *hists __maybe_unused, int line __maybe_unused,
			 int *span __maybe_unused)
{
	return print_cell(fmt, hpp, fmt->name);
}

static int column_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	char text[VALUE_LEN + 1];
	uint64_t value;

	if (!read_entry(fmt, he, &value))
		return print_cell(fmt, hpp, "N/A");
	return print_cell(fmt, hpp, format_value(field_of(fmt), value, text));
}

bool perf_hpp__is_ibs_column(const struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == column_cmp;
}

static bool column_equal(struct perf_hpp_fmt *a, struct perf_hpp_fmt *b)
{
	return perf_hpp__is_ibs_column(a) && perf_hpp__is_ibs_column(b) &&
	       field_of(a) == field_of(b);
}

static void column_free(struct perf_hpp_fmt *fmt)
{
	free(container_of(fmt, struct ibs_column, fmt));
}

struct perf_hpp_fmt *ibs_column__dup(const struct perf_hpp_fmt *fmt)
{
	struct ibs_column *column = memdup(container_of(fmt, const struct ibs_column, fmt),
					   sizeof(*column));

	if (!column)
		return NULL;
	INIT_LIST_HEAD(&column->fmt.list);
	INIT_LIST_HEAD(&column->fmt.sort_list);
	return &column->fmt;
}

bool ibs_column__exists(const char *name)
{
	return find_field(name);
}

static struct perf_hpp_fmt *new_column(const struct filter_field *field, int level)
{
	const struct ibs_column column = {
		.fmt = {
			.name		= field->name,
			.header		= column_header,
			.width		= column_width,
			.entry		= column_entry,
			.cmp		= column_cmp,
			.collapse	= column_cmp,
			.sort		= column_cmp,
			.equal		= column_equal,
			.free		= column_free,
			.level		= level,
		},
		.field = field,
	};

	return ibs_column__dup(&column.fmt);
}

int ibs_column__add_sort(struct perf_hpp_list *list, const char *name, struct evlist *evlist,
			 int level)
{
	const struct filter_field *field = find_field(name);
	struct perf_hpp_fmt *fmt;

	if (check_recorded(evlist, field->name, field))
		return -ENODATA;

	fmt = new_column(field, level);
	if (!fmt)
		return -ENOMEM;
	perf_hpp_list__register_sort_field(list, fmt);
	return 0;
}

int ibs_column__add_output(struct perf_hpp_list *list, const char *name)
{
	struct perf_hpp_fmt *fmt = new_column(find_field(name), 0);

	if (!fmt)
		return -ENOMEM;
	perf_hpp_list__column_register(list, fmt);
	return 0;
}
