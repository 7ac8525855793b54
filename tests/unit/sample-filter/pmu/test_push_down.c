// SPDX-License-Identifier: GPL-2.0
/* What is left to the driver of IBS, and what is suggested for its hardware. */
#include <elf.h>
#include <inttypes.h>

#include "kselftest_harness.h"
#include "sample-filter/pmu/ibs.h"
#include "sample-filter/pmu/pmus.h"
#include "sample-filter/pmu/push-down.h"

/* The terms for @text, each after a space, on an event whose user has set the terms @given. */
static const char *terms_for(const struct filter_pmu *pmu, unsigned int given, const char *text)
{
	struct filter_constraints constraints = {
		.event = { .sample_type = UINT64_MAX, .pmu = pmu, .traits = IBS_ZEN4 | IBS_STRMST },
		.e_machine = EM_X86_64,
		.classes = pmu->driver ? filter_driver__classes(pmu->driver, given) : 0,
	};
	static char said[128];
	FILE *out = fmemopen(said, sizeof(said), "w");
	struct filter filter = {};
	const struct filter_node *root = &filter.root;
	struct filter_error err;
	unsigned int classes;

	*said = '\0';
	if (filter__parse(&filter, text, filter_all_fields, &err))
		fputs(err.message, out);

	classes = filter_driver__classes_needed(&root, 1, &constraints);
	for (int i = 0; classes != constraints.classes && i < FILTER_MAX_DRIVER_TERMS; i++) {
		if (!(pmu->driver->terms[i].classes & ~classes))
			fprintf(out, " %s", pmu->driver->terms[i].name);
	}
	for (int i = 0; i < FILTER_MAX_HARDWARE_TERMS && pmu->hardware[i].name; i++) {
		uint64_t fit = filter_hardware_term__fit(&pmu->hardware[i], &root, 1, &constraints);

		if (fit)
			fprintf(out, " %s=%" PRIu64, pmu->hardware[i].name, fit);
	}
	fclose(out);
	filter__release(&filter);
	return said;
}

#define OP(text)	terms_for(&filter_ibs_op, 0, text)
#define FETCH(text)	terms_for(&filter_ibs_fetch, 0, text)

TEST(loads_and_stores_go_to_the_driver)
{
	EXPECT_STREQ(" ldop", OP("mem_op == load && cpu == 1"));
	EXPECT_STREQ(" stop", OP("ibs.st_op && !ibs.ld_op"));
	EXPECT_STREQ(" ldop stop", OP("ibs.ld_op || mem_op == store"));
	EXPECT_STREQ("", OP("mem_op != load"));
	EXPECT_STREQ("", OP("mem_op == load || cpu == 1"));
	EXPECT_STREQ("", FETCH("mem_op == load"));
}

TEST(the_users_terms_are_never_widened)
{
	EXPECT_STREQ(" stop", terms_for(&filter_ibs_op, 3, "mem_op == store"));
	EXPECT_STREQ("", terms_for(&filter_ibs_op, 1, "mem_op == store"));
}

TEST(hardware_terms_discard_only_what_the_filter_drops)
{
	EXPECT_STREQ(" ldlat=200", OP("weight > 200"));
	EXPECT_STREQ("", OP("weight >= 128"));
	EXPECT_STREQ(" ldlat=2048", OP("weight > 200 && ibs.dc_miss_lat > 5000"));
	EXPECT_STREQ(" ldlat=200", OP("weight > 200 || ibs.dc_miss_lat > 5000"));
	EXPECT_STREQ("", OP("weight > 200 || cpu == 1"));
	EXPECT_STREQ(" strmst=1", OP("ibs.strm_st"));
	EXPECT_STREQ(" l3missonly=1", OP("mem_lvl == ram || ibs.data_src == 2"));
	EXPECT_STREQ("", OP("ibs.data_src >= 1"));
	EXPECT_STREQ("", OP("mem_lvl >= l3"));
	EXPECT_STREQ(" fetchlat=128 l3missonly=1",
		     FETCH("ibs.fetch_lat >= 128 && ibs.fetch_l3_miss"));
}

TEST_HARNESS_MAIN
