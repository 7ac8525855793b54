/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_EVENT_HELPERS_H
#define __PERF_EVENT_HELPERS_H

#include <test_progs.h>

#include "../perf_events/fault_helpers.h"
#include "../perf_events/ibs_helpers.h"

/* Returns the link or -errno. */
static inline int link_to_event(struct bpf_program *prog, struct event *event, __u32 flags)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts, .flags = flags);

	return bpf_link_create(bpf_program__fd(prog), event->fd, BPF_PERF_EVENT, &opts);
}

/* An event with a program on it. */
struct filtered_event {
	struct event event;
	int link;
};

static inline void filtered_close(struct filtered_event *filtered)
{
	if (filtered->link > 0)
		close(filtered->link);
	filtered->link = -1;
	event_close(&filtered->event);
}

/* The event is left disabled. */
static inline bool filtered_open(struct filtered_event *filtered, struct perf_event_attr attr,
				 struct bpf_program *prog, __u32 flags)
{
	filtered_close(filtered);
	attr.disabled = 1;
	if (!ASSERT_OK(event_open(&filtered->event, attr, -1, 64), "event_open"))
		return false;

	filtered->link = link_to_event(prog, &filtered->event, flags);
	return ASSERT_GE(filtered->link, 0, "link");
}

/* test__start_subtest(), but unless @have is true, skip the subtest and print @reason. */
static inline bool start_subtest_if(const char *name, bool have, const char *reason)
{
	if (!test__start_subtest(name))
		return false;

	if (!have) {
		printf("%s:SKIP:%s\n", name, reason);
		test__skip();
	}
	return have;
}

#endif /* __PERF_EVENT_HELPERS_H */
