// SPDX-License-Identifier: GPL-2.0
/*
 * Compiling "-e FILE.c", as the options and the [llvm] section of perfconfig say.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/config.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "bpf-probe.h"
#include "command.h"
#include "object.h"
#include "old-header.h"

/* <bpf/bpf_tracing.h> needs the macro; Debian keeps <asm/types.h> in that directory. */
#if defined(__x86_64__)
#define HOST_OPTIONS "-D__TARGET_ARCH_x86 -idirafter /usr/include/x86_64-linux-gnu"
#elif defined(__aarch64__)
#define HOST_OPTIONS "-D__TARGET_ARCH_arm64 -idirafter /usr/include/aarch64-linux-gnu"
#elif defined(__arm__)
#define HOST_OPTIONS "-D__TARGET_ARCH_arm -idirafter /usr/include/arm-linux-gnueabihf"
#elif defined(__s390x__)
#define HOST_OPTIONS "-D__TARGET_ARCH_s390 -idirafter /usr/include/s390x-linux-gnu"
#else
#define HOST_OPTIONS ""
#endif

const char *bpf_probe__clang_path;
const char *bpf_probe__clang_opt;

struct compiler {
	const struct probe_object *object;
	const char *clang, *clang_opt, *template, *llc_opts, *kbuild_dir, *kbuild_opts;
	bool dump_obj;
	struct utsname uts;
	struct command includes;	/* the options that find the kernel's headers */
	struct old_header old_header;
	struct strbuf errors;
};

static int read_config(const char *key, const char *value, void *arg)
{
	struct compiler *c = arg;
	const struct {
		const char *key, **value;
	} settings[] = {
		{ "llvm.clang-path", &c->clang },
		{ "llvm.clang-opt", &c->clang_opt },
		{ "llvm.clang-bpf-cmd-template", &c->template },
		{ "llvm.opts", &c->llc_opts },
		{ "llvm.kbuild-dir", &c->kbuild_dir },
		{ "llvm.kbuild-opts", &c->kbuild_opts },
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (!strcmp(key, settings[i].key))
			*settings[i].value = value;
	}
	if (!strcmp(key, "llvm.dump-obj"))
		c->dump_obj = perf_config_bool(key, value);
	return 0;
}

static bool is_set(const char *setting)
{
	return setting && *setting;
}

static unsigned int version_code(const struct compiler *c)
{
	unsigned int major, minor, patch;

	if (sscanf(c->uts.release, "%u.%u.%u", &major, &minor, &patch) != 3)
		return 0;
	return major << 16 | minor << 8 | min(patch, 255U);
}

/* Keep a name that starts with '-' or '@' from being read as an option. */
static const char *source_prefix(const struct compiler *c)
{
	return strchr("-@", *c->object->path) ? "./" : "";
}

static void direct_command(const struct compiler *c, struct command *command)
{
	command__add(command, "%s", c->clang);
	command__add_words(command, "-target bpf -O2 -g -Wno-unused-value -Wno-pointer-sign");
	/* Without this, clang leaves out the kernel's unnamed members, and misplaces the rest. */
	command__add_words(command, "-fms-extensions -Wno-microsoft-anon-tag");
	command__add_words(command, "-D__KERNEL__ " HOST_OPTIONS);
	command__add(command, "-D__NR_CPUS__=%d", cpu__max_cpu().cpu);
	command__add(command, "-DLINUX_VERSION_CODE=%#x", version_code(c));
	command__add_words(command, c->clang_opt);
	for (int i = 0; i < c->includes.argc; i++)
		command__add(command, "%s", c->includes.argv[i]);
	command__add_words(command, c->old_header.options);
	command__add_words(command, is_set(c->llc_opts) ? "-emit-llvm -o - -c" : "-o - -c");
	command__add(command, "%s%s", source_prefix(c), c->object->path);
}

/* The template is the user's shell command. It gets file names only through its environment. */
static void template_command(const struct compiler *c, struct command *command)
{
	struct strbuf joined = STRBUF_INIT;

	for (int i = 0; i < c->includes.argc; i++)
		command->err = command->err ?: strbuf_addf(&joined, "%s ", c->includes.argv[i]);
	command__add_words(command, "env WORKING_DIR=. LLVM_OPTIONS_PIPE=");
	command__add(command, "CLANG_EXEC=%s", c->clang);
	command__add(command, "CLANG_OPTIONS=%s", c->clang_opt ?: "");
	command__add(command, "CLANG_SOURCE=%s%s", source_prefix(c), c->object->path);
	command__add(command, "CLANG_EMIT_LLVM=%s", is_set(c->llc_opts) ? "-emit-llvm" : "");
	command__add(command, "PERF_BPF_INC_OPTIONS=" HOST_OPTIONS " %s", c->old_header.options);
	command__add(command, "KERNEL_INC_OPTIONS=%s", joined.buf);
	command__add(command, "NR_CPUS=%d", cpu__max_cpu().cpu);
	command__add(command, "LINUX_VERSION_CODE=%#x", version_code(c));
	command__add_words(command, "/bin/sh -c");
	command__add(command, "%s", c->template);
	strbuf_release(&joined);
}

