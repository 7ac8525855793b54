// SPDX-License-Identifier: GPL-2.0
/*
 * The arguments at one site: for each, an expression for the program and a
 * fetch argument for the sample.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/probe-finder.h"
#include "dwarf/address.h"
#include "dwarf/elf-file.h"
#include "dwarf/type-walk.h"
#include "dwarf/variable.h"
#include "prologue/prologue.h"
#include "object.h"

/* The kernel's limit on a field's name, with the terminator. */
#define FIELD_NAME_SIZE 33

struct resolver {
	struct probe_program *program;
	struct probe_site *site;
	struct scope *scope;
	struct fetch_site fetch;
	const char *label;
};

static bool find_symbol(void *scope, const char *name, struct prologue_expr *address)
{
	return scope__symbol(scope, name, address);
}

static bool name_is_reserved(const char *name)
{
	return strstarts(name, "common_") || strstarts(name, "__probe_");
}

static bool name_is_taken(const struct probe_site *site, const char *name)
{
	for (int i = 0; i < site->nr_values; i++) {
		if (site->values[i].name && !strcmp(site->values[i].name, name))
			return true;
	}
	return !*name || name_is_reserved(name);
}

/* The name that perf probe would give the field, changed where the kernel would refuse it. */
static char *field_name(const struct probe_site *site, const struct perf_probe_arg *arg)
{
	char name[FIELD_NAME_SIZE], base[FIELD_NAME_SIZE - 8];

	if (arg->name)
		strlcpy(name, arg->name, sizeof(name));
	else if (!is_c_varname(arg->var))
		snprintf(name, sizeof(name), "arg%d", site->nr_values);
	else
		scnprintf(name, sizeof(name), "%s%s%s", arg->var, arg->type ? "_" : "",
			  arg->type ?: "");
	for (char *c = name; *c; c++) {
		if (c == name ? !isalpha(*c) : !isalnum(*c))
			*c = '_';
	}

	scnprintf(base, sizeof(base), "%s%s", name_is_reserved(name) ? "_" : "", name);
	for (int i = 1; name_is_taken(site, name); i++)
		scnprintf(name, sizeof(name), "%s_%d", base, i);
	return strdup(name);
}

static bool access_variable(struct scope *scope, const struct perf_probe_arg *arg,
			    const struct fetch_type *cast, struct prologue_expr *expr,
			    enum fetch_style *style)
{
	struct access access = { .variable = arg->var, .cast = cast, .user = arg->user_access };
	const struct perf_probe_arg_field *field;
	struct access_step *steps, *step;
	bool ok;

	for (field = arg->field; field; field = field->next)
		access.nr_steps++;
	steps = calloc(access.nr_steps + 1, sizeof(*steps));
	if (!steps)
		return scope__fail(scope, "%s", strerror(ENOMEM));

	for (field = arg->field, step = steps; field; field = field->next, step++) {
		*step = (struct access_step){ .member = field->name, .index = field->index };
		if (*field->name == '[')
			step->kind = ACCESS_INDEX;
		else
			step->kind = field->ref ? ACCESS_ARROW : ACCESS_DOT;
	}
	access.steps = steps;
	ok = scope__access(scope, &access, expr, style);
	free(steps);
	return ok;
}

static bool evaluate(struct resolver *r, const struct perf_probe_arg *arg,
		     struct prologue_expr *expr, enum fetch_style *style)
{
	struct fetch_type type = {};
	const char *error = arg->type ? fetch_type__parse(&type, arg->type) : NULL;

	if (!error && !is_c_varname(arg->var)) {
		*r->scope->error = '\0';
		error = fetch_arg__parse(expr, arg->var, &type, arg->user_access, &r->fetch);
		/* If a symbol was not found, the scope has a better reason than the parser. */
		if (error && *r->scope->error)
			return false;
		*style = type.style;
	} else if (!error) {
		if (!access_variable(r->scope, arg, arg->type ? &type : NULL, expr, style))
			return false;
		if (r->scope->target.retprobe && prologue_expr__uses(expr, PROLOGUE_REG))
			error = "a return probe has $retval and globals, but no local variables";
	}
	if (*style == FETCH_STRING && arg->user_access)
		*style = FETCH_USTRING;
	if (!error && expr->too_long)
		error = "computing it takes more steps than a prologue allows";
	return !error || scope__fail(r->scope, "%s", error);
}

