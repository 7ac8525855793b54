// SPDX-License-Identifier: GPL-2.0
/* What the rest of the filter relies on in the tables of sources and of fields. */
#include "kselftest_harness.h"
#include "sample-filter/lang/bss.h"
#include "sample-filter/pmu/pmus.h"

/* A filter that an earlier perf has pinned reads these ids. */
TEST(ids_are_those_of_version_1_of_the_pinned_interface)
{
	static const int by_id[] = {
		FILTER_SRC_IP, FILTER_SRC_ID, -1, FILTER_SRC_TASK, FILTER_SRC_CPU, FILTER_SRC_TIME,
		FILTER_SRC_ADDR, FILTER_SRC_PERIOD, FILTER_SRC_TXN, FILTER_SRC_WEIGHT,
		FILTER_SRC_DATA_SRC, FILTER_SRC_PHYS_ADDR, FILTER_SRC_CODE_PGSZ,
		FILTER_SRC_DATA_PGSZ, FILTER_SRC_CGROUP, FILTER_SRC_CRED, FILTER_SRC_MODE,
		FILTER_SRC_REGS, FILTER_SRC_RAW, FILTER_SRC_RAW_SIZE, FILTER_SRC_COMM,
		FILTER_SRC_EXE_FILE, FILTER_SRC_EXE_IP, FILTER_SRC_EXE_ADDR, FILTER_SRC_CODE_FILE,
		FILTER_SRC_CODE_OFFSET, FILTER_SRC_CODE_NAME, FILTER_SRC_DATA_FILE,
		FILTER_SRC_DATA_OFFSET, FILTER_SRC_EXE_STAMP, FILTER_SRC_CODE_STAMP,
		FILTER_SRC_ANCESTOR,
	};

	for (int id = 0; id < (int)ARRAY_SIZE(by_id); id++) {
		bool retired = !filter_sources[id].sample_bit && !filter_sources[id].size;

		EXPECT_EQ(by_id[id], retired ? -1 : id);
	}
}

TEST(only_what_the_kernel_prepares_is_late)
{
	const uint64_t late = FILTER_SRC(ID) | FILTER_SRC(TIME) | FILTER_SRC(PHYS_ADDR) |
			      FILTER_SRC(CODE_PGSZ) | FILTER_SRC(DATA_PGSZ);

	for (int id = 0; id <= FILTER_SRC_DATA_OFFSET; id++)
		EXPECT_EQ(late >> id & 1, filter_sources[id].late);
}

/* The eBPF back end fetches all sources under some cost first, and nothing else. */
TEST(a_source_costs_no_less_than_what_it_is_made_from)
{
	enum filter_source part;

	for (int id = 0; id < FILTER_MAX_SOURCES; id++) {
		filter_sources__for_each(filter_sources[id].made_from, part)
			EXPECT_LE(filter_sources[part].cost, filter_sources[id].cost);
	}
	EXPECT_EQ(FILTER_SRC(CODE_NAME) | FILTER_SRC(CODE_FILE) | FILTER_SRC(IP),
		  filter_sources__closure(FILTER_SRC(CODE_NAME)));
}

#define IS_LOOKUP(name, ...) \
	[FILTER_SRC_##name] = true,

TEST(every_field_can_be_read_and_asked_for)
{
	const bool lookup[FILTER_MAX_SOURCES] = {
		FILTER_SOURCES(FILTER_SKIP_ROW, FILTER_SKIP_ROW, FILTER_SKIP_ROW, IS_LOOKUP)
	};
	const struct filter_field *field;

	filter_fields__for_each(filter_all_fields, field) {
		uint64_t bit = filter_field__sample_bit(field);

		EXPECT_TRUE(!bit || filter_sample_bit__find(bit))
			TH_LOG("%s: its PERF_SAMPLE_* bit has no name", field->name);
		EXPECT_TRUE(filter_type__is_string(field->type) || !lookup[field->source])
			TH_LOG("%s: the evaluator cannot read a LOOKUP as a number", field->name);
	}
}

TEST(bss_is_looked_for_only_where_a_variable_lies)
{
	struct filter_bss_reach reach = {};

	EXPECT_EQ(0, filter_bss__below(0x5000, 0x5000, false, reach));
	reach = (struct filter_bss_reach) { 0x10, 0x30 };
	EXPECT_EQ(0, filter_bss__below(0x500f, 0x5000, false, reach));
	EXPECT_EQ(0x4fff, filter_bss__below(0x5010, 0x5000, false, reach));
	EXPECT_EQ(0x4fff, filter_bss__below(0x502f, 0x5000, false, reach));
	EXPECT_EQ(0, filter_bss__below(0x5030, 0x5000, false, reach));
	EXPECT_EQ(0, filter_bss__below(0x5010, 0x5000, true, reach));
	EXPECT_EQ(0, filter_bss__below(0x10, 0, false, reach));

	reach.end = FILTER_BSS_NO_END;
	EXPECT_EQ(0x4fff, filter_bss__below(5ULL << 30, 0x5000, false, reach));
}

TEST_HARNESS_MAIN
