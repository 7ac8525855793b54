// SPDX-License-Identifier: GPL-2.0
/* The one table of fields. The parser, every back end, the help and the manual read it. */
#include <linux/perf_event.h>

#include "bits.h"
#include "fields.h"

#define IS(name, value)		{ name, value, 0xff, false }
#define HAS(name, bits)		{ name, bits, bits, false }
/* perf mem report shows these as N/A when nothing at all is set, too. */
#define NA_OR_ZERO(bit)		{ "na", bit, bit, true }
/* It shows these only if the N/A bit is clear. */
#define HAS_UNLESS(name, bit, na)	{ name, bit, (bit) | (na), false }

static const struct filter_constant ops[] = {
	HAS("na", PERF_MEM_OP_NA),
	HAS("load", PERF_MEM_OP_LOAD),
	HAS("store", PERF_MEM_OP_STORE),
	HAS("pfetch", PERF_MEM_OP_PFETCH),
	HAS("exec", PERF_MEM_OP_EXEC),
	{}
};

static const struct filter_constant levels[] = {
	IS("l1", PERF_MEM_LVLNUM_L1),
	IS("lfb", PERF_MEM_LVLNUM_LFB),
	IS("l2", PERF_MEM_LVLNUM_L2),
	IS("l2_mhb", PERF_MEM_LVLNUM_L2_MHB),
	IS("l3", PERF_MEM_LVLNUM_L3),
	IS("l4", PERF_MEM_LVLNUM_L4),
	IS("msc", PERF_MEM_LVLNUM_MSC),
	IS("any_cache", PERF_MEM_LVLNUM_ANY_CACHE),
	IS("ram", PERF_MEM_LVLNUM_RAM),
	IS("pmem", PERF_MEM_LVLNUM_PMEM),
	IS("cxl", PERF_MEM_LVLNUM_CXL),
	IS("io", PERF_MEM_LVLNUM_IO),
	IS("unc", PERF_MEM_LVLNUM_UNC),
	IS("na", PERF_MEM_LVLNUM_NA),
	{}
};

/* The two bits of mem_snoopx come above the five of mem_snoop. */
static const struct filter_constant snoops[] = {
	NA_OR_ZERO(PERF_MEM_SNOOP_NA),
	HAS("none", PERF_MEM_SNOOP_NONE),
	HAS("hit", PERF_MEM_SNOOP_HIT),
	HAS("miss", PERF_MEM_SNOOP_MISS),
	HAS("hitm", PERF_MEM_SNOOP_HITM),
	HAS("fwd", PERF_MEM_SNOOPX_FWD << 5),
	HAS("peer", PERF_MEM_SNOOPX_PEER << 5),
	{}
};

static const struct filter_constant remotes[] = {
	IS("remote", PERF_MEM_REMOTE_REMOTE),
	{}
};

static const struct filter_constant locks[] = {
	HAS("na", PERF_MEM_LOCK_NA),
	HAS_UNLESS("locked", PERF_MEM_LOCK_LOCKED, PERF_MEM_LOCK_NA),
	{}
};

static const struct filter_constant tlbs[] = {
	NA_OR_ZERO(PERF_MEM_TLB_NA),
	HAS("l1_hit", PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT),
	HAS("l1_miss", PERF_MEM_TLB_L1 | PERF_MEM_TLB_MISS),
	HAS("l2_hit", PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT),
	HAS("l2_miss", PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS),
	HAS("any_hit", PERF_MEM_TLB_HIT),
	HAS("any_miss", PERF_MEM_TLB_MISS),
	HAS("walk", PERF_MEM_TLB_WK),
	HAS("os", PERF_MEM_TLB_OS),
	HAS("fault", PERF_MEM_TLB_OS),
	{}
};

static const struct filter_constant blocks[] = {
	NA_OR_ZERO(PERF_MEM_BLK_NA),
	HAS_UNLESS("by_data", PERF_MEM_BLK_DATA, PERF_MEM_BLK_NA),
	HAS_UNLESS("by_addr", PERF_MEM_BLK_ADDR, PERF_MEM_BLK_NA),
	{}
};

