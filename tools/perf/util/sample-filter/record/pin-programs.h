/* SPDX-License-Identifier: GPL-2.0 */
/* The pair of pinned programs: where they are, and getting hold of them. */
#ifndef __PERF_FILTER_PIN_PROGRAMS_H
#define __PERF_FILTER_PIN_PROGRAMS_H

#include <limits.h>
#include <linux/types.h>

#include "util/bpf_skel/filter_pin/abi.h"
#include "pin.h"

/* In the BPF file system. Earlier versions of perf use the same folder. */
#define FILTER_PIN_FOLDER	"perf_filter"

enum { FILTER_PIN_WALKER, FILTER_PIN_GATEKEEPER, FILTER_PIN_NR_PROGRAMS };

/* The maps of task storage, and those of constants. */
#define FILTER_PIN_MAX_MAPS	8

struct filter_pin_programs {
	int fds[FILTER_PIN_NR_PROGRAMS];
	u32 verified_steps[FILTER_PIN_NR_PROGRAMS];
	u32 map_ids[FILTER_PIN_NR_PROGRAMS][FILTER_PIN_MAX_MAPS];	/* the rest is 0 */
};

/* The names of their files. */
extern const char * const filter_pin_files[FILTER_PIN_NR_PROGRAMS];

/* Write the path of @file in the folder, or without @file that of the folder. Returns @path. */
char *filter_pin__path(char path[PATH_MAX], const char *file);

/* As filter_pin__state(). They are open only if it returns FILTER_PIN_READY. */
enum filter_pin_state filter_pin_programs__open(struct filter_pin_programs *programs, char *text,
						size_t size);
/* Load them anew, with empty maps; this fills in only ->fds. Prints why it cannot. */
int filter_pin_programs__load(struct filter_pin_programs *programs);
void filter_pin_programs__close(struct filter_pin_programs *programs);

#endif /* __PERF_FILTER_PIN_PROGRAMS_H */
