/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fixture for tests that put chosen register values through the IBS driver.
 */
#ifndef __SELFTESTS_IBS_REPLAY_FIXTURE_H
#define __SELFTESTS_IBS_REPLAY_FIXTURE_H

#include "../kselftest_harness.h"
#include "ibs_helpers.h"

FIXTURE(replay) {
	struct event event;
	struct sample sample;
	long long max_sample_rate, caps;
	int player;
};

FIXTURE_SETUP(replay)
{
	if (!have_ibs_model())
		SKIP(return, NO_MODEL);

	self->max_sample_rate = read_number(MAX_SAMPLE_RATE);
	self->caps = read_number(IBS_MODEL "caps");
	self->player = ibs_replay_begin();
	ASSERT_GE(self->player, 0);
}

FIXTURE_TEARDOWN(replay)
{
	event_close(&self->event);
	ibs_replay_end(self->player);
	write_number(IBS_MODEL "caps", self->caps);
	write_number(MAX_SAMPLE_RATE, self->max_sample_rate);
}

#define replay_fixture FIXTURE_DATA(replay)

static inline int reopen(replay_fixture *self, struct perf_event_attr attr)
{
	event_close(&self->event);
	return event_open(&self->event, attr, -1, 16);
}

/* Whether the op gave a sample, which is then in self->sample. */
static inline bool keeps_op(replay_fixture *self, struct ibs_op op, enum ibs_landing landing)
{
	if (!play_op(self->player, op, landing))
		abort();
	return event_next(&self->event, &self->sample);
}

static inline bool keeps_fetch(replay_fixture *self, struct ibs_fetch fetch,
			       enum ibs_landing landing)
{
	if (!play_fetch(self->player, fetch, landing))
		abort();
	return event_next(&self->event, &self->sample);
}

static inline __u64 dropped(replay_fixture *self)
{
	return read_counts(self->event.fd).dropped;
}

#endif /* __SELFTESTS_IBS_REPLAY_FIXTURE_H */