static const struct filter_constant hops[] = {
	IS("na", 0),
	IS("hops0", PERF_MEM_HOPS_0),
	IS("hops1", PERF_MEM_HOPS_1),
	IS("hops2", PERF_MEM_HOPS_2),
	IS("hops3", PERF_MEM_HOPS_3),
	{}
};

static const struct filter_constant modes[] = {
	IS("user", FILTER_MODE_USER),
	IS("kernel", FILTER_MODE_KERNEL),
	IS("hv", FILTER_MODE_HV),
	IS("guest", FILTER_MODE_GUEST),
	{}
};

#define ALL			UINT64_MAX
#define BITS			FILTER_BITS
#define NEEDS(bit)		.sample_bit = PERF_SAMPLE_##bit
#define LATE			.late = true
#define ALIAS(...)		.aliases = { __VA_ARGS__ }

#define FIELD(_name, _type, _source, _mask, _help, ...)					\
	{ .name = _name, .type = FILTER_TYPE_##_type, .source = FILTER_SRC_##_source,	\
	  .mask = _mask, .help = _help, __VA_ARGS__ }

#define MEM(name, type, mask, list, help, ...) \
	FIELD(name, type, DATA_SRC, mask, help, NEEDS(DATA_SRC), .constants = list, __VA_ARGS__)

#define RAW(name, bytes, help)							\
	FIELD(name, NUMBER, RAW, BITS(0, 8 * (bytes)), help, NEEDS(RAW),	\
	      .argument = FILTER_ARG_OFFSET, .size = bytes)

/* An IBS record is a 32-bit word of capabilities, then registers in this order. */
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, DC_LIN_ADDR, DC_PHYS_ADDR, BR_TARGET };
enum { FETCH_CTL, FETCH_LIN_ADDR, FETCH_PHYS_ADDR, FETCH_EXTD_CTL };

#define CAP_BR_TARGET		5
#define CAP_FETCH_EXTD_CTL	9

#define AT(reg)			(4 + 8 * (reg))
#define WITH(trait)		.cpus.with = FILTER_IBS_##trait
#define WITHOUT(trait)		.cpus.without = FILTER_IBS_##trait
#define IF(reg, mask, values, ...) { AT(reg), 8, mask, values, __VA_ARGS__ }
#define IF_SET(reg, bit, ...)	IF(reg, BITS(bit, 1), 1U << 1, __VA_ARGS__)
#define IF_CLEAR(reg, bit)	IF(reg, BITS(bit, 1), 1U << 0)
#define IF_NOT_ZERO(reg, mask)	IF(reg, mask, ~1U)
#define IF_CAP(bit)		{ 0, 4, BITS(bit, 1), 1U << 1 }
#define VALID(...)		.guards = { __VA_ARGS__ }
#define BOTH_PMUS		(FILTER_PMU_IBS_OP | FILTER_PMU_IBS_FETCH)

#define IBS(_pmus, name, type, reg, mask, help, ...)				\
	FIELD("ibs." name, type, RAW, mask, help, NEEDS(RAW), .pmus = _pmus,	\
	      .offset = AT(reg), .size = 8, __VA_ARGS__)
#define OP(name, ...)		IBS(FILTER_PMU_IBS_OP, name, NUMBER, __VA_ARGS__)
#define FETCH(name, ...)	IBS(FILTER_PMU_IBS_FETCH, name, NUMBER, __VA_ARGS__)
#define OP_ADDR(name, reg, ...)	IBS(FILTER_PMU_IBS_OP, name, BYTES, reg, ALL, __VA_ARGS__)
#define FETCH_ADDR(name, reg, ...) IBS(FILTER_PMU_IBS_FETCH, name, BYTES, reg, ALL, __VA_ARGS__)

/* A field is valid where 'perf report -D' prints it: see amd-sample-raw.c. */
#define IF_BRANCH		IF_SET(OP_DATA, 37)
#define IF_TRANSLATED(...)	IF_SET(OP_DATA3, 18, __VA_ARGS__)
#define IF_FETCH_TRANSLATED	IF_SET(FETCH_CTL, 52)
#define IF_FETCH_STATUS		IF_SET(FETCH_CTL, 52, WITH(FETCH_PHYS))
/* Neither dc_miss_no_mab_alloc nor sw_pf */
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
	.with_errata	= { 4 << 10, 2 << 20, 1 << 30 },
};

