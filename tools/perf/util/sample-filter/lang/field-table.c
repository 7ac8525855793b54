// SPDX-License-Identifier: GPL-2.0
/* The fields that any event can have. The parser, the help and the manual read this table. */
#include "bits.h"
#include "fields.h"

#define IS(name, value)		{ name, value, 0xff, false }
#define HAS(name, bits)		{ name, bits, bits, false }
/* perf mem report shows these as N/A when nothing at all is set, too. */
#define NA_OR_ZERO(bit)		{ "na", bit, bit, true }
/* perf mem report shows these only if the N/A bit is clear. */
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
#define ALIAS(...)		.aliases = { __VA_ARGS__ }

#define FIELD(_name, _type, _source, _mask, _help, ...)					\
	{ .name = _name, .type = FILTER_TYPE_##_type, .source = FILTER_SRC_##_source,	\
	  .mask = _mask, .help = _help, __VA_ARGS__ }

#define MEM(name, type, mask, list, help, ...) \
	FIELD(name, type, DATA_SRC, mask, help, .constants = list, __VA_ARGS__)

#define CHAIN(name, type, _frames, help)					\
	FIELD(name, type, IP, ALL, help, .frames = FILTER_FRAMES_##_frames,	\
	      .sample_bit = PERF_SAMPLE_CALLCHAIN)

#define RAW(name, bytes, help)					\
	FIELD(name, NUMBER, RAW, BITS(0, 8 * (bytes)), help,	\
	      .argument = FILTER_ARG_OFFSET, .size = bytes)

const struct filter_field filter_common_fields[] = {
	FIELD("ip", BYTES, IP, ALL, "address of the sampled instruction"),
	FIELD("id", NUMBER, ID, ALL, "id of the event"),
	FIELD("event", EVENT, MODE, ALL, "name of the event"),
	FIELD("tid", NUMBER, TASK, BITS(0, 32), "thread id"),
	FIELD("pid", NUMBER, TASK, BITS(32, 32), "process id"),
	FIELD("cpu", NUMBER, CPU, BITS(0, 32), "number of the CPU"),
	FIELD("time", TIME, TIME, ALL, "time stamp, in nanoseconds"),
	FIELD("elapsed", ELAPSED, TIME, ALL, "time since the recording began"),
	FIELD("addr", BYTES, ADDR, ALL, "data address"),
	FIELD("period", PERIOD, PERIOD, ALL, "events that the sample stands for"),
	FIELD("txn", NUMBER, TXN, ALL, "transaction flags"),
	FIELD("weight", NUMBER, WEIGHT, ALL, "cost, such as a load's latency"),
	FIELD("weight1", NUMBER, WEIGHT, BITS(0, 32), "first part of the weight"),
	FIELD("weight2", NUMBER, WEIGHT, BITS(32, 16), "second part: instruction latency",
	      .sample_bit = PERF_SAMPLE_WEIGHT_STRUCT, ALIAS("ins_lat")),
	FIELD("weight3", NUMBER, WEIGHT, BITS(48, 16), "third part: retire or pipeline latency",
	      .sample_bit = PERF_SAMPLE_WEIGHT_STRUCT, ALIAS("retire_lat", "p_stage_cyc")),
	FIELD("phys_addr", BYTES, PHYS_ADDR, ALL, "physical data address"),
	FIELD("code_pgsz", BYTES, CODE_PGSZ, ALL, "size of the page that holds ip"),
	FIELD("data_pgsz", BYTES, DATA_PGSZ, ALL, "size of the page that holds addr"),
	FIELD("uid", USER, CRED, BITS(0, 32), "user, by number or name"),
	FIELD("gid", GROUP, CRED, BITS(32, 32), "group, by number or name"),
	FIELD("cgroup", CGROUP, CGROUP, ALL, "path of the task's cgroup"),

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

	FIELD("comm", COMM, COMM, ALL, "name of the thread"),
	FIELD("mode", MODE, MODE, FILTER_MODE_MASK, "privilege level", .constants = modes),
	FIELD("sym", SYM, IP, ALL, "function that holds ip, as NAME or FILE:NAME"),
	FIELD("dso", DSO, IP, ALL, "file that holds ip, by name or path"),
	CHAIN("stack", SYM, ANY, "function of any frame, the first included"),
	CHAIN("caller", SYM, CALLER, "function of the second frame"),
	CHAIN("stack_dso", DSO, ANY, "file of any frame"),
	FIELD("inline", INLINE, IP, ALL, "function that holds ip, or was inlined there"),
	FIELD("srcfile", SRCFILE, IP, ALL, "source file of ip"),
	FIELD("srcline", SRCLINE, IP, ALL, "source line of ip, as FILE:LINE"),
	FIELD("data_sym", DATA_SYM, ADDR, ALL, "global variable that holds addr"),
	FIELD("data_dso", DSO, ADDR, ALL, "mapping that holds addr, such as [heap]"),
	FIELD("type", DATA_TYPE, IP, ALL, "type of the data that ip accesses"),
	FIELD("reg", BYTES, REGS, ALL, "register at the sample",
	      .argument = FILTER_ARG_REGISTER),

	FIELD("raw.size", NUMBER, RAW_SIZE, BITS(0, 32), "bytes in the raw record"),
	RAW("raw.u8", 1, "8 bits at byte N of the raw record"),
	RAW("raw.u16", 2, "16 bits at byte N of the raw record"),
	RAW("raw.u32", 4, "32 bits at byte N of the raw record"),
	RAW("raw.u64", 8, "64 bits at byte N of the raw record"),
	{}
};

#define SAMPLE_BIT(name, option) { PERF_SAMPLE_##name, "PERF_SAMPLE_" #name, option }

static const struct filter_sample_bit sample_bits[] = {
	SAMPLE_BIT(IP, NULL),
	SAMPLE_BIT(TID, NULL),
	SAMPLE_BIT(TIME, "-T"),
	SAMPLE_BIT(ADDR, "-d"),
	SAMPLE_BIT(CALLCHAIN, "-g"),
	SAMPLE_BIT(ID, "--sample-identifier"),
	SAMPLE_BIT(CPU, "--sample-cpu"),
	SAMPLE_BIT(PERIOD, "-P"),
	SAMPLE_BIT(RAW, "-R"),
	SAMPLE_BIT(WEIGHT, "-W"),
	SAMPLE_BIT(DATA_SRC, "-d"),
	SAMPLE_BIT(TRANSACTION, "--transaction"),
	SAMPLE_BIT(REGS_INTR, "--intr-regs"),
	SAMPLE_BIT(PHYS_ADDR, "--phys-data"),
	SAMPLE_BIT(CGROUP, "--all-cgroups"),
	SAMPLE_BIT(DATA_PAGE_SIZE, "--data-page-size"),
	SAMPLE_BIT(CODE_PAGE_SIZE, "--code-page-size"),
	SAMPLE_BIT(WEIGHT_STRUCT, "-W"),
};

const struct filter_sample_bit *filter_sample_bit__find(uint64_t bit)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(sample_bits); i++) {
		if (sample_bits[i].bit == bit)
			return &sample_bits[i];
	}
	return NULL;
}
