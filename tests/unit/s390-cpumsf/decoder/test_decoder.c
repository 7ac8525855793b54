// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "kselftest_harness.h"
#include "s390-cpumsf/decoder/decoder.h"
#include "simulators/cpumsf-pages.h"

/* Pages of four entries. */
#define DIAG_SIZE	976
#define NR_ENTRIES	4
#define MAX_PAGES	400
#define TRAILER		CPUMSF_TRAILER_OFFSET

static uint8_t pages[MAX_PAGES][CPUMSF_PAGE_SIZE];
static struct cpumsf_item items[MAX_PAGES * (NR_ENTRIES + 1)];
static size_t nr_pages, nr_items;

static int fetch(void *context, uint64_t where, size_t nr, uint8_t *bytes)
{
	memcpy(bytes, pages[where / CPUMSF_PAGE_SIZE], nr * CPUMSF_PAGE_SIZE);
	return 0;
}

static struct cpumsf_decoder dec = { .fetch = fetch };

static uint8_t *new_page(uint64_t ns)
{
	make_page(pages[nr_pages], DIAG_SIZE, ns);
	return pages[nr_pages];
}

static struct cpumsf_stream *stream(int cpu)
{
	return cpumsf_decoder__stream(&dec, cpu, -1, true);
}

/* Add what new_page() made. Its AUX position is its number. */
static void add(int cpu)
{
	if (cpumsf_decoder__add_page(&dec, stream(cpu), pages[nr_pages], CPUMSF_PAGE_SIZE,
				     nr_pages * CPUMSF_PAGE_SIZE, nr_pages))
		abort();
	nr_pages++;
}

static void add_at(int cpu, uint64_t ns)
{
	new_page(ns);
	add(cpu);
}

static void take_before(uint64_t time)
{
	int ret;

	while ((ret = cpumsf_decoder__next(&dec, time, &items[nr_items])) > 0)
		nr_items++;
	if (ret)
		abort();
}

static void take_all(void)
{
	cpumsf_decoder__finish(&dec);
	take_before(UINT64_MAX);
}

TEST(entries_spread_from_the_previous_page_on)
{
	static const uint64_t times[] = { 925, 950, 975, 1000, 1025, 1050, 1075, 1100,
					  1102, 1105, 1107, 1110 };

	add_at(0, 1000);
	add_at(0, 1100);
	add_at(0, 1110);
	take_all();

	ASSERT_EQ(ARRAY_SIZE(times), nr_items);
	for (size_t i = 0; i < nr_items; i++) {
		EXPECT_EQ(times[i], items[i].time);
		EXPECT_EQ(i % 4, items[i].sample.ip);
		EXPECT_EQ(100 + i % 4, items[i].sample.tid);
	}
}

TEST(a_page_after_a_pause_takes_its_usual_time)
{
	static const uint64_t firsts[] = { 925, 1025, 1137, 1326, 8925 };

	dec.interval = 25;
	add_at(0, 1000);
	add_at(0, 1100);
	add_at(0, 1250);
	add_at(0, 1401);
	add_at(0, 9000);
	take_all();

	ASSERT_EQ(NR_ENTRIES * ARRAY_SIZE(firsts), nr_items);
	for (size_t i = 0; i < ARRAY_SIZE(firsts); i++)
		EXPECT_EQ(firsts[i], items[NR_ENTRIES * i].time);
}

TEST(a_cleared_entry_is_invalid_and_leaves_the_others_alone)
{
	add_at(0, 1000);
	take_all();
	cpumsf_entry__clear(pages[0] + items[2].sample.where, items[2].sample.size);

	dec.counts = (struct cpumsf_counts){};
	cpumsf_decoder__count_page(&dec, pages[0]);
	EXPECT_EQ(NR_ENTRIES - 1, dec.counts.samples);
	EXPECT_EQ(1, dec.counts.invalid);

	memcpy(pages[1], pages[0], CPUMSF_PAGE_SIZE);
	add(1);
	take_all();
	ASSERT_EQ(2 * NR_ENTRIES - 1, nr_items);
	EXPECT_EQ(1, items[NR_ENTRIES + 1].sample.ip);
	EXPECT_EQ(3, items[NR_ENTRIES + 2].sample.ip);
}

TEST(a_lone_page_lasts_no_time_and_none_starts_before_the_boot)
{
	add_at(0, 5000);
	add_at(1, 40);
	add_at(1, 1040);
	take_all();

	ASSERT_EQ(12, nr_items);
	EXPECT_EQ(10, items[0].time);
	EXPECT_EQ(5000, items[8].time);
	EXPECT_EQ(5000, items[11].time);
}

TEST(years_between_pages_do_not_overflow)
{
	add_at(0, 0);
	put_be(new_page(0) + TRAILER + 17, 8, UINT64_MAX);
	put_be(pages[nr_pages] + TRAILER + 56, 8, 0);
	add(0);
	take_all();

	EXPECT_EQ(cpumsf_tod_to_ns(UINT64_MAX), items[nr_items - 1].time);
	EXPECT_EQ(cpumsf_tod_to_ns(UINT64_MAX) / 2, items[nr_items - 3].time);
}

