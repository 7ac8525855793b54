// SPDX-License-Identifier: GPL-2.0
/*
 * The format has no quoting. Its readers split a line at each ';' and take the last word
 * for the weight, so a name is changed where they would misread it, and nowhere else.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/zalloc.h>

#include "line.h"
#include "option.h"
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/trace-event.h"

#define UNKNOWN	"[unknown]"

/* Either may be NULL. The callchain cursor or the sample's location holds the references. */
struct folded_frame {
	const struct symbol *sym;
	const struct map *map;
};

static void push_frame(struct folded_line *line, const struct symbol *sym, const struct map *map)
{
	if (line->nr_frames == line->max_frames) {
		size_t max = 2 * line->max_frames + 16;
		struct folded_frame *frames = reallocarray(line->frames, max, sizeof(*frames));

		if (!frames) {
			line->err = -ENOMEM;
			return;
		}
		line->frames = frames;
		line->max_frames = max;
	}
	line->frames[line->nr_frames++] = (struct folded_frame){ sym, map };
}

static void push_callchain(struct folded_line *line, struct perf_sample *sample,
			   struct thread *thread)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct strlist *stop_at = symbol_conf.bt_stop_list;
	struct callchain_cursor_node *node;

	if (!cursor) {
		line->err = -ENOMEM;
		return;
	}
	if (thread__resolve_callchain(thread, cursor, sample, /*parent=*/NULL, /*root_al=*/NULL,
				      scripting_max_stack))
		return;

	callchain_cursor_commit(cursor);
	while ((node = callchain_cursor_current(cursor))) {
		/* A cookie is no address. It stands for user frames that never came. */
		if (sample->deferred_callchain && node->ip == sample->deferred_cookie)
			push_frame(line, NULL, NULL);
		else
			push_frame(line, node->ms.sym, node->ms.map);

		if (stop_at && node->ms.sym && strlist__has_entry(stop_at, node->ms.sym->name))
			break;
		callchain_cursor_advance(cursor);
	}
}

/* The length of the UTF-8 character of several bytes at @s, or 0 if it is not well formed. */
static size_t multibyte_length(const unsigned char *s)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t len = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;
	u32 code = s[0] & (0x7f >> len);

	if (s[0] < 0xc0 || s[0] >= 0xf8)
		return 0;

	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	if (code < smallest[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return len;
}

/* inferno reads only UTF-8, and the kernel may cut a comm in the middle of a character. */
static void replace_bad_bytes(char *name)
{
	unsigned char *s = (unsigned char *)name;

	while (*s) {
		size_t len = 1;

		if (*s == ';')
			*s = ':';
		else if (*s < ' ')
			*s = ' ';
		else if (*s >= 0x80)
			len = multibyte_length(s);

		if (len)
			s += len;
		else
			*s++ = '?';
	}
}

/* In "a;worker 2 70", FlameGraph and inferno take 2 and 70 for a weight before and after. */
static void join_last_number(char *name, char *end)
{
	while (end > name && (isdigit(end[-1]) || end[-1] == '.'))
		end--;
	if (end > name && end[-1] == ' ')
		end[-1] = '_';
}

static void add(struct folded_line *line, const char *text)
{
	if (!line->err)
		line->err = strbuf_addstr(&line->text, text);
}

static void add_name(struct folded_line *line, const char *name)
{
	size_t start = line->text.len;

	add(line, *name ? name : UNKNOWN);
	replace_bad_bytes(line->text.buf + start);
	join_last_number(line->text.buf + start, line->text.buf + line->text.len);
}

static void add_number(struct folded_line *line, char before, int number)
{
	if (!line->err)
		line->err = strbuf_addf(&line->text, "%c%d", before, number);
}

/* "comm", "comm-pid" or "comm-pid/tid", as FlameGraph's stackcollapse-perf.pl has it. */
static void add_task(struct folded_line *line, const struct perf_sample *sample,
		     struct thread *thread, unsigned int flags)
{
	if (!(flags & FOLDED_NO_COMM)) {
		add_name(line, thread__comm_str(thread) ?: "");
		for (char *s = line->text.buf; (s = strchr(s, ' '));)
			*s = '_';
	} else if (flags & (FOLDED_PID | FOLDED_TID)) {
		add(line, "task");
	}

	if (flags & (FOLDED_PID | FOLDED_TID))
		add_number(line, '-', sample->pid);
	if (flags & FOLDED_TID)
		add_number(line, '/', sample->tid);
}

/* For code without a symbol: "[libc.so.6]", or a name such as "[vdso]" as it is. */
static void add_file(struct folded_line *line, const struct dso *dso)
{
	const char *path = dso__name(dso), *slash = strrchr(path, '/');

	if (path[0] == '[') {
		add_name(line, path);
		return;
	}
	add(line, "[");
	add_name(line, slash ? slash + 1 : path);
	add(line, "]");
}

/* The suffixes by which FlameGraph and inferno colour a frame. */
static const char *annotation(const struct symbol *sym, const struct dso *dso)
{
	if (dso && dso__kernel(dso))
		return "_[k]";
	if (sym && symbol__inlined(sym))
		return "_[i]";
	if (dso && is_perf_pid_map_name(dso__name(dso)))
		return "_[j]";
	return "";
}

static void add_frame(struct folded_line *line, const struct folded_frame *frame,
		      unsigned int flags)
{
	const struct dso *dso = frame->map ? map__dso(frame->map) : NULL;

	if (line->text.len)
		add(line, ";");

	if (frame->sym)
		add_name(line, frame->sym->name);
	else if (dso)
		add_file(line, dso);
	else
		add(line, UNKNOWN);

	if (flags & FOLDED_ANNOTATE)
		add(line, annotation(frame->sym, dso));
}

int folded_line__build(struct folded_line *line, struct perf_sample *sample,
		       struct addr_location *al, unsigned int flags)
{
	line->err = strbuf_setlen(&line->text, 0);
	line->nr_frames = 0;

	if (symbol_conf.use_callchain && sample->callchain)
		push_callchain(line, sample, al->thread);
	if (!line->nr_frames)
		push_frame(line, al->sym, al->map);

	add_task(line, sample, al->thread, flags);
	for (size_t i = line->nr_frames; i > 0; i--)
		add_frame(line, &line->frames[i - 1], flags);
	return line->err;
}

void folded_line__exit(struct folded_line *line)
{
	strbuf_release(&line->text);
	zfree(&line->frames);
}
