// SPDX-License-Identifier: GPL-2.0
/* Finding an argument among those of an event, reading it from a record and comparing it. */
#include <stdlib.h>

#include "arg-values.h"
#include "bits.h"
#include "chars.h"
#include "eval.h"
#include "match.h"

/* Nothing is mapped this near to 0, on either side: NULL and the kernel's error pointers. */
#define NULL_PAGE	4096

/* A probe's record that is this long may have run out of room for its strings. */
#define FULL_PROBE_RECORD	3000
/* A system call's tracepoint copies this much, unless it is set up otherwise. */
#define SYSCALL_BUFFER		63
#define SYSCALL_CUT_MARK	"..."

const struct filter_arg *filter_event__find_arg(const struct filter_event *event, const char *name)
{
	for (const struct filter_arg *arg = event->args; arg && arg->name; arg++) {
		if (*arg->name == *name && !strcmp(arg->name, name))
			return arg;
	}
	return NULL;
}

/* What follows @prefix and @name in the name of @arg, or NULL. */
static const char *name_after(const struct filter_arg *arg, const char *prefix, const char *name)
{
	if (strncmp(arg->name, prefix, strlen(prefix)) ||
	    strncmp(arg->name + strlen(prefix), name, strlen(name)))
		return NULL;
	return arg->name + strlen(prefix) + strlen(name);
}

static const struct filter_arg *find_string(const struct filter_event *event, const char *prefix,
					    const char *name, const char *suffix)
{
	for (const struct filter_arg *arg = event->args; arg && arg->name; arg++) {
		const char *rest = name_after(arg, prefix, name);

		if (rest && !strcmp(rest, suffix) && arg->kind == FILTER_ARG_STRING)
			return arg;
	}
	return NULL;
}

static bool view_whole(struct filter_arg_view *view, const struct filter_arg *arg)
{
	if (arg) {
		*view = (struct filter_arg_view) {
			.arg = arg, .kind = arg->kind, .offset = arg->offset, .size = arg->size,
			.bits = arg->bits, .is_signed = arg->is_signed,
		};
	}
	return arg;
}

/* See FILTER_SIGNED_BITS_SUFFIX. */
static bool view_signed_bits(struct filter_arg_view *view, const struct filter_event *event,
			     const char *name)
{
	for (const struct filter_arg *arg = event->args; arg && arg->name; arg++) {
		const char *rest = name_after(arg, "", name);
		unsigned long bits;
		char *end;

		if (!rest || strncmp(rest, "_s", 2) || arg->kind != FILTER_ARG_NUMBER)
			continue;
		bits = strtoul(rest + 2, &end, 10);
		if (*end || !bits || bits > (unsigned long)arg->bits)
			continue;
		view_whole(view, arg);
		view->bits = bits;
		view->is_signed = true;
		return true;
	}
	return false;
}

/* NAME[N], of a tracepoint's array */
static bool view_element(struct filter_arg_view *view, const struct filter_event *event,
			 const struct filter_path *path)
{
	const struct filter_arg *array = filter_event__find_arg(event, path->variable);
	long index = path->nr_steps == 1 && !path->steps->member ? path->steps->index : -1;

	if (!array || !array->element_size || array->place != FILTER_ARG_INLINE || index < 0 ||
	    index >= array->size / array->element_size)
		return false;

	view_whole(view, array);
	view->kind = FILTER_ARG_NUMBER;
	view->size = array->element_size;
	view->offset += index * view->size;
	view->bits = 8 * view->size;
	return true;
}

static bool wants_string(const struct filter_test *test)
{
	return test->path->as_string || (test->nr_values && test->values->string);
}

bool filter_event__view_any_arg(const struct filter_event *event, const struct filter_test *test,
				struct filter_arg_view *view)
{
	const struct filter_path *path = test->path;
	/* A tracepoint's names are not cut. */
	const char *plain = path->nr_steps ? path->plain_field : path->variable;

