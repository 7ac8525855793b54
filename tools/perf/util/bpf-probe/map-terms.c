// SPDX-License-Identifier: GPL-2.0
/*
 * The terms "map:M.value[INDICES]=N" and "map:M.event[INDICES]=E".
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <internal/xyarray.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "object.h"

struct slot_range {
	__u32 first, last;
};

struct map_term {
	struct list_head node;
	struct probe_object *object;
	char *text;
	const char *value;	/* what follows the '=' of @text */
	struct bpf_map *map;
	struct slot_range *ranges;
	int nr_ranges;
};

#define term_error(term, fmt, ...) \
	probe_object__error((term)->object, "%s: " fmt, (term)->text, ##__VA_ARGS__)

static void map_term__delete(struct map_term *term)
{
	list_del(&term->node);
	free(term->ranges);
	free(term->text);
	free(term);
}

/* Decimal, or hexadecimal with 0x. */
static bool parse_number(const char **pos, unsigned long long *value)
{
	const char *text = skip_spaces(*pos);
	char *end;

	if (!isdigit(*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, tolower(text[1]) == 'x' ? 16 : 10);
	*pos = skip_spaces(end);
	return !errno;
}

/* @pos is just after "value" or "event". */
static int parse_indices(struct map_term *term, const char *pos)
{
	__u32 slots = bpf_map__max_entries(term->map);

	term->ranges = calloc(strlen(pos), sizeof(*term->ranges));
	if (!term->ranges)
		return -ENOMEM;
	if (*pos == '=' || strstarts(pos, "[all]=")) {
		term->ranges[term->nr_ranges++].last = slots - 1;
		return 0;
	}

	do {
		unsigned long long first, last;

		pos++;
		if (!parse_number(&pos, &first))
			goto malformed;
		last = first;
		if (strstarts(pos, "...")) {
			pos += strlen("...");
			if (!parse_number(&pos, &last))
				goto malformed;
		}
		if (first > last)
			return term_error(term, "the range %llu...%llu runs backwards",
					  first, last);
		if (last >= slots)
			return term_error(term, "index %llu is out of range: the map has %u slots",
					  last, slots);
		term->ranges[term->nr_ranges++] = (struct slot_range){ first, last };
	} while (*pos == ',');
	if (strstarts(pos, "]="))
		return 0;
malformed:
	return term_error(term, "write indices as [1], [0,4], [2...3] or [all]");
}

/* Set each chosen slot to what @value_of gives for it. */
static int fill(struct map_term *term, const void *(*value_of)(__u32 slot, void *arg), void *arg)
{
	for (struct slot_range *range = term->ranges; range < term->ranges + term->nr_ranges;
	     range++) {
		for (__u32 slot = range->first; slot <= range->last; slot++) {
			if (bpf_map_update_elem(bpf_map__fd(term->map), &slot, value_of(slot, arg),
						BPF_ANY))
				return term_error(term, "cannot set slot %u: %s", slot,
						  strerror(errno));
		}
	}
	return 0;
}

static const void *same_value(__u32 slot __maybe_unused, void *value)
{
	return value;
}

static int set_values(struct map_term *term)
{
	unsigned int size = bpf_map__value_size(term->map);
	const char *pos = skip_spaces(term->value);
	bool negative = *pos == '-';
	unsigned long long number, limit;

	if (bpf_map__type(term->map) != BPF_MAP_TYPE_ARRAY)
		return term_error(term, "only a BPF_MAP_TYPE_ARRAY takes values");
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return term_error(term, "the map's values have %u bytes, not 1, 2, 4 or 8", size);

	pos += negative;
	if (!parse_number(&pos, &number) || *pos)
		return term_error(term, "the value must be a number of at most 64 bits");
	limit = negative ? 1ULL << (8 * size - 1) : ~0ULL >> (64 - 8 * size);
	if (number > limit)
		return term_error(term, "the value does not fit in %u byte%s", size,
				  size > 1 ? "s" : "");
	if (negative)
		number = -number;
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		number <<= 64 - 8 * size;
	return fill(term, same_value, &number);
}

/* Slot N gets the event on CPU N, so that BPF_F_CURRENT_CPU works; if none, the first. */
static const void *event_fd(__u32 slot, void *arg)
{
	struct evsel *evsel = arg;
	int index = perf_cpu_map__idx(evsel->core.cpus, (struct perf_cpu){ .cpu = slot });

	if (index < 0 || index >= xyarray__max_x(evsel->core.fd))
		index = 0;
	return xyarray__entry(evsel->core.fd, index, 0);
}

static int set_events(struct map_term *term)
{
	struct evsel *evsel = evlist__find_evsel_by_str(term->object->evlist, term->value);

	if (!evsel)
		return term_error(term,
				  "no event is named '%s': add one, as in -e bpf-output/no-inherit,name=%s/",
				  term->value, term->value);
	if (!evsel->core.fd || *(int *)xyarray__entry(evsel->core.fd, 0, 0) < 0)
		return term_error(term, "the event could not be opened");
	if (evsel->core.attr.inherit)
		return term_error(term,
				  "a map cannot hold an inherited event: use --no-inherit, or the event's no-inherit term");
	if (xyarray__max_y(evsel->core.fd) > 1 && !evsel->core.system_wide)
		return term_error(term,
				  "a map cannot hold an event of several threads: use -a, -C, or -t with one thread");
	return fill(term, event_fd, evsel);
}

static bool spells(const char *start, const char *end, const char *word)
{
	return start && start + strlen(word) == end && strstarts(start, word);
}

/* Owns @text. A term that names an event stays on the object's list until events are open. */
static int apply_term(struct probe_object *object, char *text)
{
	struct map_term *term = text ? zalloc(sizeof(*term)) : NULL;
	char *name, *field, *rest;
	bool is_event;
	int err;

	if (!term) {
		free(text);
		return -ENOMEM;
	}
	*term = (struct map_term){ .object = object, .text = text, .value = strchr(text, '=') };
	list_add_tail(&term->node, &object->event_terms);

	name = text + strlen("map:");
	rest = name + strcspn(name, "[=");
	field = memrchr(name, '.', rest - name);
	is_event = spells(field, rest, ".event");
	if (!term->value || !(is_event || spells(field, rest, ".value")))
		return term_error(term,
				  "write map:NAME.value[INDICES]=N or map:NAME.event[INDICES]=E");
	term->value++;

	*field = '\0';
	term->map = bpf_object__find_map_by_name(object->bpf, name);
	*field = '.';
	if (!term->map)
		return term_error(term, "there is no map named '%.*s'", (int)(field - name), name);

	err = parse_indices(term, rest);
	if (!err && !is_event) {
		err = set_values(term);
		map_term__delete(term);
	} else if (!err && bpf_map__type(term->map) != BPF_MAP_TYPE_PERF_EVENT_ARRAY) {
		err = term_error(term, "only a BPF_MAP_TYPE_PERF_EVENT_ARRAY takes events");
	}
	return err;
}

/* The length of the first term: a comma between brackets does not end it. */
static size_t term_len(const char *terms)
{
	bool in_brackets = false;
	size_t len;

	for (len = 0; terms[len] && (in_brackets || terms[len] != ','); len++) {
		if (terms[len] == '[' || terms[len] == ']')
			in_brackets = terms[len] == '[';
	}
	return len;
}

/* Whether the object has a map named BPF_PROBE_STDOUT that no term gives an event. */
static bool stdout_is_unset(struct probe_object *object)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object->bpf, BPF_PROBE_STDOUT);
	struct map_term *term;

	list_for_each_entry(term, &object->event_terms, node) {
		if (term->map == map)
			return false;
	}
	return map;
}

