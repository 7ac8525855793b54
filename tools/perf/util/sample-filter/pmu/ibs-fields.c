// SPDX-License-Identifier: GPL-2.0
/* The ibs.* fields: where each is in the raw record, which CPUs have it, and when it is valid. */
#include "../lang/bits.h"
#include "ibs.h"

#define ALL			UINT64_MAX
#define BITS			FILTER_BITS

#define CAP_BR_TARGET		5
#define CAP_FETCH_EXTD_CTL	9

#define WITH(trait)		.cpus.with = IBS_##trait
#define WITHOUT(trait)		.cpus.without = IBS_##trait

/* The CPUs that have a field */
#define FROM(zen, trait)	WITH(trait), .cpus_text = "from Zen " #zen
#define UP_TO(zen, trait)	WITHOUT(trait), .cpus_text = "up to Zen " #zen
#define UNLESS_1238		WITHOUT(ERRATA), .cpus_text = "not with erratum 1238"

/* Guards, which WITH() or WITHOUT() may confine to some CPUs */
#define IF(reg, mask, values, ...) { IBS_OFFSET(reg), 8, mask, values, __VA_ARGS__ }
#define IF_SET(reg, bit, ...)	IF(reg, BITS(bit, 1), 1U << 1, __VA_ARGS__)
#define IF_CLEAR(reg, bit)	IF(reg, BITS(bit, 1), 1U << 0)
#define IF_NOT_ZERO(reg, mask)	IF(reg, mask, ~1U)
#define IF_CAP(bit)		{ 0, 4, BITS(bit, 1), 1U << 1 }
#define VALID(...)		.guards = { __VA_ARGS__ }

#define OP_PMU			.pmus = { &filter_ibs_op }
#define FETCH_PMU		.pmus = { &filter_ibs_fetch }
#define BOTH_PMUS		.pmus = { &filter_ibs_op, &filter_ibs_fetch }

#define IBS(pmus, _name, _type, reg, _mask, _help, ...)					\
	{ .name = "ibs." _name, .type = FILTER_TYPE_##_type, .source = FILTER_SRC_RAW,	\
	  .offset = IBS_OFFSET(reg), .size = 8, .mask = _mask, .help = _help, pmus, __VA_ARGS__ }
#define OP(name, ...)		IBS(OP_PMU, name, NUMBER, __VA_ARGS__)
#define FETCH(name, ...)	IBS(FETCH_PMU, name, NUMBER, __VA_ARGS__)
#define OP_ADDR(name, reg, ...)	IBS(OP_PMU, name, BYTES, reg, ALL, __VA_ARGS__)
#define FETCH_ADDR(name, reg, ...) IBS(FETCH_PMU, name, BYTES, reg, ALL, __VA_ARGS__)

/* A field is valid where 'perf report -D' prints it: see amd-sample-raw.c. */
#define IF_BRANCH		IF_SET(OP_DATA, 37)
#define IF_TRANSLATED(...)	IF_SET(OP_DATA3, 18, __VA_ARGS__)
#define IF_FETCH_TRANSLATED	IF_SET(FETCH_CTL, 52)
#define IF_FETCH_STATUS		IF_SET(FETCH_CTL, 52, WITH(FETCH_PHYS))
/* With erratum 1293, some fields are valid only without dc_miss_no_mab_alloc and sw_pf. */
#define UNLESS_1293		IF(OP_DATA3, BITS(16, 1) | BITS(21, 1), 1U << 0, WITH(ERRATA))

#define SOURCE_LO		BITS(0, 3)
#define SOURCE			(SOURCE_LO | BITS(6, 2))
/* Valid for these values of the data source, up to Zen 3 and from Zen 4. */
#define FOR_SOURCES(zen3, zen4)	VALID(UNLESS_1293, IF(OP_DATA2, SOURCE_LO, zen3, WITHOUT(ZEN4)), \
				      IF(OP_DATA2, SOURCE, zen4, WITH(ZEN4)))