/* A value that is only recorded can be anything that the kernel knows, such as $comm. */
static int pass_to_kernel(struct probe_value *value, const struct perf_probe_arg *arg)
{
	if (asprintf(&value->recorded, "%s%s%s", arg->var, arg->type ? ":" : "",
		     arg->type ?: "") >= 0)
		return 0;
	value->recorded = NULL;
	return -ENOMEM;
}

static int add_value(struct resolver *r, const struct perf_probe_arg *arg)
{
	int limit = r->program->section.array ? PROLOGUE_MAX_ARGS : PROLOGUE_MAX_REG_ARGS;
	struct perf_probe_arg unnamed = *arg;
	struct probe_site *site = r->site;
	enum fetch_style style = FETCH_HEX;
	char text[FETCH_ARG_SIZE], *written;
	struct probe_value *value;
	int err = 0;

	if (site->nr_values == (r->program->section.array ? limit : MAX_PROBE_ARGS))
		return probe_program__error(r->program, "too many arguments: %s at most %d",
					    r->program->section.array ? "args=array passes" :
					    "a probe records", site->nr_values);
	value = realloc(site->values, (site->nr_values + 1) * sizeof(*value));
	if (!value)
		return -ENOMEM;
	site->values = value;
	value += site->nr_values++;
	*value = (struct probe_value){};
	value->name = field_name(site, arg);
	site->nr_passed = min(site->nr_values, limit);

	unnamed.name = NULL;
	written = synthesize_perf_probe_arg(&unnamed);
	if (!value->name || !written) {
		err = -ENOMEM;
	} else if (!evaluate(r, arg, &value->expr, &style)) {
		if (site->nr_values > limit && !is_c_varname(arg->var))
			err = pass_to_kernel(value, arg);
		else
			err = probe_program__error(r->program, "cannot get '%s' at %s: %s", written,
						   r->label, r->scope->error);
	} else if (fetch_arg__format(text, &value->expr, style, &r->fetch)) {
		value->recorded = strdup(text);
		err = value->recorded ? 0 : -ENOMEM;
	} else {
		pr_warning("Warning: the samples from %s will not show '%s', as the kernel cannot compute it.%s\n",
			   r->label, written,
			   site->nr_values > limit ? "" : " The program does get it.");
	}
	free(written);
	return err;
}

static int add_all_variables(struct resolver *r, bool locals)
{
	const char *names[MAX_PROBE_ARGS + 1];
	int count = scope__list_variables(r->scope, locals, names, ARRAY_SIZE(names));
	int err = 0;

	for (int i = 0; !err && i < count; i++)
		err = add_value(r, &(struct perf_probe_arg){ .var = (char *)names[i] });
	return err;
}

int probe_site__find_values(struct probe_site *site, struct probe_program *program,
			    struct scope *scope, const char *label)
{
	struct resolver r = {
		.program = program, .site = site, .scope = scope, .label = label,
		.fetch = {
			.target = scope->target,
			.file_offset = scope->elf ? elf__file_offset(scope->elf, scope->pc) : 0,
			.symbol = find_symbol,
			.priv = scope,
		},
	};
	int err = 0;

	for (int i = 0; !err && i < program->pev.nargs; i++) {
		const struct perf_probe_arg *arg = &program->pev.args[i];
		bool locals = !strcmp(arg->var, PROBE_ARG_VARS);

		if (locals || !strcmp(arg->var, PROBE_ARG_PARAMS))
			err = add_all_variables(&r, locals);
		else
			err = add_value(&r, arg);
	}
	return err;
}

void probe_site__free_values(struct probe_site *site)
{
	for (int i = 0; i < site->nr_values; i++) {
		free(site->values[i].name);
		free(site->values[i].recorded);
	}
	free(site->values);
}
