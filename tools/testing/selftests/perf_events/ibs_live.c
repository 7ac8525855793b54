// SPDX-License-Identifier: GPL-2.0
/*
 * The software filters of AMD IBS on a running workload, on hardware or the
 * model.
 */
#define _GNU_SOURCE
#include "../kselftest_harness.h"
#include "ibs_helpers.h"

#define ENOUGH		40	/* samples */
#define DETAILS		(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_DATA_SRC)

FIXTURE(ibs) {
	struct event event;
};

FIXTURE_SETUP(ibs)
{
	if (!have_ibs())
		SKIP(return, NO_IBS);
	if (geteuid())
		SKIP(return, "sampling the kernel needs root");
	ibs_model_set_mode("free");
}

FIXTURE_TEARDOWN(ibs)
{
	event_close(&self->event);
}

static bool file_says(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY);
	char have[32] = "";
	bool same = read(fd, have, sizeof(have) - 1) > 0 && !strcmp(have, text);

	close(fd);
	return same;
}

TEST_F(ibs, sysfs)
{
	EXPECT_TRUE(file_says(IBS_SYSFS "op/format/swfilt", "config2:0\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "op/format/ldop", "config2:1\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "op/format/stop", "config2:2\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "op/caps/swfilt_ldst", "1\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "op/caps/interrupt_regs", "1\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "fetch/caps/interrupt_regs", "1\n"));
	EXPECT_TRUE(file_says(IBS_SYSFS "fetch/format/swfilt", "config2:0\n"));
	EXPECT_EQ(access(IBS_SYSFS "fetch/format/ldop", F_OK), -1);
	EXPECT_EQ(access(IBS_SYSFS "fetch/format/stop", F_OK), -1);
	EXPECT_EQ(access(IBS_SYSFS "fetch/caps/swfilt_ldst", F_OK), -1);
}

/* Both PMUs, with every combination of the three terms and the six exclude bits. */
TEST_F(ibs, accepted_and_refused)
{
	for (unsigned int i = 0; i < 2 * 8 * 64; i++) {
		unsigned int terms = i / 64 % 8, excludes = i % 64;
		bool op = i < 8 * 64, valid;
		struct perf_event_attr attr = op ? ibs_op_attr(terms, 0) : ibs_fetch_attr(terms, 0);

		attr.exclude_user = excludes >> 0 & 1;
		attr.exclude_kernel = excludes >> 1 & 1;
		attr.exclude_hv = excludes >> 2 & 1;
		attr.exclude_idle = excludes >> 3 & 1;
		attr.exclude_host = excludes >> 4 & 1;
		attr.exclude_guest = excludes >> 5 & 1;

		if (terms & SWFILT)
			valid = excludes < 8 && (op || terms == SWFILT);
		else
			valid = !terms && excludes < (ibs_filters_modes() ? 8 : 1);

		ASSERT_EQ(try_open(attr), valid ? 0 : -EINVAL)
			TH_LOG("%s, config2 %#x, excludes %#x", op ? "op" : "fetch", terms,
			       excludes);
	}
}

/* Unknown bits of config2 are refused only with swfilt, so that existing users keep working. */
TEST_F(ibs, unknown_bits)
{
	EXPECT_EQ(try_open(ibs_op_attr(SWFILT | 1ULL << 40, 0)), -EINVAL);
	EXPECT_EQ(try_open(ibs_op_attr(1ULL << 40, 0)), 0);
}

/* Run the workload until the event has kept enough samples, and has dropped some if it can. */
static __u64 collect(struct __test_metadata *_metadata, struct event *event,
		     bool (*wanted)(const struct sample *sample))
{
	struct sample sample;
	bool done, drops = !ibs_filters_modes() || (event->attr.config2 & (LDOP | STOP));
	__u64 kept = 0;

	do {
		event_enable(event);
		ibs_workload();
		event_disable(event);

		for (; event_next(event, &sample); kept++) {
			EXPECT_TRUE(sample.well_formed);
			EXPECT_TRUE(wanted(&sample));
		}
		done = kept >= ENOUGH && (!drops || read_counts(event->fd).dropped);
	} while (!done);

	return kept;
}

static void check_kept(struct __test_metadata *_metadata, struct event *event, const char *raised,
		       bool (*wanted)(const struct sample *sample))
{
	__u64 kept = collect(_metadata, event, wanted);
	struct counts counts = read_counts(event->fd);

	if (have_ibs_model())
		EXPECT_EQ(kept + counts.lost + counts.dropped, read_number(raised));
}

static void check_op(struct __test_metadata *_metadata, struct event *event,
		     struct perf_event_attr attr, bool (*wanted)(const struct sample *sample))
{
	attr.disabled = 1;
	ASSERT_EQ(event_open(event, attr, -1, 256), 0);
	check_kept(_metadata, event, IBS_MODEL "op/raised", wanted);
}

static bool loads(const struct sample *sample)
{
	return (raw_op(sample).data3 & OP_LOAD) && (sample->data_src & PERF_MEM_S(OP, LOAD));
}

static bool stores(const struct sample *sample)
{
	return (raw_op(sample).data3 & OP_STORE) && (sample->data_src & PERF_MEM_S(OP, STORE));
}

static bool loads_or_stores(const struct sample *sample)
{
	return loads(sample) || stores(sample);
}

static bool in_kernel(const struct sample *sample)
{
	return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

static bool all_user(const struct sample *sample)
{
	for (int i = 0; i < sample->nr_ips; i++) {
		if (sample->ips[i] == PERF_CONTEXT_KERNEL)
			return false;
	}
	return !in_kernel(sample) && !is_kernel_address(sample->ip) &&
	       !is_kernel_address(sample->addr);
}

static bool all_user_op(const struct sample *sample)
{
	struct ibs_op op = raw_op(sample);

	return all_user(sample) && !op.phys && !is_kernel_address(op.rip | op.lin | op.target);
}

static bool all_user_fetch(const struct sample *sample)
{
	return all_user(sample) && !raw_fetch(sample).phys;
}

TEST_F(ibs, ldop)
{
	check_op(_metadata, &self->event, ibs_op_attr(SWFILT | LDOP, DETAILS), loads);
}

TEST_F(ibs, stop)
{
	check_op(_metadata, &self->event, ibs_op_attr(SWFILT | STOP, DETAILS), stores);
}

TEST_F(ibs, ldop_and_stop)
{
	check_op(_metadata, &self->event, ibs_op_attr(SWFILT | LDOP | STOP, DETAILS),
		 loads_or_stores);
}

TEST_F(ibs, kernel_only)
{
	struct perf_event_attr attr = ibs_op_attr(SWFILT, PERF_SAMPLE_IP);

	attr.exclude_user = 1;
	check_op(_metadata, &self->event, attr, in_kernel);
}

static void open_as_user(struct __test_metadata *_metadata, struct event *event,
			 struct perf_event_attr attr)
{
	attr.disabled = 1;
	ASSERT_EQ(event_open_unprivileged(event, attr), -EACCES);
	ASSERT_EQ(event_open_unprivileged(event, user_only(attr)), 0);
}

TEST_F(ibs, ordinary_user_op)
{
	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	open_as_user(_metadata, &self->event, ibs_op_attr(SWFILT, DETAILS));
	check_kept(_metadata, &self->event, IBS_MODEL "op/raised", all_user_op);
}

TEST_F(ibs, ordinary_user_fetch)
{
	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	open_as_user(_metadata, &self->event, ibs_fetch_attr(SWFILT, DETAILS));
	check_kept(_metadata, &self->event, IBS_MODEL "fetch/raised", all_user_fetch);
}

TEST_F(ibs, ordinary_user_precise_cycles)
{
	struct perf_event_attr attr = ibs_op_attr(0, DETAILS);

	if (!default_paranoia())
		SKIP(return, "perf_event_paranoid is not 2");

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	attr.precise_ip = 1;
	EXPECT_EQ(try_open(user_only(attr)), ibs_filters_modes() ? 0 : -EINVAL);

	attr.config2 = SWFILT;
	open_as_user(_metadata, &self->event, attr);
	check_kept(_metadata, &self->event, IBS_MODEL "op/raised", all_user_op);
}

TEST_HARNESS_MAIN
