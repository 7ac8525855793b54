// SPDX-License-Identifier: GPL-2.0
/*
 * Runs ./target under the program in by-hand.o, and prints how many calls it kept.
 */
#include <stdio.h>
#include <stdlib.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

int main(void)
{
	LIBBPF_OPTS(bpf_uprobe_opts, opts, .func_name = "send_reply");
	struct bpf_object *object = bpf_object__open("by-hand.o");
	int key = 0, kept;

	if (!object || bpf_object__load(object) ||
	    !bpf_program__attach_uprobe_opts(bpf_object__next_program(object, NULL), -1, "./target",
					     0, &opts) ||
	    system("./target") ||
	    bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, ".bss"), &key, &kept))
		return 1;
	printf("%d kept\n", kept);
	return 0;
}
