// SPDX-License-Identifier: GPL-2.0
/*
 * ibs-example-loader OBJECT
 *
 * Runs an example in Documentation/bpf/prog_perf_event.rst on a slow load that
 * misses and on two that hit, and prints how many it kept and dropped.
 */
#include <err.h>
#include <bpf/libbpf.h>

#include "ibs_helpers.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_RAW | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)

int attach_early(int prog_fd, int event_fd);

int main(int argc, char **argv)
{
	struct ibs_op hit = { .rip = USER_TEXT, .data3 = OP_LOAD };
	struct bpf_object *object = bpf_object__open(argv[1]);
	int player = ibs_replay_begin();
	static struct event event;

	if (!object || bpf_object__load(object) ||
	    event_open(&event, ibs_op_attr(0, SAMPLE_TYPE), -1, 4) ||
	    attach_early(bpf_program__fd(bpf_object__next_program(object, NULL)), event.fd) < 0)
		err(1, "%s", argv[1]);

	play_op(player, hit, IN_USER);
	play_op(player, user_load(), IN_USER);
	play_op(player, hit, IN_USER);
	printf("%llu kept, %llu dropped\n", event_drain(&event), read_counts(event.fd).dropped);
	ibs_replay_end(player);
	return 0;
}
