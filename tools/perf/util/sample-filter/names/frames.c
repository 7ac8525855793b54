// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "frames.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol_conf.h"
#include "util/thread.h"

/* Of those that are unwound, and apart from those, of the ones that the kernel has found. */
#define MAX_FRAMES	1024

/* With the user's registers, perf unwinds DWARF, or on arm64 finds a leaf function's caller. */
static bool needs_unwinding(const struct perf_sample *sample)
{
	return (sample->evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER) ||
	       evsel__has_branch_callstack(sample->evsel);
}

/* The options that say how a command shows call chains must not change what a filter keeps. */
static int unwind(struct callchain_cursor *cursor, struct thread *thread,
		  struct perf_sample *sample)
{
	bool inline_name = symbol_conf.inline_name, hide_unresolved = symbol_conf.hide_unresolved;
	bool branches = callchain_param.branch_callstack;
	bool stitch = thread__lbr_stitch_enable(thread);
	enum chain_order order = callchain_param.order;
	enum chain_key key = callchain_param.key;
	struct symbol *parent = NULL;
	int err;

	symbol_conf.inline_name = false;
	symbol_conf.hide_unresolved = false;
	callchain_param.branch_callstack = false;
	callchain_param.order = ORDER_CALLEE;
	callchain_param.key = CCKEY_FUNCTION;
	thread__set_lbr_stitch_enable(thread, false);

	err = __thread__resolve_callchain(thread, cursor, sample, &parent, /*root_al=*/NULL,
					  MAX_FRAMES, /*symbols=*/true);

	symbol_conf.inline_name = inline_name;
	symbol_conf.hide_unresolved = hide_unresolved;
	callchain_param.branch_callstack = branches;
	callchain_param.order = order;
	callchain_param.key = key;
	thread__set_lbr_stitch_enable(thread, stitch);
	return err;
}

static const struct ip_callchain *copy_from_cursor(struct call_frames *frames)
{
	struct callchain_cursor *cursor = frames->cursor;
	struct ip_callchain *chain = realloc(frames->chain, (1 + 2 * cursor->nr) * sizeof(u64));
	const struct callchain_cursor_node *node;

	if (!chain)
		return NULL;
	frames->chain = chain;
	chain->nr = 0;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		struct map *map = node->ms.map;
		bool kernel = map ? dso__kernel(map__dso(map)) : (s64)node->ip < 0;

		chain->ips[chain->nr++] = kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
		chain->ips[chain->nr++] = node->ip;
	}
	return chain;
}

const struct ip_callchain *call_frames__get(struct call_frames *frames, struct thread *thread,
					    struct perf_sample *sample)
{
	static const struct ip_callchain none;
	const struct ip_callchain *chain;

	if (!sample->callchain || !needs_unwinding(sample))
		return sample->callchain ?: &none;

	frames->unwinds |= sample->user_stack.size;
	if (!frames->cursor)
		frames->cursor = zalloc(sizeof(*frames->cursor));
	/* After any other error, the frames so far are all that there are. */
	if (!frames->cursor || unwind(frames->cursor, thread, sample) == -ENOMEM)
		return NULL;

	chain = copy_from_cursor(frames);
	callchain_cursor_reset(frames->cursor);
	return chain;
}

void call_frames__exit(struct call_frames *frames)
{
	struct callchain_cursor_node *node, *next;

	for (node = frames->cursor ? frames->cursor->first : NULL; node; node = next) {
		next = node->next;
		map_symbol__exit(&node->ms);
		free(node);
	}
	free(frames->cursor);
	free(frames->chain);
}
