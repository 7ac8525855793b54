// SPDX-License-Identifier: GPL-2.0
/* Loading the programs that are to be pinned. */
#include <fcntl.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/string.h>

#include "util/bpf-gen/regs.h"
#include "util/sample-filter/plan/plan.h"
#include "pin-programs.h"
#include "util/debug.h"
#include "bpf_skel/filter_pin.skel.h"

#define KERNEL_BTF	"/sys/kernel/btf/vmlinux"

static void describe_machine(struct filter_pin_machine *machine)
{
	const struct filter_mode_bits *mode = filter_mode_bits__find(pt_regs_host_machine());
	const struct pt_regs_table *table = pt_regs_table__find(pt_regs_host_machine());
	const struct pt_reg *reg;

	machine->page_shift = __ffs(page_size);
	if (mode) {
		machine->mode_mask = mode->mask;
		machine->mode_offset = mode->offset;
		machine->set_in_user = mode->set_in_user;
	}
	if (!table)
		return;

	machine->slot_size = table->slot_size;
	machine->pc_offset = pt_regs_table__by_name(table, table->pc)->offset;
	pt_regs_table__for_each(table, reg) {
		unsigned int slot = reg->offset / table->slot_size;

		if (reg->perf_reg >= 0 && slot < FILTER_PIN_MAX_REGS)
			machine->reg_bits[slot] = 1ULL << reg->perf_reg;
	}
}

static int dup_program(const struct bpf_program *program)
{
	return fcntl(bpf_program__fd(program), F_DUPFD_CLOEXEC, 0);
}

static int load(struct filter_pin_programs *programs, bool owners_in_map)
{
	struct filter_pin_bpf *skel = filter_pin_bpf__open();
	int err = skel ? 0 : -errno;

	if (skel) {
		describe_machine(&skel->rodata->machine);
		skel->rodata->machine.owners_in_map = owners_in_map;
		err = filter_pin_bpf__load(skel);
	}
	if (!err) {
		programs->fds[FILTER_PIN_WALKER] = dup_program(skel->progs.pin_walker);
		programs->fds[FILTER_PIN_GATEKEEPER] = dup_program(skel->progs.pin_gatekeeper);
	}
	filter_pin_bpf__destroy(skel);
	return err;
}

int filter_pin_programs__load(struct filter_pin_programs *programs)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	char reason[STRERR_BUFSIZE];
	int err = load(programs, false);

	/* A stricter verifier needs the map of owners: see bpf_skel/filter_pin/owners.h. */
	libbpf_set_print(print);
	if (err)
		err = load(programs, true);

	if (err && access(KERNEL_BTF, F_OK))
		pr_err("Error: --setup-filter: the kernel lacks CONFIG_DEBUG_INFO_BTF\n");
	else if (err)
		pr_err("Error: --setup-filter: the kernel does not load the filter: %s\n",
		       str_error_r(-err, reason, sizeof(reason)));
	return err;
}