	/* Since Linux 6.19, a system call's tracepoint also has the text that NAME points to. */
	if (!path->cast && wants_string(test) &&
	    view_whole(view, find_string(event, "__", plain, "_val")))
		return true;

	if (!view_whole(view, filter_event__find_arg(event, path->field)) &&
	    !view_whole(view, filter_event__find_arg(event, plain)) &&
	    !view_signed_bits(view, event, path->plain_field) && !view_element(view, event, path) &&
	    !view_whole(view, find_string(event, "", path->plain_field, FILTER_STRING_SUFFIX)))
		return false;

	view->cast_signed = path->cast == 's';
	if (path->cast_bits != view->bits || view->cast_signed != view->is_signed)
		view->cast_bits = path->cast_bits;
	return true;
}

bool filter_event__view_arg(const struct filter_event *event, const struct filter_test *test,
			    struct filter_arg_view *view)
{
	return filter_event__view_any_arg(event, test, view) &&
	       filter_test__suits_kind(test, view->kind);
}

static uint64_t widen(uint64_t number, int bits, bool is_signed)
{
	uint64_t mask = FILTER_BITS(0, bits);

	return is_signed && (number >> (bits - 1) & 1) ? number | ~mask : number & mask;
}

static bool read_number(const struct filter_arg_view *view, const struct filter_sample *sample,
			uint64_t *number)
{
	if (view->arg->place != FILTER_ARG_INLINE ||
	    !filter_sample__read_raw(sample, view->offset, view->size, number))
		return false;

	*number = widen(*number, view->bits, view->is_signed);
	if (view->cast_bits)
		*number = widen(*number, view->cast_bits, view->cast_signed);
	return true;
}

struct text {
	const char *at;
	size_t len;
	bool cut;	/* more may follow */
};

/* A path ends with a mark if it was cut. A buffer has neither that nor a NUL. */
static void find_cut(struct text *text, size_t room, enum filter_arg_cutter cutter,
		     const struct filter_sample *sample)
{
	size_t mark = strlen(SYSCALL_CUT_MARK);

	if (cutter == FILTER_ARG_CUT_BY_PROBE) {
		text->cut = sample->raw_size >= FULL_PROBE_RECORD && text->len < FILTER_MAX_STRING;
	} else if (cutter == FILTER_ARG_CUT_BY_SYSCALL && text->len == room) {
		text->cut = room >= SYSCALL_BUFFER;
	} else if (cutter == FILTER_ARG_CUT_BY_SYSCALL && text->len > mark) {
		text->cut = !memcmp(text->at + text->len - mark, SYSCALL_CUT_MARK, mark);
		text->len -= text->cut ? mark : 0;
	}
}

static bool read_string(const struct filter_arg_view *view, const struct filter_sample *sample,
			struct text *text)
{
	uint64_t offset = view->offset, size = view->size, word;

	if (view->arg->place == FILTER_ARG_NOWHERE)
		return false;
	if (view->arg->place != FILTER_ARG_INLINE) {
		/* A string that could not be read has not even its NUL. */
		if (!filter_sample__read_raw(sample, offset, sizeof(uint32_t), &word) ||
		    !(word >> 16))
			return false;
		offset = view->arg->place == FILTER_ARG_REL_LOC ? offset + sizeof(uint32_t) : 0;
		offset += word & UINT16_MAX;
		size = word >> 16;
	} else if (!size) {
		/* "char buf[]" runs to the end of the record. */
		size = sample->raw_size;
	}
	if (offset > sample->raw_size)
		return false;

	if (size > sample->raw_size - offset)
		size = sample->raw_size - offset;
	*text = (struct text) { .at = (const char *)sample->raw + offset };
	text->len = strnlen(text->at, size < FILTER_MAX_STRING ? size : FILTER_MAX_STRING);
	find_cut(text, size, view->arg->cutter, sample);
	return true;
}

