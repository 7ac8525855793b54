// SPDX-License-Identifier: GPL-2.0
/*
 * The arguments of a probe. Each has an expression for the filter's program, and
 * a fetch argument with which the kernel puts the same number in the sample.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/bpf-probe/dwarf/elf-file.h"
#include "util/debug.h"
#include "values.h"

/* What must stay in place when the array of arguments grows. */
struct kept_value {
	struct list_head node;
	int index;
	char name[FILTER_ARG_NAME_SIZE];
	struct prologue_expr expr;
	bool warned;
};

static struct kept_value *find(const struct call_probe *probe, const char *name)
{
	struct kept_value *kept;

	list_for_each_entry(kept, &probe->values->kept, node) {
		if (!strcmp(kept->name, name))
			return kept;
	}
	return NULL;
}

static struct kept_value *append(struct call_probe *probe, const char *name)
{
	int nr = probe->filter.nr_args + 1;
	struct kept_value *kept;
	void *grown;

	grown = reallocarray(probe->filter.args, nr, sizeof(*probe->filter.args));
	if (!grown)
		return NULL;
	probe->filter.args = grown;
	grown = reallocarray(probe->fetch_args, nr, sizeof(*probe->fetch_args));
	if (!grown)
		return NULL;
	probe->fetch_args = grown;

	kept = zalloc(sizeof(*kept));
	if (kept) {
		kept->index = probe->filter.nr_args++;
		strlcpy(kept->name, name, sizeof(kept->name));
		list_add_tail(&kept->node, &probe->values->kept);
	}
	return kept;
}

static struct kept_value *add(struct call_probe *probe, struct filter_arg arg, const char *fetch)
{
	struct kept_value *kept = find(probe, arg.name) ?: append(probe, arg.name);

	if (!kept)
		return NULL;
	arg.name = kept->name;
	if (arg.expr) {
		kept->expr = *arg.expr;
		arg.expr = &kept->expr;
	}
	probe->filter.args[kept->index] = arg;
	strlcpy(probe->fetch_args[kept->index], fetch, FETCH_ARG_SIZE);
	return kept;
}

static void format(const struct call_probe *probe, const struct prologue_expr *expr,
		   enum fetch_style style, char fetch[FETCH_ARG_SIZE])
{
	const struct scope *scope = &probe->values->site.scope;
	struct fetch_site site = {
		.target = scope->target,
		.file_offset = scope->elf ? elf__file_offset(scope->elf, scope->pc) : 0,
	};

	if (!fetch_arg__format(fetch, expr, style, &site))
		*fetch = '\0';
}

static bool is_cut(const struct prologue_op *op)
{
	return op->code == PROLOGUE_CUT || op->code == PROLOGUE_CUT_SIGNED;
}

/*
 * A number ends with a cut to its type. Any cuts just before that are narrower,
 * and the kernel records the narrowest. Returns the first of them.
 */
static const struct prologue_op *first_cut(const struct prologue_expr *expr)
{
	const struct prologue_op *op = &expr->ops[expr->len - 1];

	while (is_cut(op - 1))
		op--;
	return op;
}

/* The kernel cannot widen a negative number to an unsigned one. */
static bool widens_sign_away(const struct prologue_expr *expr)
{
	const struct prologue_op *last = &expr->ops[expr->len - 1];

	for (const struct prologue_op *op = first_cut(expr); op < last; op++) {
		if (op->code == PROLOGUE_CUT_SIGNED && op[1].code == PROLOGUE_CUT)
			return true;
	}
	return false;
}

/* The width of a signed number that @fetch records as a bitfield, which has no sign; or 0. */
static int signed_bits(const struct prologue_expr *expr, const char *fetch)
{
	const struct prologue_op *cut = first_cut(expr);
	const char *type = strrchr(fetch, ':');

	return type && type[1] == 'b' && cut->code == PROLOGUE_CUT_SIGNED &&
	       atoi(type + 2) == cut->imm ? cut->imm : 0;
}

