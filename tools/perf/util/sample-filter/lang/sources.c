// SPDX-License-Identifier: GPL-2.0
/* The table of sources as an array. Two rows with one id fail to build, by -Woverride-init. */
#include "sources.h"

#define MEMBER_ROW(name, id, bit, _member, when, _otherwise)			\
	[FILTER_SRC_##name] = {							\
		.sample_bit = bit, .cost = FILTER_COST_LOAD, .size = 8, .word = true,	\
		.member = #_member, .late = FILTER_SOURCE_##when, .otherwise = _otherwise,	\
	},
#define OTHER_ROW(name, id, bit, _cost, _size, ...)				\
	[FILTER_SRC_##name] = {							\
		.sample_bit = bit, .cost = FILTER_COST_##_cost, .size = _size, __VA_ARGS__	\
	},
#define WORD_ROW(name, id, bit, cost, size, ...) \
	OTHER_ROW(name, id, bit, cost, size, .word = true, __VA_ARGS__)

const struct filter_source_row filter_sources[FILTER_MAX_SOURCES] = {
	FILTER_SOURCES(MEMBER_ROW, WORD_ROW, OTHER_ROW, OTHER_ROW)
	[FILTER_SRC_FIRST_ARG ... FILTER_SRC_LAST_ARG] = { .cost = FILTER_COST_CALL },
};

uint64_t filter_sources__closure(uint64_t sources)
{
	enum filter_source source;

	filter_sources__for_each(sources, source)
		sources |= filter_sources__closure(filter_sources[source].made_from);
	return sources;
}
