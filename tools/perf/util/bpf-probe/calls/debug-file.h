/* SPDX-License-Identifier: GPL-2.0 */
/* The debug info of a probed file, of the kernel or of a module, shared by the sites in it. */
#ifndef __PERF_BPF_PROBE_DEBUG_FILE_H
#define __PERF_BPF_PROBE_DEBUG_FILE_H

#include <linux/list.h>

#include "util/bpf-probe/dwarf/c-type.h"
#include "call-probe.h"

struct debuginfo;

struct site_debug_file {
	struct list_head node;
	int users;
	char *name;		/* a path, a module's name, or "" for the kernel */
	struct debuginfo *dwarf;	/* or NULL */
	int fd;			/* for a uprobe, the probed file */
	Elf *elf;
	struct btf *btf, *base_btf;	/* for a kprobe, once they are asked for */
	size_t searched;	/* bytes of DWARF, for inlined copies in other units */
};

/* What DWARF says of a site. The scope points at the DIEs, so this cannot be moved. */
struct site_scope {
	struct scope scope;
	Dwarf_Die unit, subprogram, function;
	const char *folded_with;	/* another function that has the same code, or NULL */
};

/* debug-file.c */
/* Returns NULL only for want of memory. */
struct site_debug_file *site_debug_file__get(const struct call_site *site);
void site_debug_file__put(struct site_debug_file *file);
/* Is it open already, or has the probed file DWARF that is quick to open? */
bool site_debug_file__is_at_hand(const struct call_site *site);
/* Or NULL. */
struct btf *site_debug_file__btf(struct site_debug_file *file);

/* kernel-dwarf.c */
/* That of the running kernel, or of a loaded @module; or NULL. */
struct debuginfo *kernel_dwarf__open(const char *module);
/* The address that @dwarf has for a kprobe's site. */
bool kernel_dwarf__address(struct debuginfo *dwarf, const struct call_site *site,
			   Dwarf_Addr *address);

/* debug-scope.c */
/* Set up the scope without DWARF. */
void site_scope__init(struct site_scope *s, const struct call_site *site);
/* Add the DWARF. Returns false, and leaves scope.dwarf NULL, if none covers the site. */
bool site_scope__find(struct site_scope *s, const struct call_site *site,
		      const struct site_debug_file *file);
/* It may miss those in other units of a large file. */
bool site_scope__has_inlined_copies(struct site_scope *s, struct site_debug_file *file);

/* btf.c */
/* Returns false if there is no function @name, or if several differ in their types. */
bool c_function__of_btf(struct c_function *function, const struct btf *btf, const char *name);

#endif /* __PERF_BPF_PROBE_DEBUG_FILE_H */
