// SPDX-License-Identifier: GPL-2.0
/*
 * Loading, through libbpf. It calls back for each program when relocation is
 * done, and the prologue is inserted then. Sites whose arguments have the same
 * locations share a program; every other site gets a copy with its own prologue.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/rlimit.h"
#include "prologue/prologue.h"
#include "object.h"

#define LOG_SIZE	(1 << 20)
#define LOG_LINES_SHOWN	20

#define COPY_USER_MEMORY "\nA program cannot read the task's memory directly. Copy it with bpf_probe_read_user(), or a string with bpf_probe_read_user_str()."
#define COPY_ANY_MEMORY "\nA program cannot read memory directly. Copy it with bpf_probe_read_user() or bpf_probe_read_kernel(), or a string with their _str() forms."

/* A program behind a prologue, with its debug records moved to match. */
struct variant {
	struct bpf_insn *insns;
	size_t len;
	void *func_info, *line_info;
};

struct loader {
	struct probe_object *object;
	struct probe_program *current;	/* the last program that libbpf began to load */
	struct variant variant;		/* what libbpf loads for it */
	char *log;
};

/* This is global because libbpf passes no context to its print callback. */
static struct strbuf libbpf_warnings;

static int __printf(2, 0) collect_warnings(enum libbpf_print_level level, const char *fmt,
					   va_list args)
{
	char *text;

	if (vasprintf(&text, fmt, args) < 0)
		return 0;
	if (level == LIBBPF_WARN)
		strbuf_addstr(&libbpf_warnings, text);
	else
		pr_debug2("%s", text);
	free(text);
	return 0;
}

static void variant__release(struct variant *variant)
{
	zfree(&variant->insns);
	zfree(&variant->func_info);
	zfree(&variant->line_info);
}

/*
 * Copy BTF function or line records, each of which starts with the index of an
 * instruction. The verifier wants the first at 0, so that one covers the prologue.
 */
static void *moved_records(const void *records, __u32 count, __u32 size, int distance)
{
	void *copy = count ? memdup(records, (size_t)count * size) : NULL;

	for (__u32 i = 1; copy && i < count; i++)
		*(__u32 *)(copy + i * size) += distance;
	return copy;
}

/* Join the prologue for @site to the program, and point @opts at the result's records. */
static int variant__init(struct variant *variant, struct probe_program *program,
			 const struct probe_site *site, struct bpf_prog_load_opts *opts)
{
	struct prologue prologue = {
		.target = program->target,
		.nr_args = site->nr_passed,
		.array = program->section.array,
		.body = bpf_program__insns(program->bpf),
		.body_len = bpf_program__insn_cnt(program->bpf),
	};
	struct bpf_emit e = {};
	int err;

	for (int i = 0; i < site->nr_passed; i++)
		prologue.args[i] = &site->values[i].expr;
	err = prologue__emit(&prologue, &e);
	if (err == -ENOSPC) {
		program->reported = true;
		probe_program__error(program,
				     "the program uses %d bytes of stack and args=array needs %d more, but BPF has %d: pass fewer values, or keep large variables in a map",
				     prologue__body_stack(prologue.body, prologue.body_len),
				     8 * max(site->nr_passed, 1), PROLOGUE_STACK_SIZE);
	}
	if (err)
		goto out;

	variant->len = e.len + prologue.body_len;
	variant->insns = calloc(variant->len, sizeof(*variant->insns));
	variant->func_info = moved_records(opts->func_info, opts->func_info_cnt,
					   opts->func_info_rec_size, e.len);
	variant->line_info = moved_records(opts->line_info, opts->line_info_cnt,
					   opts->line_info_rec_size, e.len);
	if (!variant->insns || (opts->func_info_cnt && !variant->func_info) ||
	    (opts->line_info_cnt && !variant->line_info)) {
		err = -ENOMEM;
		goto out;
	}
	memcpy(variant->insns, e.insns, e.len * sizeof(*e.insns));
	memcpy(variant->insns + e.len, prologue.body, prologue.body_len * sizeof(*e.insns));
	opts->func_info = variant->func_info;
	opts->line_info = variant->line_info;
out:
	bpf_emit__release(&e);
	return err;
}

static int load_copy(struct loader *loader, struct probe_site *site, struct bpf_prog_load_opts opts)
{
	struct probe_program *program = loader->current;
	struct variant variant = {};
	int err = variant__init(&variant, program, site, &opts);

	/* The verifier is much slower with a log, so ask for one only after a refusal. */
	for (opts.log_level = 0; !err && !site->owns_fd; opts.log_level = 1) {
		opts.log_buf = opts.log_level ? loader->log : NULL;
		opts.log_size = opts.log_level ? LOG_SIZE : 0;
		site->prog_fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, bpf_program__name(program->bpf),
					      loader->object->license ?: "", variant.insns,
					      variant.len, &opts);
		site->owns_fd = site->prog_fd >= 0;
		if (opts.log_level && !site->owns_fd)
			err = site->prog_fd;
	}
	variant__release(&variant);
	return err;
}

static bool same_arguments(const struct probe_site *a, const struct probe_site *b)
{
	for (int i = 0; i < min(a->nr_passed, b->nr_passed); i++) {
		if (!prologue_expr__equal(&a->values[i].expr, &b->values[i].expr))
			return false;
	}
	return a->nr_passed == b->nr_passed;
}