static int run_llc(struct compiler *c, struct strbuf *elf)
{
	struct strbuf bitcode = *elf;
	struct command llc = {};
	int err;

	strbuf_init(elf, 0);
	command__add_words(&llc, "llc -march=bpf -filetype=obj -o -");
	command__add_words(&llc, c->llc_opts);
	strbuf_release(&c->errors);
	err = command__run(&llc, &bitcode, elf, &c->errors);
	pr_warning("%s", c->errors.buf);
	if (err < 0)
		probe_object__error(c->object, "cannot run llc, which llvm.opts asks for: %s",
				    strerror(-err));
	else if (err)
		err = probe_object__error(c->object, "llc failed, with the options in llvm.opts");
	command__release(&llc);
	strbuf_release(&bitcode);
	return err;
}

/* Returns as command__run() does, having explained a negative result. */
static int run_clang_once(struct compiler *c, struct strbuf *elf)
{
	struct command command = {};
	int err;

	if (is_set(c->template))
		template_command(c, &command);
	else
		direct_command(c, &command);

	strbuf_release(elf);
	err = command__run(&command, NULL, elf, &c->errors);
	if (err < 0)
		probe_object__error(c->object,
				    "cannot run %s: %s. Install clang, name it with --clang-path or llvm.clang-path, or give perf a compiled .o file",
				    c->clang, strerror(-err));
	command__release(&command);
	return err;
}

/* Offer <bpf.h> only to a program that lacks it, as a wrapper of clang may not take the options. */
static int run_clang(struct compiler *c, struct strbuf *elf)
{
	int err = run_clang_once(c, elf);

	if (err <= 0 || c->old_header.is_open || !strstr(c->errors.buf, "'bpf.h' file not found"))
		return err;

	err = old_header__open(&c->old_header);
	if (err) {
		probe_object__error(c->object, "cannot provide <bpf.h>: %s", strerror(-err));
		return err;
	}
	strbuf_release(&c->errors);
	return run_clang_once(c, elf);
}

static bool use_kernel_headers(struct compiler *c, const char *dir)
{
	if (!command__add_kernel_includes(&c->includes, dir, c->kbuild_opts, &c->errors))
		return true;
	pr_warning("Cannot find the kernel's headers from '%s'; set llvm.kbuild-dir.\n", dir);
	command__release(&c->includes);
	return false;
}

/* Most programs need no kernel headers, so look for them only after clang has failed. */
static int retry_with_kernel_headers(struct compiler *c, struct strbuf *elf, int err)
{
	char dir[PATH_MAX];
	struct strbuf first;

	snprintf(dir, sizeof(dir), "/lib/modules/%s/build", c->uts.release);
	if (access(dir, X_OK) || !use_kernel_headers(c, dir))
		return err;

	first = c->errors;
	strbuf_init(&c->errors, 0);
	err = run_clang(c, elf);
	if (err > 0)
		pr_err("Without the kernel's headers:\n%s\nWith those of %s:\n", first.buf, dir);
	strbuf_release(&first);
	return err;
}

static void dump_object(const char *source, const struct strbuf *elf)
{
	char *path = strdup(source);
	FILE *file;

	if (!path)
		return;
	path[strlen(path) - 1] = 'o';
	file = fopen(path, "w");
	if (file && (fwrite(elf->buf, 1, elf->len, file) == elf->len) & !fclose(file))
		pr_info("Wrote the object to %s, as llvm.dump-obj asks.\n", path);
	else
		pr_warning("Cannot write %s, as llvm.dump-obj asks: %s\n", path, strerror(errno));
	free(path);
}

int probe_object__compile(const struct probe_object *object, struct strbuf *elf)
{
	struct compiler c = { .object = object, .errors = STRBUF_INIT };
	int err;

	perf_config(read_config, &c);
	uname(&c.uts);
	c.clang_opt = bpf_probe__clang_opt ?: c.clang_opt;
	c.clang = bpf_probe__clang_path ?: c.clang;
	if (!is_set(c.clang))
		c.clang = "clang";

	if (is_set(c.kbuild_dir))
		use_kernel_headers(&c, c.kbuild_dir);
	err = run_clang(&c, elf);
	if (err > 0 && !c.kbuild_dir)
		err = retry_with_kernel_headers(&c, elf, err);
	pr_warning("%s", c.errors.buf);
	if (err > 0)
		err = probe_object__error(object, "%s failed to compile it", c.clang);
	if (!err && is_set(c.llc_opts))
		err = run_llc(&c, elf);
	if (!err && c.dump_obj)
		dump_object(object->path, elf);
	old_header__close(&c.old_header);
	command__release(&c.includes);
	strbuf_release(&c.errors);
	return err;
}
