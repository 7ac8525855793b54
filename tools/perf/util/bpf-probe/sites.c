// SPDX-License-Identifier: GPL-2.0
/*
 * From "NAME=PROBE [ARG]..." to sites, through perf probe's parser and finder.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/path.h"
#include "util/probe-file.h"
#include "util/symbol.h"
#include "dwarf/elf-file.h"
#include "dwarf/scope.h"
#include "prologue/prologue.h"
#include "finder.h"
#include "object.h"
#include "target.h"

struct search {
	struct probe_site_visitor visitor;
	struct probe_program *program;
	Elf *elf;
	int err;	/* the visitor's, as the finder drops some errors */
};

/* Remove @word if @text, up to @len, has it. */
static bool remove_word(char *text, size_t len, const char *word)
{
	char *found = text ? memmem(text, len, word, strlen(word)) : NULL;

	if (found)
		memmove(found, found + strlen(word), strlen(found + strlen(word)) + 1);
	return found;
}

static int parse_probe(struct probe_program *program)
{
	struct perf_probe_event *pev = &program->pev;
	struct perf_probe_point *point = &pev->point;
	char *text = program->section.probe;
	/* Hide it from the parser, which refuses even global variables in a return probe. */
	bool retprobe = remove_word(text, strcspn(text, " \t\n"), "%return");

	if (parse_perf_probe_command(text, pev) < 0 || pev->sdt || !pev->event ||
	    !(point->function || point->file))
		return probe_program__error(program,
					    "write NAME=PROBE [ARG]..., with the syntax of perf probe");
	if (pev->group && strcmp(pev->group, BPF_PROBE_GROUP))
		return probe_program__error(program, "the group is always %s: leave out '%s:'",
					    BPF_PROBE_GROUP, pev->group);
	if (retprobe && (point->offset || point->line || point->lazy_line))
		return probe_program__error(program,
					    "%%return takes a function, not a line or an offset in one");
	point->retprobe = retprobe;
	program->target.retprobe = retprobe;

	/* The parser misses "@user" after another '@'. */
	for (struct perf_probe_arg *arg = pev->args; arg < pev->args + pev->nargs; arg++) {
		char *last = arg->type ?: arg->var, *at = strrchr(last, '@');

		if (at && at != last && at[-1] != '(' && !strcmp(at, "@user")) {
			*at = '\0';
			arg->user_access = true;
		}
	}
	return 0;
}

/* Choose the register table for the ELF file with @header, or with NULL for the kernel. */
static int choose_registers(struct probe_program *program, const GElf_Ehdr *header)
{
	const struct pt_regs_table *regs = probe_target__registers(header);

	if (probe_target__is_foreign(header))
		return probe_program__error(program,
					    "this kernel cannot probe %s: it is for another architecture",
					    program->section.exec);
	if (!regs && program->pev.nargs)
		return probe_program__error(program,
					    "perf can fetch arguments only on x86-64 (for i386 tasks too), arm64, arm and s390x, and only if it was built for the kernel's architecture");
	program->target.regs = regs;
	return 0;
}