/* Erratum 1347 */
static const struct filter_codes fetch_pages = {
	.usual		= { 4 << 10, 2 << 20, 1 << 30 },
	.with_errata	= { 4 << 10, 16 << 10, 2 << 20, 1 << 30 },
};

const struct filter_field filter_fields[] = {
	FIELD("ip", BYTES, IP, ALL, "address of the sampled instruction", NEEDS(IP)),
	FIELD("id", NUMBER, ID, ALL, "id of the event", NEEDS(ID), LATE),
	FIELD("tid", NUMBER, TASK, BITS(0, 32), "thread id", NEEDS(TID)),
	FIELD("pid", NUMBER, TASK, BITS(32, 32), "process id", NEEDS(TID)),
	FIELD("cpu", NUMBER, CPU, BITS(0, 32), "number of the CPU", NEEDS(CPU)),
	FIELD("time", TIME, TIME, ALL, "time stamp, in nanoseconds", NEEDS(TIME), LATE),
	FIELD("addr", BYTES, ADDR, ALL, "data address", NEEDS(ADDR)),
	FIELD("period", PERIOD, PERIOD, ALL, "events that the sample stands for", NEEDS(PERIOD)),
	FIELD("txn", NUMBER, TXN, ALL, "transaction flags", NEEDS(TRANSACTION)),
	FIELD("weight", NUMBER, WEIGHT, ALL, "cost, such as a load's latency", NEEDS(WEIGHT)),
	FIELD("weight1", NUMBER, WEIGHT, BITS(0, 32), "first part of the weight", NEEDS(WEIGHT)),
	FIELD("weight2", NUMBER, WEIGHT, BITS(32, 16), "second part: instruction latency",
	      NEEDS(WEIGHT_STRUCT), ALIAS("ins_lat")),
	FIELD("weight3", NUMBER, WEIGHT, BITS(48, 16), "third part: retire or pipeline latency",
	      NEEDS(WEIGHT_STRUCT), ALIAS("retire_lat", "p_stage_cyc")),
	FIELD("phys_addr", BYTES, PHYS_ADDR, ALL, "physical data address", NEEDS(PHYS_ADDR), LATE),
	FIELD("code_pgsz", BYTES, CODE_PGSZ, ALL, "size of the page that holds ip",
	      NEEDS(CODE_PAGE_SIZE), LATE),
	FIELD("data_pgsz", BYTES, DATA_PGSZ, ALL, "size of the page that holds addr",
	      NEEDS(DATA_PAGE_SIZE), LATE),
	FIELD("uid", USER, CRED, BITS(0, 32), "user, by number or name", .live_only = true),
	FIELD("gid", GROUP, CRED, BITS(32, 32), "group, by number or name", .live_only = true),
	FIELD("cgroup", CGROUP, CGROUP, ALL, "path of the task's cgroup", NEEDS(CGROUP)),

	MEM("mem_op", FLAGS, BITS(PERF_MEM_OP_SHIFT, 5), ops, "kind of access"),
	MEM("mem_lvl", LEVEL, BITS(PERF_MEM_LVLNUM_SHIFT, 4), levels,
	    "level of the memory hierarchy", ALIAS("mem_lvlnum")),
	MEM("mem_snoop", FLAGS, BITS(PERF_MEM_SNOOP_SHIFT, 5) | BITS(PERF_MEM_SNOOPX_SHIFT, 2),
	    snoops, "outcome of the snoop"),
	MEM("mem_remote", REMOTE, BITS(PERF_MEM_REMOTE_SHIFT, 1), remotes, "remote access"),
	MEM("mem_lock", FLAGS, BITS(PERF_MEM_LOCK_SHIFT, 2), locks, "locked access",
	    ALIAS("mem_locked")),
	MEM("mem_dtlb", FLAGS, BITS(PERF_MEM_TLB_SHIFT, 7), tlbs, "outcome in the data TLB"),
	MEM("mem_blk", FLAGS, BITS(PERF_MEM_BLK_SHIFT, 3), blocks, "what blocked the access"),
	MEM("mem_hops", FLAGS, BITS(PERF_MEM_HOPS_SHIFT, 3), hops, "how far away the data was"),

	FIELD("comm", COMM, COMM, ALL, "name of the thread", NEEDS(TID)),
	FIELD("mode", MODE, MODE, FILTER_MODE_MASK, "privilege level", .constants = modes),
	FIELD("sym", SYM, IP, ALL, "function that holds ip, as NAME or FILE:NAME", NEEDS(IP)),
	FIELD("dso", DSO, IP, ALL, "file that holds ip, by name or path", NEEDS(IP)),
	FIELD("data_sym", DATA_SYM, ADDR, ALL, "global variable that holds addr", NEEDS(ADDR)),
	FIELD("reg", BYTES, REGS, ALL, "register at the sample", NEEDS(REGS_INTR),
	      .argument = FILTER_ARG_REGISTER),

	FIELD("raw.size", NUMBER, RAW_SIZE, BITS(0, 32), "bytes in the raw record", NEEDS(RAW)),
	RAW("raw.u8", 1, "8 bits at byte N of the raw record"),
	RAW("raw.u16", 2, "16 bits at byte N of the raw record"),
	RAW("raw.u32", 4, "32 bits at byte N of the raw record"),
	RAW("raw.u64", 8, "64 bits at byte N of the raw record"),

	FIELD("ibs.caps", NUMBER, RAW, BITS(0, 32), "IBS capabilities of the CPU", NEEDS(RAW),
	      .pmus = BOTH_PMUS, .size = 4),
	IBS(BOTH_PMUS, "l3_miss_only", NUMBER, OP_CTL, BITS(16, 1), "only L3 misses are sampled",
	    .fetch_mask = BITS(59, 1), WITH(ZEN4)),

	OP("opmaxcnt", OP_CTL, BITS(0, 16), "bits 4 to 19 of the period"),
	OP("en", OP_CTL, BITS(17, 1), "op sampling is on"),
	OP("val", OP_CTL, BITS(18, 1), "the op sample is valid"),
	OP("cnt_ctl", OP_CTL, BITS(19, 1), "the period counts ops, not cycles"),
	OP("opmaxcnt_ext", OP_CTL, BITS(20, 7), "bits 20 to 26 of the period"),
	OP("opcurcnt", OP_CTL, BITS(32, 27), "value of the op counter"),
	OP("ldlat_thrsh", OP_CTL, BITS(59, 4), "ldlat: N means 128 * (N + 1) cycles", WITH(LDLAT)),
	OP("ldlat_en", OP_CTL, BITS(63, 1), "only slow loads are sampled", WITH(LDLAT)),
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
	   .zen3_mask = SOURCE_LO, FOR_KNOWN_SOURCES),
	OP("data_src_lo", OP_DATA2, SOURCE_LO, "low three bits of ibs.data_src",
	   FOR_KNOWN_SOURCES),
	OP("rmt_node", OP_DATA2, BITS(4, 1), "the data came from another node", VALID(UNLESS_1293)),
	OP("cache_hit_st", OP_DATA2, BITS(5, 1), "the line was owned, not modified",
	   FOR_CACHES),
	OP("data_src_hi", OP_DATA2, BITS(6, 2), "high two bits of ibs.data_src",
	   WITH(ZEN4), FOR_KNOWN_SOURCES),
	OP("strm_st", OP_DATA2, BITS(8, 1), "the op is a streaming store",
	   WITH(STRMST), VALID(UNLESS_1293)),
	OP("rmt_socket", OP_DATA2, BITS(9, 1), "the data came from another socket",
	   WITH(RMTSOCKET), VALID(UNLESS_1293)),
	OP("ld_op", OP_DATA3, BITS(0, 1), "the op loads"),
	OP("st_op", OP_DATA3, BITS(1, 1), "the op stores"),
	OP("dc_l1tlb_miss", OP_DATA3, BITS(2, 1), "it missed the L1 data TLB",
	   VALID(IF_TRANSLATED(WITH(PAGE_SIZE)))),
	OP("dc_l2tlb_miss", OP_DATA3, BITS(3, 1), "it missed the L2 data TLB",
	   VALID(IF_TRANSLATED(WITH(PAGE_SIZE)))),
	OP("dc_l1tlb_hit_2m", OP_DATA3, BITS(4, 1), "it hit a 2 MiB page in the L1 data TLB",
	   WITHOUT(PAGE_SIZE)),
	OP("dc_l1tlb_hit_1g", OP_DATA3, BITS(5, 1), "it hit a 1 GiB page in the L1 data TLB",
	   WITHOUT(PAGE_SIZE)),
	OP("dc_l2tlb_hit_2m", OP_DATA3, BITS(6, 1), "it hit a 2 MiB page in the L2 data TLB",
	   WITHOUT(PAGE_SIZE)),
	IBS(FILTER_PMU_IBS_OP, "dc_page_size", BYTES, OP_DATA3, BITS(4, 2),
	    "size of the data's page, in bytes", .codes = &data_pages,
	    WITH(PAGE_SIZE), VALID(IF_TRANSLATED())),
	OP("dc_miss", OP_DATA3, BITS(7, 1), "it missed the L1 data cache"),
	OP("dc_mis_acc", OP_DATA3, BITS(8, 1), "the access was misaligned"),
	OP("dc_wc_mem_acc", OP_DATA3, BITS(13, 1), "the memory is write-combining"),
	OP("dc_uc_mem_acc", OP_DATA3, BITS(14, 1), "the memory is uncacheable"),
	OP("dc_locked_op", OP_DATA3, BITS(15, 1), "the access was locked"),
	OP("dc_miss_no_mab_alloc", OP_DATA3, BITS(16, 1), "the miss joined one under way"),
	OP("dc_lin_addr_valid", OP_DATA3, BITS(17, 1), "ibs.dc_lin_addr is valid"),
	OP("dc_phy_addr_valid", OP_DATA3, BITS(18, 1), "ibs.dc_phys_addr is valid"),
	OP("dc_l2_tlb_hit_1g", OP_DATA3, BITS(19, 1), "it hit a 1 GiB page in the L2 data TLB",
	   WITHOUT(PAGE_SIZE)),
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
		      IF_NOT_ZERO(DC_PHYS_ADDR, ALL)), ALIAS("ibs.dc_phy_addr")),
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
	      WITHOUT(ERRATA), VALID(IF_FETCH_STATUS)),
	FETCH("phy_addr_valid", FETCH_CTL, BITS(52, 1), "ibs.fetch_phys_addr is valid"),
	FETCH("l1tlb_pgsz", FETCH_CTL, BITS(53, 2), "the code for ibs.fetch_page_size",
	      VALID(IF_FETCH_TRANSLATED)),
	IBS(FILTER_PMU_IBS_FETCH, "fetch_page_size", BYTES, FETCH_CTL, BITS(53, 2),
	    "size of the code's page, in bytes", .codes = &fetch_pages, VALID(IF_FETCH_TRANSLATED)),
	FETCH("l1tlb_miss", FETCH_CTL, BITS(55, 1), "it missed the L1 instruction TLB",
	      VALID(IF_FETCH_STATUS)),
	FETCH("l2tlb_miss", FETCH_CTL, BITS(56, 1), "it missed the L2 instruction TLB",
	      VALID(IF_FETCH_STATUS)),
	FETCH("rand_en", FETCH_CTL, BITS(57, 1), "the period is randomised"),
	FETCH("fetch_l2_miss", FETCH_CTL, BITS(58, 1), "it missed the L2 cache",
	      VALID(IF_SET(FETCH_CTL, 50), IF_FETCH_STATUS)),
	FETCH("fetch_oc_miss", FETCH_CTL, BITS(60, 1), "it missed the op cache",
	      WITH(ZEN4), VALID(IF_FETCH_STATUS)),
	FETCH("fetch_l3_miss", FETCH_CTL, BITS(61, 1), "it missed the L3 cache",
	      WITH(ZEN4), VALID(IF_FETCH_STATUS)),
	FETCH_ADDR("fetch_lin_addr", FETCH_LIN_ADDR, "virtual address of the fetch"),
	FETCH_ADDR("fetch_phys_addr", FETCH_PHYS_ADDR, "physical address of the fetch",
		   VALID(IF_FETCH_TRANSLATED)),
	FETCH("itlb_refill_lat", FETCH_EXTD_CTL, BITS(0, 16),
	      "cycles that the instruction TLB refill took",
	      VALID(IF_CAP(CAP_FETCH_EXTD_CTL), IF_FETCH_STATUS)),
	{}
};
