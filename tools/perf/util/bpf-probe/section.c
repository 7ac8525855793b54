// SPDX-License-Identifier: GPL-2.0
/*
 * Section names: "[OPTION;]...NAME=PROBE [ARG]..." and "SYSTEM:EVENT".
 */
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <bpf/libbpf.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "object.h"

static int parse_switch(struct probe_program *program, const char *key, const char *value,
			bool *result)
{
	static const char * const words[] = { "no", "yes", "off", "on", "false", "true",
					      "0", "1", "n", "y" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(value, words[i])) {
			*result = i % 2;
			return 0;
		}
	}
	return probe_program__error(program, "%s= takes yes or no, not '%s'", key, value);
}

static int parse_option(struct probe_program *program, char *option)
{
	struct probe_section *section = &program->section;
	char *key = strim(strsep(&option, "="));
	char *value = option ? strim(option) : NULL;

	if (value && *value) {
		if (!strcmp(key, "inlines"))
			return parse_switch(program, key, value, &section->inlines);
		if (!strcmp(key, "force"))
			return parse_switch(program, key, value, &section->force);
		if (!strcmp(key, "exec")) {
			section->exec = value;
			return 0;
		}
		if (!strcmp(key, "module")) {
			section->module = value;
			return 0;
		}
		if (!strcmp(key, "args") && !strcmp(value, "array")) {
			section->array = true;
			return 0;
		}
	}
	return probe_program__error(program,
				    "'%s%s%s' is not an option: they are exec=PATH, module=NAME, inlines=yes|no, force=yes|no and args=array",
				    key, value ? "=" : "", value ?: "");
}

static bool is_tracepoint_part(const char *text)
{
	if (!*text || *text == '-')
		return false;
	while (isalnum(*text) || (*text && strchr("_-*?", *text)))
		text++;
	return !*text;
}

static int parse_tracepoint(struct probe_program *program, char *text)
{
	struct probe_section *section = &program->section;

	section->system = strsep(&text, ":");
	section->event = text;
	if (!text || !is_tracepoint_part(section->system) || !is_tracepoint_part(text))
		return probe_program__error(program,
					    "a section must be named \"[OPTION;]...NAME=PROBE [ARG]...\" or \"SYSTEM:EVENT\"");
	if (section->exec || section->module || section->array)
		return probe_program__error(program,
					    "exec=, module= and args= are for probes: write NAME=PROBE after them");
	return bpf_program__set_type(program->bpf, BPF_PROG_TYPE_TRACEPOINT);
}

/*
 * A probe may have a semicolon of its own, before a source pattern. It is told
 * from one that ends an option by the "NAME=" that would have to follow.
 */
static bool starts_with_option(const char *text)
{
	const char *next = strchr(text, ';');

	if (!next)
		return false;
	if (strstarts(text, "exec=") || strstarts(text, "module="))
		return true;
	next = skip_spaces(next + 1);
	while (isalnum(*next) || *next == '_')
		next++;
	return *next == ':' || *skip_spaces(next) == '=';
}

int probe_program__parse_section(struct probe_program *program)
{
	struct probe_section *section = &program->section;
	char *text;

	section->inlines = true;
	section->buf = strdup(bpf_program__section_name(program->bpf));
	if (!section->buf)
		return -ENOMEM;

	for (text = strim(section->buf); starts_with_option(text); text = skip_spaces(text)) {
		int err = parse_option(program, strsep(&text, ";"));

		if (err)
			return err;
	}
	if (section->exec && section->module)
		return probe_program__error(program, "give exec= or module=, not both");
	if (!memchr(text, '=', strcspn(text, " \t\n")))
		return parse_tracepoint(program, text);
	section->probe = text;
	return 0;
}
