// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "kselftest_harness.h"
#include "s390-cpumsf/decoder/clock.h"
#include "s390-cpumsf/decoder/dump.h"
#include "s390-cpumsf/decoder/entry.h"
#include "simulators/cpumsf-pages.h"

#define Z14		3906
#define SIZES		(CPUMSF_TRAILER_OFFSET + 4)

static uint8_t bytes[CPUMSF_PAGE_SIZE];
static struct cpumsf_page page;

static enum cpumsf_damage parse(int machine_type)
{
	return cpumsf_page__parse(&page, bytes, sizeof(bytes), machine_type);
}

TEST(basic_fields_come_from_their_bits)
{
	static const uint8_t entry[] = {
		0x00, 0x01, 0x0b, 0x2c, 0x90, 0x00, 0x12, 0x34,
		1, 2, 3, 4, 5, 6, 7, 8,
		0x11, 0, 0, 0, 0, 0, 0, 0x18,
		0x80, 0, 0, 0, 0, 1, 0x13, 0x0e,
		0x80, 0x05, 0x00, 0x01,
	};
	struct cpumsf_basic basic;

	/* The second entry of a z14 starts at an odd address. */
	make_page(bytes, 159, 0);
	memcpy(bytes + 191, entry, sizeof(entry));
	ASSERT_EQ(CPUMSF_INTACT, parse(Z14));
	cpumsf_page__basic(&page, 1, &basic);

	EXPECT_EQ(11, basic.unique);
	EXPECT_TRUE(basic.translation && basic.problem_state && basic.limited);
	EXPECT_FALSE(basic.wait || basic.invalid);
	EXPECT_EQ(2, basic.address_space);
	EXPECT_EQ(2, basic.level);
	EXPECT_EQ(0x1234, basic.asn);
	EXPECT_EQ(0x0102030405060708, basic.address);
	EXPECT_EQ(0x1100000000000018, basic.guest_parameter);
	EXPECT_EQ(0x800000000001130e, basic.host_parameter);
	EXPECT_EQ(0x8005, cpumsf_page__diag(&page, 1).format);
	EXPECT_TRUE(cpumsf_page__diag(&page, 1).invalid);
}

TEST(only_the_t_flag_selects_the_clock_format)
{
	for (int t = 0; t <= 1; t++) {
		for (int c = 0; c <= 1; c++) {
			make_page(bytes, 159, 0);
			bytes[CPUMSF_TRAILER_OFFSET] = t << 5;
			bytes[CPUMSF_TRAILER_OFFSET + 48] = c << 7;
			for (int i = 16; i < 32; i++)
				bytes[CPUMSF_TRAILER_OFFSET + i] = i;

			ASSERT_EQ(CPUMSF_INTACT, parse(Z14));
			EXPECT_EQ(t ? 0x1112131415161718 : 0x1011121314151617, page.trailer.tod);
			EXPECT_EQ(c, page.trailer.has_base);
		}
	}
}

TEST(the_trailer_gives_the_sizes_on_any_machine)
{
	for (unsigned int size = 4; size <= 4000; size++) {
		make_page(bytes, size, 0);
		ASSERT_EQ(CPUMSF_INTACT, parse(size % 2 ? 2964 : 1234));
		ASSERT_EQ(4032 / (32 + size), page.nr_entries);
	}
}

