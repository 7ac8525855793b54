// SPDX-License-Identifier: GPL-2.0
/*
 * A large program is sampled at too many addresses to remember each. So a location stands
 * for the addresses in a block that have one symbol, and its text has a gap for the offset.
 */
#include "locations.h"

#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>

#include "fput.h"
#include "place-cache.h"
#include "util/addr_location.h"
#include "util/dso.h"
#include "util/evsel_fprintf.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"

#define BLOCK_SIZE	64
#define MAX_TEXT	4096
#define STORE_SIZE	(4 << 20)
/* Printing it a second time, for the cache, pays only if a block comes again and again. */
#define REMEMBER_AT	3

struct location {
	u64 symbol;		/* the address of its start */
	u8 first, last;		/* the addresses in the block that it is for */
	u16 head_len;		/* of the text up to the offset; 0 if it has none */
	u16 tail_len;
	char text[];		/* the head and the tail, each with a NUL */
};

struct locations {
	/* Only what has been printed is here, so it has passed options such as --tid and --dsos. */
	struct place_cache threads;
	struct thread *held[1 << PLACE_CACHE_BITS];	/* the references of those */
	struct place_cache blocks;	/* by address space: a count of samples, then a location */
	size_t stored;
	u64 store[STORE_SIZE / sizeof(u64)];

	/* Of the last sample */
	struct place *thread, *block;	/* or NULL */
	unsigned int print_opts;

	FILE *stream;			/* writes to @printed */
	char *printed;
	size_t printed_len;
};

struct locations *locations__new(void)
{
	struct locations *locations = zalloc(sizeof(*locations));

	if (locations)
		locations->stream = open_memstream(&locations->printed, &locations->printed_len);
	if (locations && !locations->stream)
		zfree(&locations);
	return locations;
}

void locations__delete(struct locations *locations)
{
	if (!locations)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(locations->held); i++)
		thread__put(locations->held[i]);
	fclose(locations->stream);
	free(locations->printed);
	free(locations);
}

struct thread *locations__find(struct locations *locations, struct machine *machine,
			       struct perf_sample *sample, unsigned int print_opts)
{
	const struct location *location;
	struct thread *thread;
	struct maps *maps;

	locations->thread = NULL;
	locations->block = NULL;
	locations->print_opts = print_opts;
	if (!sample || !place_cache__suits(sample, machine))
		return NULL;

	locations->thread = place_cache__find(&locations->threads, machine,
					      place_cache__thread(sample), 0, 0);
	thread = locations->thread->pointer;
	if (!thread)
		return NULL;

	maps = thread__maps(thread);
	locations->block = place_cache__find(&locations->blocks, machine, (unsigned long)maps,
					     print_opts << 8 | sample->cpumode,
					     sample->ip / BLOCK_SIZE);
	location = locations->block->pointer;
	if (locations->block->value <= REMEMBER_AT || sample->ip % BLOCK_SIZE < location->first ||
	    sample->ip % BLOCK_SIZE > location->last)
		return NULL;
	return thread;
}

void locations__print(const struct locations *locations, const struct perf_sample *sample, FILE *fp)
{
	const struct location *location = locations->block->pointer;

	fput_hex(fp, sample->ip, 16);
	if (location->head_len) {
		fput_text(fp, location->text, location->head_len, 0);
		fput_hex(fp, sample->ip - location->symbol, 0);
	}
	fput_text(fp, location->text + location->head_len + 1, location->tail_len, 0);
}

/* How far an address can move down and up, and still be the same location */
struct reach {
	u64 down, up;
};

