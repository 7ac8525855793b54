// SPDX-License-Identifier: GPL-2.0
/*
 * perf's BPF programs name the perf that they came from, in a read-only variable
 * that perf record turns into PERF_RECORD_BPF_METADATA. A skeleton gets it from
 * bpf_skel/perf_version.h. A generated program gets a map of the same form here.
 */
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "backend.h"
#include "util/debug.h"
#include "util/header.h"

/* Returns the type of a section that holds just the version, of @size bytes. */
static int describe_section(struct btf *btf, size_t size)
{
	int index = btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED);
	int byte = btf__add_int(btf, "char", 1, BTF_INT_SIGNED);
	int text = btf__add_array(btf, index, byte, size);
	int variable = btf__add_var(btf, "bpf_metadata_perf_version", BTF_VAR_GLOBAL_ALLOCATED,
				    text);
	int section = btf__add_datasec(btf, ".rodata", size);

	btf__add_datasec_var_info(btf, variable, 0, size);
	return section;
}

static int make_map(struct btf *btf)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_RDONLY_PROG);
	size_t size = strlen(perf_version_string) + 1;
	int err;

	opts.btf_value_type_id = describe_section(btf, size);
	err = btf__load_into_kernel(btf);
	if (err)
		return err;

	opts.btf_fd = btf__fd(btf);
	return bpf_map_create(BPF_MAP_TYPE_ARRAY, "perf.rodata", sizeof(int), size, 1, &opts);
}

void live_kernel__add_metadata(int prog_fd)
{
	struct btf *btf = btf__new_empty();
	int map = btf ? make_map(btf) : -1;
	int key = 0;

	if (map < 0 || bpf_map_update_elem(map, &key, perf_version_string, BPF_ANY) ||
	    bpf_prog_bind_map(prog_fd, map, NULL))
		pr_debug("filter: the program goes without perf's version\n");

	if (map >= 0)
		close(map);
	btf__free(btf);
}
