/* SPDX-License-Identifier: GPL-2.0 */
/* The sample filter that root pins for ordinary users: see perf-filter-pin(1). */
#ifndef __PERF_FILTER_PIN_H
#define __PERF_FILTER_PIN_H

#include <errno.h>
#include <stdio.h>
#include <linux/compiler.h>

/* The command that fixes every state but FILTER_PIN_UNSUPPORTED; %s is advice__perf_name(). */
#define FILTER_PIN_FIX		"sudo %s record --setup-filter pin"

enum filter_pin_state {
	FILTER_PIN_READY,
	FILTER_PIN_ABSENT,
	FILTER_PIN_FOREIGN,	/* of another version of perf, or damaged */
	FILTER_PIN_CLOSED,	/* this user may not open it, or not look for it */
	FILTER_PIN_UNSUPPORTED,	/* this perf or this kernel has no BPF */
};

#ifdef HAVE_LIBBPF_SUPPORT

/* Can this process use the pinned filter? @text gets the answer in words, on one line. */
enum filter_pin_state filter_pin__state(char *text, size_t size);

/* perf record --setup-filter @action. Prints what it did; returns 0 or a negative errno. */
int filter_pin__setup(const char *action);

#else

static inline enum filter_pin_state filter_pin__state(char *text, size_t size)
{
	snprintf(text, size, "this perf was built without libbpf");
	return FILTER_PIN_UNSUPPORTED;
}

static inline int filter_pin__setup(const char *action __maybe_unused)
{
	fputs("Error: --setup-filter: this perf was built without libbpf\n", stderr);
	return -EOPNOTSUPP;
}

#endif /* HAVE_LIBBPF_SUPPORT */
#endif /* __PERF_FILTER_PIN_H */
