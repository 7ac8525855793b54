// SPDX-License-Identifier: GPL-2.0
/*
 * A probe's fields for perf trace. Its own printer is made for system calls: it hides zeros,
 * takes each number for a long, and reads a meaning into names such as "flags".
 */
#include <stdio.h>
#include <event-parse.h>
#include <linux/string.h>

#include "util/evsel.h"
#include "util/sample.h"
#include "call-events.h"

void call_events__fprintf_fields(const struct perf_sample *sample, bool names, FILE *out)
{
	const struct tep_event *format = evsel__tp_format(sample->evsel);
	struct trace_seq text;

	if (!format)
		return;
	trace_seq_init(&text);
	for (struct tep_format_field *field = format->format.fields; field; field = field->next) {
		const char *quote = field->flags & TEP_FIELD_IS_STRING ? "\"" : "";

		if (strstarts(field->name, "__probe_"))
			continue;
		trace_seq_printf(&text, "%s%s%s%s", text.len ? ", " : "", names ? field->name : "",
				 names ? ": " : "", quote);
		tep_print_field_content(&text, sample->raw_data, sample->raw_size, field);
		trace_seq_puts(&text, quote);
	}
	trace_seq_do_fprintf(&text, out);
	trace_seq_destroy(&text);
}