TEST(the_type_gives_sizes_that_are_zero)
{
	static const int types[][2] = {
		{ 2097, 64 }, { 2098, 64 }, { 2817, 74 }, { 2818, 74 },
		{ 2827, 85 }, { 2828, 85 }, { 2964, 112 }, { 2965, 112 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		make_page(bytes, types[i][1], 0);
		put_be(bytes + SIZES, 4, 0);

		EXPECT_EQ(CPUMSF_INTACT, parse(types[i][0]));
		EXPECT_EQ(types[i][1], page.trailer.diag_size);
		EXPECT_EQ(CPUMSF_INTACT, parse(CPUMSF_NO_MACHINE));
		EXPECT_EQ(types[i][1], page.trailer.diag_size);
		EXPECT_EQ(CPUMSF_BAD_SIZES, parse(Z14));
		EXPECT_EQ(CPUMSF_BAD_BASIC_FORMAT, parse(types[(i + 2) % 8][0]));
	}
}

TEST(the_type_is_the_second_field_of_the_cpuid)
{
	EXPECT_EQ(2964, cpumsf_machine_type("IBM,2964,704,N96,3.5,002f"));
	EXPECT_EQ(CPUMSF_NO_MACHINE, cpumsf_machine_type(NULL));
	EXPECT_EQ(CPUMSF_NO_MACHINE, cpumsf_machine_type("IBM"));
	EXPECT_EQ(CPUMSF_NO_MACHINE, cpumsf_machine_type("GenuineIntel,6,85,4"));
	EXPECT_EQ(CPUMSF_NO_MACHINE, cpumsf_machine_type("IBM,99999999999999999999"));
}

TEST(each_kind_of_damage_is_detected)
{
	static const struct {
		size_t at;
		uint16_t value;
		enum cpumsf_damage damage;
	} cases[] = {
		{ SIZES, 0, CPUMSF_BAD_SIZES },
		{ SIZES, 33, CPUMSF_BAD_SIZES },
		{ SIZES + 2, 0, CPUMSF_BAD_SIZES },
		{ SIZES + 2, 3, CPUMSF_BAD_SIZES },
		{ SIZES + 2, 4001, CPUMSF_BAD_SIZES },
		{ SIZES + 2, 0xffff, CPUMSF_BAD_SIZES },
		{ SIZES + 2, 112, CPUMSF_BAD_BASIC_FORMAT },
		{ 0, 0, CPUMSF_BAD_BASIC_FORMAT },
		{ 20 * 191, 2, CPUMSF_BAD_BASIC_FORMAT },
		{ 20 * 191 + 32, 0x8000, CPUMSF_BAD_DIAG_FORMAT },
		{ 20 * 191 + 32, 0x8001, CPUMSF_INTACT },
		{ 21 * 191, 0xdead, CPUMSF_INTACT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		make_page(bytes, 159, 0);
		put_be(bytes + cases[i].at, 2, cases[i].value);
		EXPECT_EQ(cases[i].damage, parse(Z14))
			TH_LOG("case %zu", i);
	}
}

TEST(a_partial_page_is_not_read_past_its_end)
{
	make_page(bytes, 159, 0);
	for (size_t size = 1; size < sizeof(bytes); size++) {
		uint8_t *part = memcpy(malloc(size), bytes, size);

		ASSERT_EQ(CPUMSF_PARTIAL_PAGE, cpumsf_page__parse(&page, part, size, Z14));
		free(part);
	}
}

TEST(guests_are_known_by_level_or_else_by_heuristic)
{
	static const struct {
		struct cpumsf_basic basic;
		unsigned int mode;
	} cases[] = {
		{ { .level = 1, .guest_parameter = 1 }, 0 },
		{ { .level = 1, .problem_state = true }, CPUMSF_MODE_USER },
		{ { .level = 2, .asn = 0xffff }, CPUMSF_MODE_GUEST },
		{ { .level = 0, .asn = 0xffff }, 0 },
		{ { .level = 3, .asn = 0xffff }, 0 },
		{ { .level = 0, .asn = 0xffff, .guest_parameter = 1 }, CPUMSF_MODE_GUEST },
		{ { .level = 3, .problem_state = true }, CPUMSF_MODE_GUEST | CPUMSF_MODE_USER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].mode, cpumsf_basic__mode(&cases[i].basic));
}

static uint64_t random_width_value(void)
{
	uint64_t value = (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();

	return lrand48() % 8 ? value >> lrand48() % 64 : 0;
}

TEST(tod_converts_exactly_at_any_uptime)
{
	srand48(1);
	for (int i = 0; i < 10000; i++) {
		uint64_t tod = i ? random_width_value() : UINT64_MAX;

		ASSERT_EQ((uint64_t)((__uint128_t)tod * 125 / 512), cpumsf_tod_to_ns(tod));
	}
}

TEST(the_dump_is_what_printf_gives)
{
	srand48(2);
	for (int round = 0; round < 300; round++) {
		make_page(bytes, 4, 0);
		for (int i = 0; i < CPUMSF_MAX_ENTRIES; i++) {
			set_entry(bytes, 4, i, random_width_value() & 0xffffffffffff);
			for (int at = 8; at < 32; at += 8)
				put_be(bytes + 36 * i + at, 8, random_width_value());
			put_be(bytes + 36 * i + 32, 4, mrand48() | 0x80010000);
		}
		bytes[CPUMSF_TRAILER_OFFSET] = lrand48();
		for (int at = 8; at < 64; at += 8)
			put_be(bytes + CPUMSF_TRAILER_OFFSET + at, 8, random_width_value());

		ASSERT_EQ(CPUMSF_INTACT, parse(Z14));
		ASSERT_TRUE(dump_matches_printf(&page, random_width_value() & ~0xfffULL));
	}
}

TEST(a_damaged_page_dumps_as_one_line)
{
	const struct cpumsf_colors plain = { "", "" };
	static char text[CPUMSF_DUMP_SIZE];

	*cpumsf_dump_page(text, &page, parse(Z14), 0x2000, &plain) = '\0';
	EXPECT_STREQ("    [0x002000] Skipped damaged page: impossible entry sizes\n", text);
}

TEST_HARNESS_MAIN
