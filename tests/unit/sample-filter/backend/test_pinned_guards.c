// SPDX-License-Identifier: GPL-2.0
/* What the gatekeeper and the walker do with tables and requests that perf would not make. */
#include <elf.h>
#include <errno.h>

#include "sample-filter/pmu/pmus.h"
#include "simulators/pinned-programs.h"
#include "kselftest_harness.h"

#define SP_SLOT		152
#define SP_BIT		(1ULL << 7)

enum verdict { DROPPED, KEPT, UNDECIDED };

FIXTURE(pin) {
	struct filter_pin_request request;
	struct filter_table_step *step;
	struct host_process owner, other;
	struct fake_sample sample;
	struct host_overflow overflow;
};

/* One step, which drops every sample that it can decide on. */
FIXTURE_SETUP(pin)
{
	struct filter_table *table = &self->request.table;

	self->request.op = FILTER_PIN_STORE;
	table->code.nr = (struct filter_table_sizes) { 1, 1, 1, 0 };
	self->step = table->code.steps;
	*self->step = (struct filter_table_step) {
		.source = FILTER_SRC_PERIOD, .size = 8, .nr_ranges = 1,
		.if_true = FILTER_TABLE_DROP, .if_false = FILTER_TABLE_DROP,
	};
	self->sample = (struct fake_sample) { .mode_bits = 3, .file.words[FILTER_SRC_TASK] = 1 };
	self->overflow = (struct host_overflow) {
		.owner = &self->owner, .cookie = FILTER_PIN_COOKIE(0), .e_machine = EM_X86_64,
		.attr = { .sample_type = UINT64_MAX, .sample_regs_intr = SP_BIT, .freq = 1 },
		.prepared = true, .sample = &self->sample,
	};
}

FIXTURE_TEARDOWN(pin)
{
	host_process__exit(&self->owner);
	host_process__exit(&self->other);
}

static enum verdict verdict(FIXTURE_DATA(pin) * self)
{
	if (host_process__ask(&self->owner, &self->request))
		abort();
	if (!host_overflow__kept(&self->overflow))
		return DROPPED;
	return host_process__counts(&self->owner, 0).undecided ? UNDECIDED : KEPT;
}

/* The change makes the table a bad one, and the good one stays. */
#define EXPECT_REFUSED(change) ({							\
	struct filter_table_code good = *code;						\
											\
	(void)(change);									\
	EXPECT_EQ(-EINVAL, host_process__ask(&self->owner, &self->request))		\
		TH_LOG("%s", #change);							\
	EXPECT_FALSE(host_overflow__kept(&self->overflow));				\
	*code = good;									\
})

TEST_F(pin, bad_tables_are_refused)
{
	struct filter_table_code *code = &self->request.table.code;
	struct filter_table_step *step = self->step;

	ASSERT_EQ(DROPPED, verdict(self));
	EXPECT_REFUSED(code->nr.filters = FILTER_TABLE_FILTERS + 1);
	EXPECT_REFUSED(code->nr.steps = FILTER_TABLE_STEPS + 1);
	EXPECT_REFUSED(code->nr.ranges = FILTER_TABLE_RANGES + 1);
	EXPECT_REFUSED(code->nr.globs = FILTER_TABLE_GLOBS + 1);
	EXPECT_REFUSED(code->starts[0] = 1);
	EXPECT_REFUSED(step->if_true = 0);
	EXPECT_REFUSED(step->if_false = 1);
	EXPECT_REFUSED(step->source = 2);
	EXPECT_REFUSED(step->source = FILTER_MAX_SOURCES - 1);
	EXPECT_REFUSED(step->source = FILTER_MAX_SOURCES + FILTER_SRC_PERIOD);
	EXPECT_REFUSED(step->size = 3);
	EXPECT_REFUSED(step->size = 16);
	EXPECT_REFUSED(step->offset = 8);
	EXPECT_REFUSED(step->first = 1);
	EXPECT_REFUSED(step->nr_ranges = 2);
	EXPECT_REFUSED((step->source = FILTER_SRC_COMM, step->offset = FILTER_COMM_SIZE));
	EXPECT_REFUSED((step->source = FILTER_SRC_COMM, step->nr_ranges = 0));
	EXPECT_REFUSED((code->nr.globs = 1, step->nr_ranges = 0));
}

TEST_F(pin, a_field_is_read_only_if_the_event_records_it)
{
	const struct filter_field *field;

	filter_fields__for_each(filter_all_fields, field) {
		uint64_t bit = filter_field__sample_bit(field);

		/* No table has a step for a frame. */
		if (!bit || field->frames)
			continue;
		self->step->source = field->source;
		self->step->offset = field->source == FILTER_SRC_REGS ? SP_SLOT : 0;

		self->overflow.attr.sample_type = bit;
		EXPECT_EQ(DROPPED, verdict(self))
			TH_LOG("%s", field->name);
		self->overflow.attr.sample_type = ~(bit | PERF_SAMPLE_IDENTIFIER);
		if (field->source == FILTER_SRC_WEIGHT)
			self->overflow.attr.sample_type &= ~(uint64_t)PERF_SAMPLE_WEIGHT_TYPE;
		EXPECT_EQ(UNDECIDED, verdict(self))
			TH_LOG("%s", field->name);
	}
}

