// SPDX-License-Identifier: GPL-2.0
#include "locations.h"

#include <linux/zalloc.h>
#include <stdlib.h>

#include "fput.h"
#include "place-cache.h"
#include "util/addr_location.h"
#include "util/evsel_fprintf.h"
#include "util/sample.h"
#include "util/thread.h"

#define TEXT_SIZE	256

/*
 * The value of a location's place. Printing it a second time, for the cache, pays only if it
 * comes again and again; so wait for a few samples.
 */
enum { REMEMBER_AT = 3, KNOWN, TOO_LONG };

struct text {
	u32 len;
	char bytes[TEXT_SIZE - sizeof(u32)];
};

struct locations {
	/* Only what has been printed is here, so it has passed options such as --tid and --dsos. */
	struct place_cache threads;
	struct place_cache places;			/* by address space */
	struct text texts[1 << PLACE_CACHE_BITS];	/* one for each of those */

	/* Of the last sample */
	struct place *thread, *place;			/* or NULL */
	unsigned int print_opts;

	FILE *stream;					/* writes to @printed */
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
	fclose(locations->stream);
	free(locations->printed);
	free(locations);
}

static size_t last_index(const struct locations *locations)
{
	return locations->place - locations->places.places;
}

struct thread *locations__find(struct locations *locations, struct machine *machine,
			       struct perf_sample *sample, unsigned int print_opts)
{
	struct thread *thread;
	struct maps *maps;

	locations->thread = NULL;
	locations->place = NULL;
	locations->print_opts = print_opts;
	if (!sample || !place_cache__suits(sample, machine))
		return NULL;

	locations->thread = place_cache__find(&locations->threads, machine,
					      place_cache__thread(sample), /*kind=*/0, /*address=*/0);
	thread = locations->thread->pointers[0];
	if (!thread)
		return NULL;

	maps = thread__maps(thread);
	locations->place = place_cache__find(&locations->places, machine, (unsigned long)maps,
					     print_opts << 8 | sample->cpumode, sample->ip);
	return locations->place->value == KNOWN ? thread : NULL;
}

void locations__print(const struct locations *locations, FILE *fp)
{
	const struct text *text = &locations->texts[last_index(locations)];

	fput_text(fp, text->bytes, text->len, 0);
}

void locations__remember(struct locations *locations, struct perf_sample *sample,
			 struct addr_location *al)
{
	struct place *place = locations->place;
	struct text *text;

	if (locations->thread)
		locations->thread->pointers[0] = al->thread;
	if (!place || place->value >= KNOWN || ++place->value < REMEMBER_AT)
		return;

	text = &locations->texts[last_index(locations)];
	rewind(locations->stream);
	sample__fprintf_sym(sample, al, 0, locations->print_opts, /*cursor=*/NULL,
			    /*bt_stop_list=*/NULL, locations->stream);
	if (fflush(locations->stream) || ferror(locations->stream) ||
	    locations->printed_len >= sizeof(text->bytes)) {
		place->value = TOO_LONG;
		return;
	}

	text->len = locations->printed_len;
	memcpy(text->bytes, locations->printed, text->len);
	text->bytes[text->len] = '\0';
	place->value = KNOWN;
}
