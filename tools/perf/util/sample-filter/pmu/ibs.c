// SPDX-License-Identifier: GPL-2.0
/* The two PMUs of AMD IBS, and what their driver and their hardware can filter. */
#include <elf.h>

#include "../lang/bits.h"
#include "ibs.h"

/* An op's class is the value of the load and store bits in IBS_OP_DATA3. */
enum { NEITHER = 0, LOAD = 1, STORE = 2, BOTH = 3, NR_CLASSES = 4 };

static const struct filter_driver loads_and_stores = {
	.cap		= "caps/swfilt_ldst",
	.enable		= "swfilt",
	.nr_classes	= NR_CLASSES,
	.terms = {
		{ "ldop", 1 << LOAD | 1 << BOTH },
		{ "stop", 1 << STORE | 1 << BOTH },
	},
	.bits = {
		{ FILTER_SRC_RAW, IBS_OFFSET(OP_DATA3), FILTER_BITS(0, 2),
		  { NEITHER, LOAD, STORE, BOTH } },
		{ FILTER_SRC_DATA_SRC, 0, FILTER_BITS(PERF_MEM_OP_SHIFT, 5),
		  { PERF_MEM_OP_NA, PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE,
		    PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE } },
	},
	.raw_size	= IBS_OFFSET(OP_DATA3 + 1),
};

#define LEVELS_BEYOND_L3							\
	(1U << PERF_MEM_LVLNUM_ANY_CACHE | 1U << PERF_MEM_LVLNUM_RAM |		\
	 1U << PERF_MEM_LVLNUM_PMEM | 1U << PERF_MEM_LVLNUM_CXL | 1U << PERF_MEM_LVLNUM_IO)

const struct filter_pmu filter_ibs_op = {
	.name			= "ibs_op",
	.takes_precise		= true,
	.precise_ip_in_regs	= true,
	.e_machine		= EM_X86_64,
	.traits			= &filter_ibs_traits,
	.driver			= &loads_and_stores,
	.hardware = {
		/* The driver gives a weight only to a load that missed, and it is that latency. */
		{ .name = "ldlat", .fields = { "weight", "weight1", "ibs.dc_miss_lat" },
		  .exceeds = true, .min = 128, .max = 2048 },
		{ .name = "strmst", .fields = { "ibs.strm_st" }, .min = 1, .max = 1 },
		/* From Zen 4, a data source above 1 lies beyond the L3 cache. */
		{ .name = "l3missonly", .fields = { "ibs.data_src" }, .levels = LEVELS_BEYOND_L3,
		  .exceeds = true, .min = 1, .max = 1 },
	},
};

const struct filter_pmu filter_ibs_fetch = {
	.name			= "ibs_fetch",
	.precise_ip_in_regs	= true,
	.e_machine		= EM_X86_64,
	.traits			= &filter_ibs_traits,
	.hardware = {
		{ .name = "fetchlat", .fields = { "ibs.fetch_lat" }, .min = 128, .max = 1920 },
		{ .name = "l3missonly", .fields = { "ibs.fetch_l3_miss" }, .min = 1, .max = 1 },
	},
};