TEST_F(pin, an_ancestor_is_read_only_if_the_event_records_cgroups)
{
	self->step->source = FILTER_SRC_ANCESTOR;
	self->overflow.attr.sample_type = PERF_SAMPLE_CGROUP;
	EXPECT_EQ(DROPPED, verdict(self));
	self->overflow.attr.sample_type = ~(uint64_t)PERF_SAMPLE_CGROUP;
	EXPECT_EQ(UNDECIDED, verdict(self));
}

TEST_F(pin, late_fields_are_not_read_early)
{
	const struct filter_field *field;

	self->overflow.prepared = false;
	filter_fields__for_each(filter_all_fields, field) {
		self->step->source = field->source;
		self->step->offset = field->source == FILTER_SRC_REGS ? SP_SLOT : 0;
		EXPECT_EQ(filter_sources[field->source].late ? UNDECIDED : DROPPED, verdict(self))
			TH_LOG("%s", field->name);
	}
}

TEST_F(pin, only_the_sampled_registers_of_the_user_are_read)
{
	self->step->source = FILTER_SRC_REGS;
	for (uint32_t offset = 0; offset < 4096; offset++) {
		self->step->offset = offset;
		EXPECT_EQ(offset == SP_SLOT ? DROPPED : UNDECIDED, verdict(self));
	}

	self->step->offset = SP_SLOT;
	self->overflow.attr.exclude_kernel = 1;
	EXPECT_EQ(DROPPED, verdict(self));
	self->sample.mode_bits = 0;
	EXPECT_EQ(UNDECIDED, verdict(self));
}

TEST_F(pin, processes_keep_apart)
{
	struct filter_pin_request *request = &self->request;

	ASSERT_EQ(DROPPED, verdict(self));
	request->op = FILTER_PIN_COUNT;
	EXPECT_EQ(-ENOENT, host_process__ask(&self->other, request));
	request->filter = 1;
	EXPECT_EQ(-EINVAL, host_process__ask(&self->owner, request));

	request->op = FILTER_PIN_STORE;
	request->table.code.starts[0] = FILTER_TABLE_KEEP;
	ASSERT_EQ(0, host_process__ask(&self->other, request));
	EXPECT_FALSE(host_overflow__kept(&self->overflow));
	EXPECT_EQ(2, host_process__counts(&self->owner, 0).dropped);
	EXPECT_EQ(0, host_process__counts(&self->other, 0).dropped);

	/* A cookie that names no filter */
	for (int cookie = 0; cookie < 3 * FILTER_TABLE_FILTERS; cookie++) {
		self->overflow.cookie = cookie;
		EXPECT_EQ(cookie != FILTER_PIN_COOKIE(0), host_overflow__kept(&self->overflow));
	}
}

/* The simulator aborts if the walker takes or drops a reference. Its map has three places. */
TEST_F(pin, only_the_gatekeeper_holds_and_drops_owners)
{
	struct host_process more[2] = { { .in_map = true }, { .in_map = true } };

	self->owner.in_map = true;
	self->other.in_map = true;
	ASSERT_EQ(DROPPED, verdict(self));
	ASSERT_EQ(DROPPED, verdict(self));
	EXPECT_EQ(1, self->owner.references);

	ASSERT_EQ(0, host_process__ask(&more[0], &self->request));
	ASSERT_EQ(0, host_process__ask(&more[1], &self->request));
	EXPECT_EQ(-ENOSPC, host_process__ask(&self->other, &self->request));
	EXPECT_EQ(0, self->other.references);

	/* A sample may still come, and the reference that is left is then the last. */
	host_process__end(&self->owner);
	EXPECT_FALSE(host_overflow__kept(&self->overflow));
	EXPECT_EQ(1, self->owner.references);

	EXPECT_EQ(0, host_process__ask(&self->other, &self->request));
	EXPECT_EQ(0, self->owner.references);
	EXPECT_TRUE(host_overflow__kept(&self->overflow));
	host_process__exit(&more[0]);
	host_process__exit(&more[1]);
}

/* A table can be torn by a store. The sanitizers check that the walker stays in bounds. */
TEST_F(pin, any_bytes_can_be_walked)
{
	struct filter_pin_home *home;
	int nr_dropped = 0;

	ASSERT_EQ(DROPPED, verdict(self));
	home = self->owner.storage[0];
	self->sample.driver_flags = UINT64_MAX;
	self->overflow.attr.sample_regs_intr = UINT64_MAX;

	srandom(1);
	for (int i = 0; i < 500; i++) {
		for (size_t at = 0; at < sizeof(home->code.steps); at++)
			((uint8_t *)home->code.steps)[at] = random() % 3 ? random() : 0;
		for (int at = 0; at < FILTER_TABLE_STEPS; at++) {
			struct filter_table_step *step = &home->code.steps[at];

			step->offset >>= random() % 32;
			step->if_true %= FILTER_TABLE_STEPS;
			step->if_false = random() % 16 ? random() % FILTER_TABLE_STEPS :
							 FILTER_TABLE_DROP;
		}
		self->sample.raw_bytes = random() % FAKE_MAX_RAW;
		nr_dropped += !host_overflow__kept(&self->overflow);
	}
	EXPECT_GT(nr_dropped, 0);
	EXPECT_EQ(500 - nr_dropped, host_process__counts(&self->owner, 0).undecided);
}

TEST_HARNESS_MAIN