static int open_executable(struct search *search, int *fd)
{
	struct probe_program *program = search->program;
	const char *exec = program->section.exec;
	GElf_Ehdr header;

	program->pev.uprobes = true;
	program->pev.target = realpath(exec, NULL);
	if (program->pev.target)
		*fd = open(program->pev.target, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (*fd < 0)
		return probe_program__error(program, "cannot open %s: %s", exec, strerror(errno));

	search->elf = elf_begin(*fd, ELF_C_READ_MMAP, NULL);
	if (!search->elf || !gelf_getehdr(search->elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return probe_program__error(program, "%s is not an ELF executable or library",
					    exec);
	return choose_registers(program, &header);
}

static int add_site(struct search *search, struct scope *scope, const char *label)
{
	struct probe_program *program = search->program;
	struct probe_site *sites;

	sites = realloc(program->sites, (program->nr_sites + 1) * sizeof(*sites));
	if (!sites)
		return -ENOMEM;
	program->sites = sites;
	sites[program->nr_sites] = (struct probe_site){ .prog_fd = -1 };
	scope->target = program->target;
	scope->elf = search->elf;
	scope->module = program->section.module;
	scope->kernel = &running_kernel;
	return probe_site__find_values(&sites[program->nr_sites++], program, scope, label);
}

static bool starts_at(Dwarf_Die *function, Dwarf_Addr pc)
{
	Dwarf_Addr entry;

	return !die_entrypc(function, &entry) && entry == pc;
}

static void init_scope(struct scope *scope, struct probe_finder *finder, Dwarf_Die *function)
{
	*scope = (struct scope){
		.pc = finder->addr,
		.dwarf = finder->dbg->dbg,
		.debug_file = finder->dbg->mod,
		.bias = finder->dbg->bias,
		.eh_frame = finder->cfi_eh,
		.debug_frame = finder->cfi_dbg,
		.unit = &finder->cu_die,
		.subprogram = &finder->sp_die,
		.function = function,
		.at_entry = starts_at(&finder->sp_die, finder->addr),
		.at_function_start = starts_at(function, finder->addr),
		.body_pc = finder->addr,
	};
	if (scope->at_entry)
		die_skip_prologue(scope->subprogram, scope->unit, &scope->body_pc);
}

static int visit(struct probe_site_visitor *visitor, struct probe_finder *finder,
		 Dwarf_Die *function, const struct probe_trace_point *point)
{
	struct search *search = container_of(visitor, struct search, visitor);
	char label[SITE_LABEL_SIZE];
	struct scope scope;

	if (!perf_probe_with_var(finder->pev))
		return 0;

	probe_finder__label(finder, function, point, label);
	init_scope(&scope, finder, function);
	search->err = search->err ?: add_site(search, &scope, label);
	return search->err;
}

/* A probe that names no variable needs no DWARF, so its sites may not have been visited. */
static int add_plain_sites(struct search *search)
{
	struct perf_probe_event *pev = &search->program->pev;
	int err = 0;

	for (int i = 0; !err && i < pev->ntevs; i++) {
		const struct probe_trace_point *point = &pev->tevs[i].point;
		struct scope scope = {
			.pc = search->elf ? elf__address(search->elf, point->address) : 0,
		};

		err = add_site(search, &scope, point->realname ?: pev->event);
	}
	return err;
}

/* The finder has printed its own error; add a hint on how to fix it. */
static int explain(struct probe_program *program, int err)
{
	const struct probe_section *section = &program->section;

	if (err == -ENODATA && section->exec)
		return probe_program__error(program,
					    "%s has no debug info: build it with -g, install its debug package, or name registers instead of variables",
					    section->exec);
	if (err == -ENODATA)
		return probe_program__error(program,
					    "no debug info for %s: install its debug package, %s, or name registers instead of variables",
					    section->module ?: "the running kernel",
					    section->module ? "give the path of the .ko file" :
							      "name its vmlinux with --vmlinux");
	return probe_program__error(program,
				    "found nothing to probe for '%s' in %s. 'perf probe -F' lists functions, and -L their lines%s",
				    program->pev.point.function ?: program->pev.point.file,
				    section->exec ?: section->module ?: "the kernel",
				    section->inlines && !program->target.retprobe ? "" :
				    "; inlined copies do not count here");
}

static int run_finder(struct search *search)
{
	struct probe_program *program = search->program;
	int err = probe_finder__run(&program->pev, &search->visitor,
				    program->section.inlines && !program->target.retprobe);

	if (search->err)
		return search->err;
	if (err == -E2BIG)
		return probe_program__error(program, "a probe can have at most %d sites",
					    MAX_PROBES);
	if (err || !program->pev.ntevs)
		return explain(program, err);
	if (!perf_probe_with_var(&program->pev))
		return add_plain_sites(search);
	return program->nr_sites == program->pev.ntevs ? 0 : explain(program, -ENOENT);
}

static void warn_of_unpassed(const struct probe_program *program)
{
	for (int i = 0; i < program->nr_sites; i++) {
		const struct probe_site *site = &program->sites[i];

		if (site->nr_values == site->nr_passed)
			continue;
		pr_warning("Warning: %s: only the first %d of %d arguments are passed to the program; the rest are only recorded. With args=array; before the name, it gets up to %d.\n",
			   program->pev.event, site->nr_passed, site->nr_values, PROLOGUE_MAX_ARGS);
		break;
	}
}

int probe_program__find_sites(struct probe_program *program)
{
	struct search search = { .visitor.visit = visit, .program = program };
	int fd, err;

	/* Say first if this kernel, or this user, can have no probes at all. */
	program->target.uprobe = program->section.exec;
	fd = probe_file__open(PF_FL_RW | (program->target.uprobe ? PF_FL_UPROBE : 0));
	if (fd < 0)
		return probe_program__error(program, "cannot add a %s: %s",
					    program->target.uprobe ? "uprobe" :
					    "kprobe (a uprobe needs exec=PATH)",
					    strerror(-fd));
	close(fd);
	fd = -1;

	err = parse_probe(program);
	if (!err && program->section.module) {
		program->pev.target = strdup(program->section.module);
		err = program->pev.target ? 0 : -ENOMEM;
	}
	if (!err)
		err = program->target.uprobe ? open_executable(&search, &fd) :
					       choose_registers(program, NULL);
	err = err ?: run_finder(&search);
	if (!err)
		warn_of_unpassed(program);

	elf_end(search.elf);
	if (fd >= 0)
		close(fd);
	return err;
}

void probe_program__free_sites(struct probe_program *program)
{
	for (int i = 0; i < program->nr_sites; i++) {
		probe_site__free_values(&program->sites[i]);
		free(program->sites[i].event);
		if (program->sites[i].owns_fd)
			close(program->sites[i].prog_fd);
	}
	free(program->sites);
	cleanup_perf_probe_events(&program->pev, 1);
}