/* Symbols may overlap. The same one is found for as long as the search takes the same path. */
static void reach_in_map(struct reach *reach, const struct addr_location *al, u64 ip)
{
	const struct rb_node *node = dso__symbols(map__dso(al->map))->rb_root.rb_node;

	reach->down = min(reach->down, ip - map__start(al->map));
	reach->up = min(reach->up, map__end(al->map) - 1 - ip);

	while (node) {
		const struct symbol *sym = rb_entry(node, struct symbol, rb_node);
		u64 end = sym->end == sym->start ? sym->start + 1 : max(sym->start, sym->end);

		if (al->addr < sym->start) {
			reach->up = min(reach->up, sym->start - 1 - al->addr);
			node = node->rb_left;
		} else if (al->addr >= end) {
			reach->down = min(reach->down, al->addr - end);
			node = node->rb_right;
		} else {
			reach->down = min(reach->down, al->addr - sym->start);
			reach->up = min(reach->up, end - 1 - al->addr);
			break;
		}
	}
}

/* A JIT's maps may start at any address. */
static void reach_outside_maps(struct reach *reach, const struct addr_location *al, u64 ip)
{
	struct addr_location other;
	bool mapped = false;

	addr_location__init(&other);
	for (u64 i = 0; i < BLOCK_SIZE && !mapped; i++)
		mapped = thread__find_map(al->thread, al->cpumode, ip - reach->down + i, &other);
	addr_location__exit(&other);
	if (mapped)
		*reach = (struct reach) {};
}

/* Returns NULL if the store was full, and has been emptied. */
static struct location *allocate(struct locations *locations, size_t text_size)
{
	size_t size = PERF_ALIGN(sizeof(struct location) + text_size, sizeof(u64));
	struct location *location = (void *)locations->store + locations->stored;

	locations->stored += size;
	if (locations->stored <= sizeof(locations->store))
		return location;

	memset(&locations->blocks, 0, sizeof(locations->blocks));
	locations->stored = 0;
	return NULL;
}

/* Split what has been printed of @al: " SYMBOL+0x", the offset, and the rest. */
static struct location *store_text(struct locations *locations, const struct addr_location *al)
{
	const unsigned int with_offset = EVSEL__PRINT_SYM | EVSEL__PRINT_SYMOFFSET;
	const char *printed = locations->printed, *tail = printed;
	struct location *location = allocate(locations, locations->printed_len + 2);

	if (!location)
		return NULL;

	location->head_len = 0;
	if (al->sym && (locations->print_opts & with_offset) == with_offset) {
		location->head_len = strlen(" +0x") + strlen(al->sym->name);
		tail += location->head_len + strcspn(printed + location->head_len, " ");
	}
	location->tail_len = strlen(tail);
	*(char *)mempcpy(location->text, printed, location->head_len) = '\0';
	strcpy(location->text + location->head_len + 1, tail);
	return location;
}

static void remember_thread(struct locations *locations, struct thread *thread)
{
	size_t index = place_cache__index(&locations->threads, locations->thread);

	thread__put(locations->held[index]);
	locations->held[index] = thread__get(thread);
	locations->thread->pointer = locations->held[index];
}

void locations__remember(struct locations *locations, struct perf_sample *sample,
			 struct addr_location *al)
{
	u64 at = sample->ip % BLOCK_SIZE;
	struct reach reach = { at, BLOCK_SIZE - 1 - at };
	struct place *block = locations->block;
	struct location *location;

	if (locations->thread && !locations->thread->pointer)
		remember_thread(locations, al->thread);
	/* The offset into a symbol without a size is not counted from its start. */
	if (!block || block->value >= REMEMBER_AT || ++block->value < REMEMBER_AT ||
	    (al->sym && al->addr >= al->sym->end))
		return;

	rewind(locations->stream);
	sample__fprintf_sym(sample, al, 0, locations->print_opts & ~EVSEL__PRINT_IP,
			    /*cursor=*/NULL, /*bt_stop_list=*/NULL, locations->stream);
	fputc('\0', locations->stream);
	if (fflush(locations->stream) || ferror(locations->stream) ||
	    locations->printed_len > MAX_TEXT)
		return;
	location = store_text(locations, al);
	if (!location)
		return;

	if (al->map)
		reach_in_map(&reach, al, sample->ip);
	else
		reach_outside_maps(&reach, al, sample->ip);
	location->first = at - reach.down;
	location->last = at + reach.up;
	location->symbol = al->sym ? sample->ip - (al->addr - al->sym->start) : 0;
	block->pointer = location;
}
