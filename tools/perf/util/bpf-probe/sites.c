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
#include "function-name.h"
#include "functions.h"
#include "object.h"
#include "returns.h"
#include "target.h"

struct search {
	struct probe_site_visitor visitor;
	struct probe_program *program;
	Elf *elf;
	struct function_entries entries;	/* of a uprobe's function, by the symbol tables */
	struct function_name cxx_name;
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
	int err = probe_section__hide_cxx_name(&program->section);
	bool retprobe;

	if (err)
		return err;
	/* Hide it from the parser, which refuses even global variables in a return probe. */
	retprobe = remove_word(text, strcspn(text, " \t\n"), "%return");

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
	if (program->section.cxx_name) {
		if (!point->function || strlen(program->section.cxx_name) > FILTER_MAX_TEXT)
			return probe_program__error(program, "that is not the name of a function");
		/* What took its place is as long. */
		strlcpy(point->function, program->section.cxx_name, strlen(point->function) + 1);
	}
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
	char real[PATH_MAX];
	GElf_Ehdr header;

	program->pev.uprobes = true;
	program->pev.target = strdup(probe_target__real_path(exec, real));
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

static bool is_entry(struct probe_site_visitor *visitor, Dwarf_Die *function)
{
	struct search *search = container_of(visitor, struct search, visitor);

	for (int i = 0; i < search->entries.nr; i++) {
		if (starts_at(function, search->entries.at[i].address))
			return true;
	}
	return false;
}

static bool has_cxx_name(struct probe_site_visitor *visitor, Dwarf_Die *function)
{
	struct search *search = container_of(visitor, struct search, visitor);

	/* The debug info may have no signature to match, where the symbol has. */
	return is_entry(visitor, function) ||
	       function_name__matches_die(&search->cxx_name, function);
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

static int check_returns(struct search *search)
{
	struct probe_program *program = search->program;
	bool warned = false;

	for (int i = 0; i < search->entries.nr; i++) {
		const struct function_entry *entry = &search->entries.at[i];
		const char *why = return_probe__check(program->pev.target, entry->symbol, &warned);

		if (why)
			return probe_program__error(program,
						    "a probe on the return of %s can crash the program: %s",
						    entry->name, why);
	}
	return 0;
}

/*
 * The finder's own search by symbol would add a site on the PLT stub through which a library
 * calls its own function. So it is left only the names that have no entry, such as an import.
 */
static int find_entries(struct search *search)
{
	struct probe_program *program = search->program;
	const char *function = program->pev.point.function;
	int err;

	if (!program->pev.uprobes || !function || strstarts(function, "0x"))
		return 0;
	err = function_entries__find_in_file(&search->entries, program->section.exec, function);
	program->pev.debuginfo_only = !err;
	if (!err && program->target.retprobe)
		return check_returns(search);
	return err == -EOPNOTSUPP ? probe_program__explain_entries(program, &search->entries) : 0;
}

static int search_debug_info(struct search *search)
{
	struct probe_program *program = search->program;
	const char *cxx_name = program->section.cxx_name;
	int err;

	/* By its name, the finder would get the resolver of an indirect function. */
	if (search->entries.indirect) {
		if (!perf_probe_event_need_dwarf(&program->pev))
			return 0;
		search->visitor.has_name = is_entry;
	} else if (cxx_name) {
		/* The star in f(char*) makes no glob. */
		function_name__init(&search->cxx_name, cxx_name,
				    strcspn(cxx_name, "*?") < strcspn(cxx_name, "(<"),
				    &search->entries.arena);
		search->visitor.has_name = has_cxx_name;
	}
	err = probe_finder__run(&program->pev, &search->visitor,
				program->section.inlines && !program->target.retprobe);
	function_name__exit(&search->cxx_name);
	return err;
}

static int run_finder(struct search *search)
{
	struct probe_program *program = search->program;
	struct function_entries *entries = &search->entries;
	struct perf_probe_event *pev = &program->pev;
	int err = find_entries(search);

	if (err)
		return err;
	err = search_debug_info(search);
	if (search->err || entries->arena.failed)
		return search->err ?: -ENOMEM;

	if (!err && !pev->ntevs && entries->nr && !perf_probe_event_need_dwarf(pev)) {
		err = probe_program__use_entries(program, entries);
		if (err && err != -E2BIG)
			return err;
	}
	if (err == -E2BIG)
		return probe_program__error(program, "a probe can have at most %d sites",
					    MAX_PROBES);
	if ((err || !pev->ntevs) && *entries->error && (err != -ENODATA || entries->imported))
		return probe_program__explain_entries(program, entries);
	if (err || !pev->ntevs)
		return explain(program, err);
	if (entries->imported && strstr(pev->tevs->point.realname ?: "", "@plt"))
		pr_warning("Warning: %s, so only the calls through its PLT stub are seen. For all calls, %s.\n",
			   entries->error, entries->hint);
	if (!perf_probe_with_var(pev))
		return add_plain_sites(search);
	return program->nr_sites == pev->ntevs ? 0 : explain(program, -ENOENT);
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

	function_entries__release(&search.entries);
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