TEST(skipped_entries_keep_their_time_and_are_counted)
{
	set_entry(new_page(1000), DIAG_SIZE, 0, ENTRY_HOST | ENTRY_WAIT);
	set_entry(pages[0], DIAG_SIZE, 1, ENTRY_HOST | ENTRY_INVALID);
	set_entry(pages[0], DIAG_SIZE, 3, ENTRY_GUEST | ENTRY_USER);
	add(0);
	set_entry(new_page(1100), DIAG_SIZE, 1, ENTRY_HOST | ENTRY_LIMITED);
	put_be(pages[1] + TRAILER + 8, 8, 23);
	add(0);
	dec.exclude[CPUMSF_MODE_GUEST | CPUMSF_MODE_USER] = true;
	take_all();

	ASSERT_EQ(3, nr_items);
	EXPECT_EQ(975, items[0].time);
	EXPECT_EQ(1025, items[1].time);
	EXPECT_EQ(CPUMSF_ITEM_LOST, items[2].kind);
	EXPECT_EQ(23, items[2].lost);
	EXPECT_EQ(0, memcmp(&dec.counts, (&(struct cpumsf_counts){
		.samples = 2, .wait = 1, .invalid = 1, .limited = 3, .excluded = 1, .lost = 23 }),
		sizeof(dec.counts)));
}

TEST(a_wrong_time_costs_its_own_page)
{
	/* A time of 0 stands for a page of zeros. */
	static const struct {
		uint64_t times[5];
		const char *verdicts;
	} cases[] = {
		{ { 10, 20, 20, 30, 40 }, "....." },
		{ { 10, 20, 5, 30, 40 }, "..x.." },
		{ { 10, 20, 99, 30, 40 }, "..x.." },
		{ { 99, 20, 30, 40, 50 }, "x...." },
		{ { 10, 20, 30, 40, 25 }, "....x" },
		{ { 10, 99, 0, 30, 40 }, ".xx.." },
		{ { 10, 20, 99, 5, 40 }, "..xx." },
		{ { 0, 0, 0, 0, 0 }, "xxxxx" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *first = strchr(cases[i].verdicts, 'x');
		char verdicts[] = ".....";
		uint64_t lowest;

		for (int j = 0; j < 5; j++) {
			uint8_t *page = new_page(cases[i].times[j]);

			if (!cases[i].times[j])
				memset(page, 0, CPUMSF_PAGE_SIZE);
			add(0);
		}
		take_all();

		for (size_t j = 0; j < nr_items; j++) {
			if (items[j].kind == CPUMSF_ITEM_DAMAGE)
				verdicts[items[j].damage.where / CPUMSF_PAGE_SIZE] = 'x';
			ASSERT_LE(items[j - !!j].time, items[j].time);
		}
		EXPECT_STREQ(cases[i].verdicts, verdicts);
		EXPECT_EQ(5 - dec.counts.samples / 4, cpumsf_decoder__damaged(&dec, &lowest));
		if (first)
			EXPECT_EQ(first - cases[i].verdicts, lowest / CPUMSF_PAGE_SIZE);

		cpumsf_decoder__exit(&dec);
		dec = (struct cpumsf_decoder){ .fetch = fetch };
		nr_pages = 0;
		nr_items = 0;
	}
}

TEST(a_time_before_the_boot_is_damage_but_the_wrap_is_not)
{
	uint64_t lowest;

	put_be(new_page(0) + TRAILER + 17, 8, 0);
	add(0);
	put_be(new_page(0) + TRAILER + 17, 8, 512);
	put_be(pages[1] + TRAILER + 56, 8, -512);
	add(0);
	take_all();

	EXPECT_EQ(1, cpumsf_decoder__damaged(&dec, &lowest));
	EXPECT_EQ(0, lowest);
	EXPECT_EQ(250, items[nr_items - 1].time);
}

TEST(cpus_merge_in_time_order_while_pages_still_come)
{
	uint64_t now[5] = {};

	srand48(3);
	while (nr_pages < MAX_PAGES) {
		int cpu = lrand48() % 5;

		now[cpu] += 4 * (lrand48() % 20);
		add_at(cpu, 1000 + now[cpu]);
		take_before(cpumsf_decoder__horizon(&dec, 5));
	}
	EXPECT_GT(nr_items, MAX_PAGES);
	take_all();

	ASSERT_EQ(MAX_PAGES * NR_ENTRIES, nr_items);
	EXPECT_EQ(0, dec.backlog);
	for (size_t i = 1; i < nr_items; i++) {
		ASSERT_LE(items[i - 1].time, items[i].time);
		if (items[i - 1].time == items[i].time)
			ASSERT_LE(items[i - 1].cpu, items[i].cpu);
	}
}

TEST(a_missing_base_comes_from_the_closest_aux_record)
{
	for (int i = 0; i < 4; i++) {
		put_be(new_page(1000000 + 1000 * i) + TRAILER + 48, 8, 0);
		add(i / 2);
	}
	stream(1)->muted = true;
	EXPECT_EQ(0, cpumsf_decoder__horizon(&dec, 2));

	take_all();
	EXPECT_EQ(0, nr_items);
	cpumsf_decoder__observe(&dec, stream(0), 0, 1000000 + 90);
	cpumsf_decoder__observe(&dec, stream(1), 2, 1002000 + 7);
	cpumsf_decoder__settle(&dec, 0);
	take_all();

	ASSERT_EQ(8, nr_items);
	EXPECT_EQ(1001000 + 7, items[7].time);
	EXPECT_TRUE(dec.clock.base_missing);
}

TEST(a_page_that_has_changed_is_an_error)
{
	add_at(0, 1000);
	pages[0][1] = 0;
	cpumsf_decoder__finish(&dec);
	EXPECT_EQ(-ESTALE, cpumsf_decoder__next(&dec, UINT64_MAX, items));
}

TEST_HARNESS_MAIN
