// SPDX-License-Identifier: GPL-2.0
/* A tracepoint's format, as libtraceevent has parsed it, as arguments of the language. */
#include <stdlib.h>
#include <string.h>
#include <event-parse.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "trace-fields.h"
#include "util/evsel.h"
#include "util/sample-filter/lang/args.h"
#include "util/session.h"

static bool is_word_size(int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* libtraceevent also takes an array of u8 for a string, but a MAC address is none. */
static bool holds_text(const struct tep_format_field *field)
{
	return (field->flags & TEP_FIELD_IS_STRING) && strstr(field->type, "char") &&
	       !strchr(field->type, '*');
}

/* The format has every argument of a system call as an unsigned long, beside its C type. */
static void take_c_type(const struct tep_format_field *field, struct filter_arg *arg)
{
	static const struct {
		const char *name;
		int bits;	/* 0 for a long */
		bool is_signed;
	} types[] = {
		{ "int", 32, true }, { "pid_t", 32, true }, { "clockid_t", 32, true },
		{ "key_t", 32, true }, { "timer_t", 32, true }, { "mqd_t", 32, true },
		{ "key_serial_t", 32, true }, { "__s32", 32, true }, { "rwf_t", 32, true },
		{ "long", 0, true }, { "off_t", 0, true }, { "loff_t", 0, true },
		{ "unsigned int", 32, false }, { "unsigned", 32, false }, { "u32", 32, false },
		{ "__u32", 32, false }, { "uid_t", 32, false }, { "gid_t", 32, false },
		{ "umode_t", 16, false },
	};
	const char *type = field->type + (strncmp(field->type, "const ", 6) ? 0 : 6);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (strcmp(type, types[i].name))
			continue;
		arg->bits = types[i].bits ?: arg->bits;
		arg->is_signed = types[i].is_signed;
		if (!(field->flags & TEP_FIELD_IS_SIGNED))
			arg->ftrace = FILTER_ARG_WIDER_TYPE;
		else if (arg->bits != 8 * field->size || !arg->is_signed)
			arg->ftrace = FILTER_ARG_NOT_FTRACE;
	}
}

static bool is_probe(const struct tep_event *event)
{
	return event->format.fields && strstarts(event->format.fields->name, "__probe_");
}

static struct filter_arg describe(const struct tep_format_field *field)
{
	struct filter_arg arg = {
		.name = field->name, .kind = FILTER_ARG_OTHER, .place = FILTER_ARG_INLINE,
		.offset = field->offset, .size = field->size,
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
	};

	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		arg.place = field->flags & TEP_FIELD_IS_RELATIVE ? FILTER_ARG_REL_LOC :
								   FILTER_ARG_DATA_LOC;
	/* The format comes from a file. */
	if (arg.offset < 0 || arg.size < 0)
		return (struct filter_arg) { .name = field->name, .kind = FILTER_ARG_OTHER };

	if (field->flags & TEP_FIELD_IS_ARRAY) {
		arg.element_size = is_word_size(field->elementsize) ? field->elementsize : 0;
		arg.kind = holds_text(field) ? FILTER_ARG_STRING : FILTER_ARG_OTHER;
	} else if (arg.place == FILTER_ARG_INLINE && is_word_size(field->size)) {
		arg.kind = FILTER_ARG_NUMBER;
		arg.bits = 8 * field->size;
	}

	/* For ftrace a 'char *' is the text that it points to, and "char buf[]" is not known. */
	if (arg.size && (arg.kind == FILTER_ARG_STRING || !strstr(field->type, "char *")))
		arg.ftrace = FILTER_ARG_SAME_TYPE;

	if (!strcmp(field->event->system, "syscalls")) {
		arg.cutter = FILTER_ARG_CUT_BY_SYSCALL;
		if (arg.kind == FILTER_ARG_NUMBER)
			take_c_type(field, &arg);
	} else if (is_probe(field->event)) {
		arg.cutter = FILTER_ARG_CUT_BY_PROBE;
	}
	return arg;
}

/* evsel__tp_format() would give a recorded event this machine's format of the same id. */
static struct tep_event *format_of(struct evsel *evsel)
{
	const struct perf_session *session = evsel__session(evsel);

	if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	if (evsel->tp_format || evsel->tp_sys || !session || !session->data)
		return evsel__tp_format(evsel);
	if (!session->tevent.pevent)
		return NULL;
	return tep_find_event(session->tevent.pevent, evsel->core.attr.config);
}

const struct filter_arg *evsel__trace_fields(struct evsel *evsel)
{
	const struct tep_event *event = evsel->filter_args ? NULL : format_of(evsel);
	const struct tep_format_field *field;
	struct filter_arg *arg;
	size_t nr = 0;

	if (!event)
		return evsel->filter_args;

	/* A format that could be parsed only in part has fields, but no count of them. */
	for (field = event->format.fields; field; field = field->next)
		nr++;
	for (field = event->format.common_fields; field; field = field->next)
		nr++;

	arg = calloc(nr + 1, sizeof(*arg));
	evsel->filter_args = arg;
	for (field = event->format.fields; arg && field; field = field->next)
		*arg++ = describe(field);
	for (field = event->format.common_fields; arg && field; field = field->next)
		*arg++ = describe(field);
	return evsel->filter_args;
}
