// SPDX-License-Identifier: GPL-2.0
/*
 * Error messages, which start with the BPF file and the section that they are about.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <bpf/libbpf.h>

#include "util/debug.h"
#include "object.h"

static int report(const char *path, const char *section, const char *fmt, va_list args)
{
	char *text;

	if (vasprintf(&text, fmt, args) < 0)
		return -ENOMEM;
	if (section)
		pr_err("%s: SEC(\"%s\"): %s\n", path, section, text);
	else
		pr_err("%s: %s\n", path, text);
	free(text);
	return -EINVAL;
}

int probe_object__error(const struct probe_object *object, const char *fmt, ...)
{
	va_list args;
	int err;

	va_start(args, fmt);
	err = report(object->path, NULL, fmt, args);
	va_end(args);
	return err;
}

int probe_program__error(const struct probe_program *program, const char *fmt, ...)
{
	va_list args;
	int err;

	va_start(args, fmt);
	err = report(program->object->path, bpf_program__section_name(program->bpf), fmt, args);
	va_end(args);
	return err;
}