bool call_probe__loses_sign(const struct call_probe *probe, const struct prologue_expr *expr)
{
	char fetch[FETCH_ARG_SIZE];

	format(probe, expr, FETCH_SIGNED, fetch);
	return widens_sign_away(expr) || signed_bits(expr, fetch);
}

static struct filter_arg number(const char *name, const struct prologue_expr *expr)
{
	const struct prologue_op *cut = &expr->ops[expr->len - 1];

	return (struct filter_arg){
		.name = name, .kind = FILTER_ARG_NUMBER, .expr = expr,
		.bits = cut->imm, .is_signed = cut->code == PROLOGUE_CUT_SIGNED,
	};
}

static struct kept_value *add_number(struct call_probe *probe, const char *name,
				     const struct prologue_expr *expr, enum fetch_style style)
{
	char fetch[FETCH_ARG_SIZE], suffixed[FILTER_ARG_NAME_SIZE];
	struct filter_arg arg = number(name, expr);
	int bits;

	format(probe, expr, style, fetch);
	if (widens_sign_away(expr))
		*fetch = '\0';

	bits = signed_bits(expr, fetch);
	if (bits && snprintf(suffixed, sizeof(suffixed), "%s" FILTER_SIGNED_BITS_SUFFIX, name,
			     bits) < (int)sizeof(suffixed)) {
		arg.name = suffixed;
		arg.bits = bits;
	} else if (bits) {
		*fetch = '\0';
	}
	return add(probe, arg, fetch);
}

static struct kept_value *add_string(struct call_probe *probe, const char *name,
				     const struct prologue_expr *expr, enum fetch_style style)
{
	struct filter_arg arg = {
		.name = name, .kind = FILTER_ARG_STRING, .expr = expr,
		.user = style == FETCH_USTRING,
	};
	char fetch[FETCH_ARG_SIZE];

	format(probe, expr, style, fetch);
	return add(probe, arg, fetch);
}

int call_probe__add_value(struct call_probe *probe, const char *name,
			  const struct prologue_expr *expr, enum fetch_style style)
{
	struct kept_value *kept = fetch_style__is_string(style) ?
				  add_string(probe, name, expr, style) :
				  add_number(probe, name, expr, style);

	if (!kept)
		return -ENOMEM;
	if (!*probe->fetch_args[kept->index] && !kept->warned) {
		pr_warning("Warning: the samples from %s will not show '%s', as the kernel cannot compute it. The filter does test it.\n",
			   probe->site.label, kept->name);
		kept->warned = true;
	}
	return 0;
}

int call_probe__add_pointer(struct call_probe *probe, const char *name,
			    const struct prologue_expr *expr)
{
	const struct kept_value *kept = find(probe, name);
	char fetch[FETCH_ARG_SIZE];

	if (kept && probe->filter.args[kept->index].kind == FILTER_ARG_STRING)
		return 0;
	format(probe, expr, FETCH_HEX, fetch);
	return add(probe, number(name, expr), fetch) ? 0 : -ENOMEM;
}

int call_probe__add_constant(struct call_probe *probe, const char *name, int64_t value,
			     bool is_signed)
{
	const struct kept_value *kept = find(probe, name);
	struct filter_arg arg = {
		.name = name, .kind = FILTER_ARG_NUMBER, .bits = 64, .is_signed = is_signed,
		.is_constant = true, .constant = value,
	};
	char fetch[FETCH_ARG_SIZE];
	struct prologue_expr expr;

	if (kept) {
		const struct filter_arg *known = &probe->filter.args[kept->index];

		return known->is_constant && known->constant == value ? 0 : -EEXIST;
	}
	prologue_expr__const(&expr, value);
	format(probe, &expr, is_signed ? FETCH_SIGNED : FETCH_UNSIGNED, fetch);
	return add(probe, arg, fetch) ? 0 : -ENOMEM;
}

void call_probe__free_list(struct call_probe *probe)
{
	struct kept_value *kept, *next;

	list_for_each_entry_safe(kept, next, &probe->values->kept, node)
		free(kept);
	INIT_LIST_HEAD(&probe->values->kept);
	zfree(&probe->filter.args);
	zfree(&probe->fetch_args);
	probe->filter.nr_args = 0;
}