static bool is_null(const struct filter_arg *pointer, const struct filter_sample *sample)
{
	struct filter_arg_view view;
	struct text text;
	uint64_t number;

	if (!view_whole(&view, pointer) || pointer->place == FILTER_ARG_NOWHERE)
		return false;
	if (view.kind == FILTER_ARG_STRING)
		return !read_string(&view, sample, &text);
	view.is_signed = true;
	return view.kind == FILTER_ARG_NUMBER && read_number(&view, sample, &number) &&
	       number + NULL_PAGE - 1 < 2 * NULL_PAGE - 1;
}

static bool is_bare(const struct filter_value *value, const char *word)
{
	return value->string && !value->quoted && !strcmp(value->string, word);
}

bool filter_value__is_null(const struct filter_value *value)
{
	return is_bare(value, "NULL") || is_bare(value, "nullptr");
}

bool filter_value__names_number(const struct filter_value *value, uint64_t *number)
{
	*number = filter_value__is_character(value) ? (uint8_t)*value->string :
						      is_bare(value, "true");
	return *number || is_bare(value, "false") || filter_value__is_null(value);
}

/* A number of either sign */
struct integer {
	uint64_t bits;
	bool negative;
};

static bool resolve(const struct filter_value *value, const struct filter_event *event,
		    const struct filter_sample *sample, struct integer *integer)
{
	struct filter_arg_view view;

	*integer = (struct integer) { value->number, value->negative };
	if (!value->string)
		return true;
	if (!view_whole(&view, filter_event__find_arg(event, value->constant_field)))
		return filter_value__names_number(value, &integer->bits);

	integer->bits = view.arg->constant;
	if (!view.arg->is_constant && (!sample || view.kind != FILTER_ARG_NUMBER ||
				       !read_number(&view, sample, &integer->bits)))
		return false;
	integer->negative = view.is_signed && (int64_t)integer->bits < 0;
	return true;
}

static bool is_less(struct integer a, struct integer b)
{
	return a.negative != b.negative ? a.negative : a.bits < b.bits;
}

static struct integer plus(struct integer a, int one)
{
	uint64_t sum = a.bits + one;

	return (struct integer) { sum, one < 0 ? a.negative || !a.bits : a.negative && sum };
}

/* As in C, 'fd == -1' holds for an unsigned value whose bits are all set. */
static struct integer convert(struct integer a, int bits, bool is_signed)
{
	if (!is_signed && a.negative && widen(a.bits, bits, true) == a.bits)
		return (struct integer) { widen(a.bits, bits, false), false };
	return a;
}

bool filter_test__interval(const struct filter_test *test, int index,
			   const struct filter_arg_view *view, const struct filter_event *event,
			   const struct filter_sample *sample, struct filter_interval *interval)
{
	bool is_signed = filter_arg_view__is_signed(view);
	int bits = filter_arg_view__bits(view);
	uint64_t top = FILTER_BITS(0, bits) >> is_signed;
	struct integer min = { is_signed ? ~top : 0, is_signed }, max = { top, false };
	struct integer first, last;

	if (!resolve(&test->values[index], event, sample, &first))
		return false;
	last = first;

	if (test->op == FILTER_OP_RANGE) {
		if (!resolve(&test->values[1], event, sample, &last))
			return false;
	} else if (test->op == FILTER_OP_LT || test->op == FILTER_OP_LE) {
		if (test->op == FILTER_OP_LT && !is_less(min, last))
			return false;
		last = test->op == FILTER_OP_LT ? plus(last, -1) : last;
		first = min;
	} else if (test->op == FILTER_OP_GT || test->op == FILTER_OP_GE) {
		if (test->op == FILTER_OP_GT && !is_less(first, max))
			return false;
		first = test->op == FILTER_OP_GT ? plus(first, 1) : first;
		last = max;
	} else {
		first = convert(first, bits, is_signed);
		last = first;
	}

	first = is_less(first, min) ? min : first;
	last = is_less(max, last) ? max : last;
	*interval = (struct filter_interval) { first.bits, last.bits };
	return !is_less(last, first);
}