/* The first site that can share a program with @site; perhaps itself. */
static struct probe_site *first_like(struct probe_program *program, struct probe_site *site)
{
	struct probe_site *other = program->sites;

	while (!same_arguments(other, site))
		other++;
	return other;
}

static int prepare_load(struct bpf_program *bpf, struct bpf_prog_load_opts *opts, long cookie)
{
	struct loader *loader = (struct loader *)cookie;
	struct probe_program *program = loader->object->programs;
	int err = 0;

	while (program->bpf != bpf)
		program++;
	loader->current = program;
	variant__release(&loader->variant);
	if (!program->nr_sites)
		return 0;

	/* libbpf loads the program for the first site. */
	for (int i = 1; !err && i < program->nr_sites; i++) {
		if (first_like(program, &program->sites[i]) == &program->sites[i])
			err = load_copy(loader, &program->sites[i], *opts);
	}
	err = err ?: variant__init(&loader->variant, program, program->sites, opts);
	return err ?: bpf_program__set_insns(bpf, loader->variant.insns, loader->variant.len);
}

static void share_fds(struct probe_program *program)
{
	for (int i = 0; i < program->nr_sites; i++) {
		struct probe_site *site = &program->sites[i];

		site->prog_fd = i ? first_like(program, site)->prog_fd :
				    bpf_program__fd(program->bpf);
	}
}

static const char *last_lines(const char *text, int lines)
{
	const char *pos = text + strlen(text);

	while (pos > text && (pos[-1] != '\n' || lines--))
		pos--;
	return pos;
}

/* To the verifier, an address from a register or a field is a scalar; before v5.18, "inv". */
static bool uses_number_as_pointer(const char *log)
{
	return strstr(log, "mem access 'scalar'") || strstr(log, "type=scalar expected=fp") ||
	       strstr(log, "mem access 'inv'") || strstr(log, "type=inv expected=fp");
}

static int explain_refusal(struct loader *loader)
{
	struct probe_program *program = loader->current;
	const char *tail = verbose > 0 ? loader->log : last_lines(loader->log, LOG_LINES_SHOWN);
	const char *hint = "";

	if (strstr(tail, "GPL-restricted"))
		hint = "\nReading memory needs: char _license[] SEC(\"license\") = \"GPL\";";
	else if (strstr(tail, "!read_ok") && program->section.probe)
		hint = "\nDoes the function take more arguments than its section names?";
	else if (strstr(tail, "combined stack size") && program->section.array)
		hint = "\nThe values of args=array count towards the stack's size.";
	else if (uses_number_as_pointer(tail) && program->section.exec)
		hint = COPY_USER_MEMORY;
	else if (uses_number_as_pointer(tail))
		hint = COPY_ANY_MEMORY;
	return probe_program__error(program,
				    "the verifier refused the program. Its log ends:\n%s%s",
				    tail, hint);
}

static int explain_failure(struct loader *loader, int err)
{
	char reason[128];

	if (loader->current && loader->current->reported)
		return err;
	if (loader->current && *loader->log)
		return explain_refusal(loader);
	if (err == -EPERM)
		return probe_object__error(loader->object,
					   "no permission to load a BPF program: run perf as root");
	libbpf_strerror(err, reason, sizeof(reason));
	return probe_object__error(loader->object, "libbpf cannot load it: %s\n%.*s", reason,
				   (int)libbpf_warnings.len, libbpf_warnings.buf);
}

int probe_object__load(struct probe_object *object, const struct strbuf *elf,
		       int (*prepare)(struct probe_object *object))
{
	struct loader loader = { .object = object, .log = zalloc(LOG_SIZE) };
	libbpf_print_fn_t old_print;
	int handler, err;

	LIBBPF_OPTS(libbpf_prog_handler_opts, handler_opts, .cookie = (long)&loader,
		    .prog_prepare_load_fn = prepare_load);
	LIBBPF_OPTS(bpf_object_open_opts, open_opts, .object_name = basename(object->path),
		    .kernel_log_buf = loader.log, .kernel_log_size = LOG_SIZE);

	if (!loader.log)
		return -ENOMEM;
	rlimit__bump_memlock();
	strbuf_init(&libbpf_warnings, 0);
	old_print = libbpf_set_print(collect_warnings);

	/* The fallback handler gets every section that libbpf does not know. */
	handler = libbpf_register_prog_handler(NULL, BPF_PROG_TYPE_KPROBE, 0, &handler_opts);
	if (handler >= 0)
		object->bpf = bpf_object__open_mem(elf->buf, elf->len, &open_opts);
	err = object->bpf ? prepare(object) : explain_failure(&loader, -errno);
	if (!err) {
		err = bpf_object__load(object->bpf);
		if (err)
			explain_failure(&loader, err);
	}
	for (int i = 0; !err && i < object->nr_programs; i++)
		share_fds(&object->programs[i]);

	if (handler >= 0)
		libbpf_unregister_prog_handler(handler);
	libbpf_set_print(old_print);
	strbuf_release(&libbpf_warnings);
	variant__release(&loader.variant);
	free(loader.log);
	return err;
}
