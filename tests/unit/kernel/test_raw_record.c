// SPDX-License-Identifier: GPL-2.0
/*
 * Raw records with padding, or in several fragments. No PMU that a guest has
 * makes one, so the kernel's copying code runs here on stand-ins for its types.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kselftest_harness.h"

#define u32 uint32_t
#define u64 uint64_t
#define min(a, b) ((a) < (b) ? (a) : (b))

struct perf_raw_frag {
	struct perf_raw_frag *next;
	unsigned long (*copy)(void *to, const void *from, unsigned long off, unsigned long len);
	void *data;
	u32 size;
};

struct perf_raw_record {
	struct perf_raw_frag frag;
	u32 size;
};

struct perf_sample_data {
	u64 sample_flags;
	struct perf_raw_record *raw;
};

static bool perf_raw_frag_last(const struct perf_raw_frag *frag)
{
	return !frag->next;
}

#include "../../../kernel/trace/bpf_raw_record.h"

#define TEXT	"abcdefghijklmn"
#define LENGTH	(sizeof(TEXT) - 1)
#define PADDED	20

static bool copy_fails;

static unsigned long copy(void *to, const void *from, unsigned long off, unsigned long len)
{
	memcpy(to, from + off, len);
	return copy_fails;
}

static struct perf_raw_frag last = { .copy = copy, .data = "ghijklmn", .size = 8 };
static struct perf_raw_frag empty = { .next = &last, .data = "", .size = 0 };
static struct perf_raw_record record = { { .next = &empty, .data = "abcdef", .size = 6 }, PADDED };
static const struct perf_sample_data data = { PERF_SAMPLE_RAW, &record };

TEST(size_includes_padding)
{
	EXPECT_EQ(read_raw_record(&data, NULL, 0, 0, BPF_F_GET_RAW_RECORD_SIZE, true), PADDED);
}

TEST(helper_stops_after_the_first_fragment)
{
	char buf[PADDED] = "";

	EXPECT_EQ(read_raw_record(&data, buf, sizeof(buf), 0, 0, true), 6);
	EXPECT_STREQ(buf, "abcdef");
}

TEST(kfunc_copies_every_range)
{
	for (u32 offset = 0; offset <= PADDED; offset++) {
		for (u32 size = 0; size <= PADDED; size += 4) {
			size_t start = min(offset, LENGTH), want = min(size, LENGTH - start);
			char buf[PADDED + 1] = "";

			ASSERT_EQ(read_raw_record(&data, buf, size, offset, 0, false), want);
			ASSERT_EQ(strlen(buf), want);
			ASSERT_EQ(memcmp(buf, TEXT + start, want), 0);
		}
	}
}

TEST(kfunc_reports_a_failed_copy)
{
	char buf[PADDED];

	copy_fails = true;
	EXPECT_EQ(read_raw_record(&data, buf, sizeof(buf), 0, 0, false), -EFAULT);
	EXPECT_EQ(read_raw_record(&data, buf, 4, 0, 0, false), 4);
}

TEST_HARNESS_MAIN