uint64_t filter_test__bits(const struct filter_test *test, const struct filter_event *event,
			   const struct filter_sample *sample)
{
	struct integer mask;

	if (test->op == FILTER_OP_TRUE)
		return UINT64_MAX;
	return resolve(test->values, event, sample, &mask) ? mask.bits : 0;
}

static bool match_number(const struct filter_test *test, const struct filter_arg_view *view,
			 const struct filter_sample *sample, uint64_t number)
{
	struct filter_interval in;

	if (test->op == FILTER_OP_TRUE || test->op == FILTER_OP_BITS)
		return number & filter_test__bits(test, sample->event, sample);

	for (int i = 0; i < filter_test__nr_intervals(test); i++) {
		if (filter_test__interval(test, i, view, sample->event, sample, &in) &&
		    number - in.first <= in.last - in.first)
			return true;
	}
	return false;
}

/* What is known of a string that starts with @text, and may go on. */
static enum filter_match match_start(const struct filter_value *value, const struct text *text)
{
	size_t len = strlen(value->string);
	size_t fixed = value->glob ? strcspn(value->string, "*?") : len;

	if (strncmp(value->string, text->at, fixed < text->len ? fixed : text->len) ||
	    (fixed == len && len < text->len))
		return FILTER_MATCH_NO;
	if (fixed < len && value->string[len - 1] == '*' &&
	    filter_text__match(value->string, value->glob, text->at, text->len))
		return FILTER_MATCH_YES;
	return FILTER_MATCH_UNKNOWN;
}

/* Read a probe's string, with the help of the fields that were recorded for it. */
static bool read_probe_string(const struct filter_path *path, const struct filter_arg_view *view,
			      const struct filter_sample *sample, struct text *text)
{
	const struct filter_arg *address;
	struct filter_arg_view bound;
	uint64_t size;

	if (!read_string(view, sample, text)) {
		address = filter_event__find_arg(sample->event, path->address_field);
		*text = (struct text) { .at = "", .cut = true };
		return address && !is_null(address, sample);
	}
	if (view_whole(&bound, filter_event__find_arg(sample->event, path->bound_field)) &&
	    bound.kind == FILTER_ARG_NUMBER && read_number(&bound, sample, &size) &&
	    size <= text->len)
		*text = (struct text) { .at = text->at, .len = size };
	return true;
}

static enum filter_match match_string(const struct filter_test *test,
				      const struct filter_arg_view *view,
				      const struct filter_sample *sample)
{
	enum filter_match best = FILTER_MATCH_NO;
	const struct filter_value *value;
	struct text text;

	if (view->arg->cutter == FILTER_ARG_CUT_BY_PROBE ?
	    !read_probe_string(test->path, view, sample, &text) : !read_string(view, sample, &text))
		return FILTER_MATCH_NO;
	if (!text.cut)
		return filter_test__match_text(test, text.at, text.len) ? FILTER_MATCH_YES :
									  FILTER_MATCH_NO;

	filter_test__for_each_value(test, value) {
		enum filter_match match = match_start(value, &text);

		best = match > best ? match : best;
	}
	return best;
}

enum filter_match filter_test__match_arg(const struct filter_test *test,
					 const struct filter_sample *sample)
{
	const struct filter_path *path = test->path;
	struct filter_arg_view view;
	uint64_t number;

	if (!filter_event__view_arg(sample->event, test, &view))
		return FILTER_MATCH_NO;
	for (int i = 0; i < path->nr_steps; i++) {
		if (is_null(filter_event__find_arg(sample->event, path->pointer_fields[i]), sample))
			return FILTER_MATCH_NO;
	}

	if (view.kind == FILTER_ARG_STRING)
		return match_string(test, &view, sample);
	if (read_number(&view, sample, &number) && match_number(test, &view, sample, number))
		return FILTER_MATCH_YES;
	return FILTER_MATCH_NO;
}
