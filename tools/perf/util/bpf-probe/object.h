/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps from a BPF file to events:
 *
 *	event-list.c	finds it in the text of -e
 *	clang.c		compiles it, if it is source
 *	object.c	opens it, and runs the steps below
 *	section.c	reads each program's section name
 *	sites.c		finds the sites: the addresses to probe
 *	named-sites.c	helps it with C++ names, and with files that have no debug info
 *	values.c	finds the arguments at each, with dwarf/
 *	load.c		loads each program behind its prologue
 *	map-terms.c	fills maps
 *	probes.c	adds the probes; cleanup.c removes them
 *
 * A function that returns an int returns 0, or a negative errno after saying
 * what is wrong.
 */
#ifndef __PERF_BPF_PROBE_OBJECT_H
#define __PERF_BPF_PROBE_OBJECT_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/list.h>

#include "util/probe-event.h"
#include "util/strbuf.h"
#include "prologue/fetch-arg.h"

#define BPF_PROBE_GROUP "perf_bpf_probe"

struct evlist;
struct function_entries;
struct kernel_addresses;
struct scope;

/* "[OPTION;]...NAME=PROBE [ARG]..." or "SYSTEM:EVENT". The strings point into @buf. */
struct probe_section {
	char *buf;
	char *probe;		/* from NAME on; NULL for a tracepoint */
	char *system, *event;	/* of a tracepoint */
	char *exec, *module;
	char *cxx_name;		/* a copy of the function in @probe, if it is such as app::work */
	bool inlines, force, array;
};

/* One argument at one site. */
struct probe_value {
	char *name;		/* of its field in the sample */
	char *recorded;		/* its fetch argument; NULL if the kernel cannot compute it */
	struct prologue_expr expr;
};

struct probe_site {
	struct probe_value *values;
	int nr_values;
	int nr_passed;		/* the first values are the program's arguments */
	char *event;		/* in BPF_PROBE_GROUP; NULL if the site cannot be probed */
	int prog_fd;
	bool owns_fd;
};

struct probe_program {
	struct probe_object *object;
	struct bpf_program *bpf;
	struct probe_section section;
	struct perf_probe_event pev;	/* pev.tevs[] runs parallel to sites[] */
	struct prologue_target target;
	struct probe_site *sites;
	int nr_sites;
	bool reported;			/* its failure to load has been explained */
};

struct probe_object {
	struct list_head node;
	char *path;
	char *license;
	struct bpf_object *bpf;
	struct probe_program *programs;
	int nr_programs;
	struct list_head event_terms;	/* map:M.event=E, waiting for E to be opened */
	struct evlist *evlist;
};

/* object.c */
struct probe_object *probe_object__new(const char *path, struct evlist *evlist);
int probe_object__start(struct probe_object *object, const char *terms, struct strbuf *other_terms);

/* errors.c: print a message after the name of the file or the section, and return an errno. */
int __printf(2, 3) probe_object__error(const struct probe_object *object, const char *fmt, ...);
int __printf(2, 3) probe_program__error(const struct probe_program *program, const char *fmt, ...);

/* clang.c */
int probe_object__compile(const struct probe_object *object, struct strbuf *elf);

/* section.c */
int probe_program__parse_section(struct probe_program *program);

/* sites.c */
int probe_program__find_sites(struct probe_program *program);
void probe_program__free_sites(struct probe_program *program);

/* named-sites.c */
/* Set section->cxx_name, and leave a plain name in its place for perf probe's parser. */
int probe_section__hide_cxx_name(struct probe_section *section);
/* Fill pev.tevs[] with a uprobe for each of @entries. Is silent about -E2BIG. */
int probe_program__use_entries(struct probe_program *program,
			       const struct function_entries *entries);
int probe_program__explain_entries(const struct probe_program *program,
				   const struct function_entries *entries);

/* kernel-addresses.c */
extern const struct kernel_addresses running_kernel;

/* values.c: @label is what messages call the site. */
int probe_site__find_values(struct probe_site *site, struct probe_program *program,
			    struct scope *scope, const char *label);
void probe_site__free_values(struct probe_site *site);

/* load.c: @prepare runs between opening the object and loading it. */
int probe_object__load(struct probe_object *object, const struct strbuf *elf,
		       int (*prepare)(struct probe_object *object));

/* map-terms.c: terms that are not about maps are appended to @others. */
int probe_object__apply_terms(struct probe_object *object, const char *terms,
			      struct strbuf *others);
bool probe_object__wants_stdout(struct probe_object *object);
int probe_object__fill_event_maps(struct probe_object *object);
void probe_object__free_terms(struct probe_object *object);
#define BPF_PROBE_STDOUT "__bpf_stdout__"

/* probes.c */
int probe_program__add_probes(struct probe_program *program);

#endif /* __PERF_BPF_PROBE_OBJECT_H */