#define FOR_KNOWN_SOURCES	FOR_SOURCES(BITS(1, 7), BITS(1, 12))
#define FOR_CACHES		FOR_SOURCES(1U << 2, 1U << 1 | 1U << 2 | 1U << 5)

static const struct filter_codes data_pages = {
	.usual		= { 4 << 10, 2 << 20, 1 << 30 },
};

/* Erratum 1347 changes what the codes mean. */
static const struct filter_codes fetch_pages = {
	.usual		= { 4 << 10, 2 << 20, 1 << 30 },
	.other_cpus	= { .with = IBS_ERRATA },
	.other		= { 4 << 10, 16 << 10, 2 << 20, 1 << 30 },
};

const struct filter_field filter_ibs_fields[] = {
	{ .name = "ibs.caps", .type = FILTER_TYPE_NUMBER, .source = FILTER_SRC_RAW, .size = 4,
	  .mask = BITS(0, 32), .help = "IBS capabilities of the CPU", BOTH_PMUS },
	IBS(BOTH_PMUS, "l3_miss_only", NUMBER, OP_CTL, BITS(16, 1), "only L3 misses are sampled",
	    .other = { .mask = BITS(59, 1), .pmu = &filter_ibs_fetch }, FROM(4, ZEN4)),

	OP("opmaxcnt", OP_CTL, BITS(0, 16), "bits 4 to 19 of the period"),
	OP("en", OP_CTL, BITS(17, 1), "op sampling is on"),
	OP("val", OP_CTL, BITS(18, 1), "the op sample is valid"),
	OP("cnt_ctl", OP_CTL, BITS(19, 1), "the period counts ops, not cycles"),
	OP("opmaxcnt_ext", OP_CTL, BITS(20, 7), "bits 20 to 26 of the period"),
	OP("opcurcnt", OP_CTL, BITS(32, 27), "value of the op counter"),
	OP("ldlat_thrsh", OP_CTL, BITS(59, 4), "ldlat: N means 128 * (N + 1) cycles",
	   FROM(5, LDLAT)),
	OP("ldlat_en", OP_CTL, BITS(63, 1), "only slow loads are sampled", FROM(5, LDLAT)),
	OP_ADDR("rip", OP_RIP, "address of the op's instruction", VALID(IF_CLEAR(OP_DATA, 38))),
	OP("comp_to_ret_ctr", OP_DATA, BITS(0, 16), "cycles from completion to retirement"),
	OP("tag_to_ret_ctr", OP_DATA, BITS(16, 16), "cycles from tagging to retirement"),
	OP("return", OP_DATA, BITS(34, 1), "the op is a return", VALID(IF_BRANCH)),
	OP("brn_taken", OP_DATA, BITS(35, 1), "the branch was taken", VALID(IF_BRANCH)),
	OP("brn_misp", OP_DATA, BITS(36, 1), "the branch was mispredicted", VALID(IF_BRANCH)),
	OP("brn_ret", OP_DATA, BITS(37, 1), "the op is a branch that retired"),
	OP("rip_invalid", OP_DATA, BITS(38, 1), "the op's address is not known"),
	OP("brn_fuse", OP_DATA, BITS(39, 1), "the op is a fused branch"),
	OP("microcode", OP_DATA, BITS(40, 1), "the op came from microcode"),
	OP("data_src", OP_DATA2, SOURCE, "where a load's data came from",
	   .other = { .mask = SOURCE_LO, WITHOUT(ZEN4) }, FOR_KNOWN_SOURCES),
	OP("data_src_lo", OP_DATA2, SOURCE_LO, "low three bits of ibs.data_src",
	   FOR_KNOWN_SOURCES),
	OP("rmt_node", OP_DATA2, BITS(4, 1), "the data came from another node", VALID(UNLESS_1293)),
	OP("cache_hit_st", OP_DATA2, BITS(5, 1), "the line was owned, not modified",
	   FOR_CACHES),
	OP("data_src_hi", OP_DATA2, BITS(6, 2), "high two bits of ibs.data_src",
	   FROM(4, ZEN4), FOR_KNOWN_SOURCES),
	OP("strm_st", OP_DATA2, BITS(8, 1), "the op is a streaming store",
	   FROM(6, STRMST), VALID(UNLESS_1293)),
	OP("rmt_socket", OP_DATA2, BITS(9, 1), "the data came from another socket",
	   FROM(6, RMTSOCKET), VALID(UNLESS_1293)),
	OP("ld_op", OP_DATA3, BITS(0, 1), "the op loads"),
	OP("st_op", OP_DATA3, BITS(1, 1), "the op stores"),
	OP("dc_l1tlb_miss", OP_DATA3, BITS(2, 1), "it missed the L1 data TLB",
	   VALID(IF_TRANSLATED(WITH(PAGE_SIZE)))),
	OP("dc_l2tlb_miss", OP_DATA3, BITS(3, 1), "it missed the L2 data TLB",
	   VALID(IF_TRANSLATED(WITH(PAGE_SIZE)))),
	OP("dc_l1tlb_hit_2m", OP_DATA3, BITS(4, 1), "it hit a 2 MiB page in the L1 data TLB",
	   UP_TO(4, PAGE_SIZE)),
	OP("dc_l1tlb_hit_1g", OP_DATA3, BITS(5, 1), "it hit a 1 GiB page in the L1 data TLB",
	   UP_TO(4, PAGE_SIZE)),
	OP("dc_l2tlb_hit_2m", OP_DATA3, BITS(6, 1), "it hit a 2 MiB page in the L2 data TLB",
	   UP_TO(4, PAGE_SIZE)),
	IBS(OP_PMU, "dc_page_size", BYTES, OP_DATA3, BITS(4, 2),
	    "size of the data's page, in bytes", .codes = &data_pages,
	    FROM(5, PAGE_SIZE), VALID(IF_TRANSLATED())),
	OP("dc_miss", OP_DATA3, BITS(7, 1), "it missed the L1 data cache"),
	OP("dc_mis_acc", OP_DATA3, BITS(8, 1), "the access was misaligned"),
	OP("dc_wc_mem_acc", OP_DATA3, BITS(13, 1), "the memory is write-combining"),
	OP("dc_uc_mem_acc", OP_DATA3, BITS(14, 1), "the memory is uncacheable"),
	OP("dc_locked_op", OP_DATA3, BITS(15, 1), "the access was locked"),
	OP("dc_miss_no_mab_alloc", OP_DATA3, BITS(16, 1), "the miss joined one under way"),
	OP("dc_lin_addr_valid", OP_DATA3, BITS(17, 1), "ibs.dc_lin_addr is valid"),
	OP("dc_phy_addr_valid", OP_DATA3, BITS(18, 1), "ibs.dc_phys_addr is valid"),
	OP("dc_l2_tlb_hit_1g", OP_DATA3, BITS(19, 1), "it hit a 1 GiB page in the L2 data TLB",
	   UP_TO(4, PAGE_SIZE)),
	OP("l2_miss", OP_DATA3, BITS(20, 1), "it missed the L2 cache", VALID(UNLESS_1293)),
	OP("sw_pf", OP_DATA3, BITS(21, 1), "the op is a software prefetch"),
	OP("mem_width", OP_DATA3, BITS(22, 4), "size of the access: N means 2^(N-1) bytes",
	   VALID(IF_NOT_ZERO(OP_DATA3, BITS(22, 4)))),
	OP("dc_miss_open_mem_reqs", OP_DATA3, BITS(26, 6), "requests under way at the fill",
	   VALID(UNLESS_1293)),
	OP("dc_miss_lat", OP_DATA3, BITS(32, 16), "cycles that the data cache miss took"),
	OP("tlb_refill_lat", OP_DATA3, BITS(48, 16), "cycles that the data TLB refill took",
	   VALID(IF_TRANSLATED(WITH(ZEN4)))),
	OP_ADDR("dc_lin_addr", DC_LIN_ADDR, "virtual data address", VALID(IF_SET(OP_DATA3, 17))),
	OP_ADDR("dc_phys_addr", DC_PHYS_ADDR, "physical data address",
		VALID(IF_TRANSLATED(), IF_SET(OP_DATA3, 17, WITH(ZEN4)),
		      IF_NOT_ZERO(DC_PHYS_ADDR, ALL)), .aliases = { "ibs.dc_phy_addr" }),
	OP_ADDR("br_target", BR_TARGET, "target of the branch",
		VALID(IF_CAP(CAP_BR_TARGET), IF_BRANCH, IF_NOT_ZERO(BR_TARGET, ALL))),

	FETCH("fetch_maxcnt", FETCH_CTL, BITS(0, 16), "bits 4 to 19 of the period"),
	FETCH("fetch_cnt", FETCH_CTL, BITS(16, 16), "bits 4 to 19 of the fetch counter"),
	FETCH("fetch_lat", FETCH_CTL, BITS(32, 16), "cycles that the fetch took",
	      VALID(IF_FETCH_STATUS)),
	FETCH("fetch_en", FETCH_CTL, BITS(48, 1), "fetch sampling is on"),
	FETCH("fetch_val", FETCH_CTL, BITS(49, 1), "the fetch sample is valid"),
	FETCH("fetch_comp", FETCH_CTL, BITS(50, 1), "the fetch completed"),
	FETCH("ic_miss", FETCH_CTL, BITS(51, 1), "it missed the instruction cache",
	      UNLESS_1238, VALID(IF_FETCH_STATUS)),
	FETCH("phy_addr_valid", FETCH_CTL, BITS(52, 1), "ibs.fetch_phys_addr is valid"),
	FETCH("l1tlb_pgsz", FETCH_CTL, BITS(53, 2), "the code for ibs.fetch_page_size",
	      VALID(IF_FETCH_TRANSLATED)),
	IBS(FETCH_PMU, "fetch_page_size", BYTES, FETCH_CTL, BITS(53, 2),
	    "size of the code's page, in bytes", .codes = &fetch_pages, VALID(IF_FETCH_TRANSLATED)),
	FETCH("l1tlb_miss", FETCH_CTL, BITS(55, 1), "it missed the L1 instruction TLB",
	      VALID(IF_FETCH_STATUS)),
	FETCH("l2tlb_miss", FETCH_CTL, BITS(56, 1), "it missed the L2 instruction TLB",
	      VALID(IF_FETCH_STATUS)),
	FETCH("rand_en", FETCH_CTL, BITS(57, 1), "the period is randomised"),
	FETCH("fetch_l2_miss", FETCH_CTL, BITS(58, 1), "it missed the L2 cache",
	      VALID(IF_SET(FETCH_CTL, 50), IF_FETCH_STATUS)),
	FETCH("fetch_oc_miss", FETCH_CTL, BITS(60, 1), "it missed the op cache",
	      FROM(4, ZEN4), VALID(IF_FETCH_STATUS)),
	FETCH("fetch_l3_miss", FETCH_CTL, BITS(61, 1), "it missed the L3 cache",
	      FROM(4, ZEN4), VALID(IF_FETCH_STATUS)),
	FETCH_ADDR("fetch_lin_addr", FETCH_LIN_ADDR, "virtual address of the fetch"),
	FETCH_ADDR("fetch_phys_addr", FETCH_PHYS_ADDR, "physical address of the fetch",
		   VALID(IF_FETCH_TRANSLATED)),
	FETCH("itlb_refill_lat", FETCH_EXTD_CTL, BITS(0, 16),
	      "cycles that the instruction TLB refill took",
	      VALID(IF_CAP(CAP_FETCH_EXTD_CTL), IF_FETCH_STATUS)),
	{}
};