int probe_object__apply_terms(struct probe_object *object, const char *terms,
			      struct strbuf *others)
{
	int err = 0;

	while (!err && *(terms = skip_spaces(terms))) {
		int len = term_len(terms);

		if (strstarts(terms, "map:"))
			err = apply_term(object, strndup(terms, len));
		else
			err = strbuf_addf(others, "%s%.*s", others->len ? "," : "", len, terms);
		terms += len + (terms[len] == ',');
	}
	if (!err && stdout_is_unset(object))
		err = apply_term(object,
				 strdup("map:" BPF_PROBE_STDOUT ".event=" BPF_PROBE_STDOUT));
	return err;
}

bool probe_object__wants_stdout(struct probe_object *object)
{
	struct map_term *term;

	list_for_each_entry(term, &object->event_terms, node) {
		if (!strcmp(term->value, BPF_PROBE_STDOUT))
			return true;
	}
	return false;
}

int probe_object__fill_event_maps(struct probe_object *object)
{
	struct map_term *term;
	int err = 0;

	list_for_each_entry(term, &object->event_terms, node)
		err = err ?: set_events(term);
	return err;
}

void probe_object__free_terms(struct probe_object *object)
{
	while (!list_empty(&object->event_terms))
		map_term__delete(list_first_entry(&object->event_terms, struct map_term, node));
}
