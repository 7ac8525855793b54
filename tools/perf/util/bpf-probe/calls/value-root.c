// SPDX-License-Identifier: GPL-2.0
/*
 * Where a path starts: at argN, at retval or at a variable.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/bpf-probe/dwarf/abi.h"
#include "util/bpf-probe/dwarf/variable.h"
#include "util/debug.h"
#include "values.h"

#define MAX_LISTED 128

int call_probe__fail(const struct call_probe *probe, const struct cursor *c,
		     const struct filter_span *span, struct filter_error *err)
{
	/* The scope's advice follows its reason after a full stop or a colon. */
	const char *reason = c->scope->error;
	const char *advice = strstr(reason, ". ") ?: strstr(reason, ": ");

	filter_error__set(err, span, "at %.80s, cannot get '%s': %.*s", probe->site.label,
			  FILTER_QUOTE(span), (int)(advice ? advice - reason : (int)strlen(reason)),
			  reason);
	if (advice)
		filter_error__hint(err, "%c%s", advice[2] | 0x20, advice + 3);
	return -EINVAL;
}

/* The compiler may have removed, split or reordered the parameters of a clone. */
static bool is_clone(const struct call_site *site)
{
	return strstr(site->symbol, ".isra") || strstr(site->symbol, ".constprop") ||
	       strstr(site->symbol, ".part");
}

static bool is_at_entry(const struct call_site *site)
{
	return !site->offset && !strstr(site->symbol, ".cold");
}

/* With -g1 no function has a type, which does not make them void. */
static bool is_typed(Dwarf_Die *subprogram, const struct c_function *function)
{
	return function->result.kind != C_VOID || function->nr_parameters ||
	       dwarf_hasattr_integrate(subprogram, DW_AT_prototyped);
}

static void warn_of_other_calls(struct call_probe *probe)
{
	struct call_values *v = probe->values;

	if (v->site.folded_with)
		pr_warning("Warning: %s shares its code with %s, whose calls hit the probe too.\n",
			   probe->site.label, v->site.folded_with);
	if (v->site.scope.dwarf && !probe->site.scope_die && !probe->site.offset &&
	    site_scope__has_inlined_copies(&v->site, v->file)) {
		pr_warning("Warning: %s is also inlined, and those calls do not hit the probe.",
			   probe->site.label);
		if (!probe->site.target.retprobe)
			pr_warning(" %s@FILE.c probes them too.",
				   dwarf_diename(&v->site.subprogram) ?: "FUNC");
		pr_warning("\n");
	}
}

int call_probe__load_types(struct call_probe *probe, struct filter_error *err)
{
	struct call_values *v = probe->values;
	const struct call_site *site = &probe->site;
	const struct btf *btf;

	if (v->file)
		return 0;
	v->file = site_debug_file__get(site);
	if (!v->file)
		return filter_error__no_memory(err);

	if (site_scope__find(&v->site, site, v->file)) {
		v->follows_abi = c_function__of_die(&v->function, &v->site.subprogram);
		v->has_types = is_typed(&v->site.subprogram, &v->function);
		v->contradicts_abi = v->follows_abi && call_values__contradict_abi(v);
	} else if (!site->target.uprobe) {
		btf = site_debug_file__btf(v->file);
		v->has_types = btf && c_function__of_btf(&v->function, btf, site->symbol);
		v->follows_abi = v->has_types;
	}
	v->follows_abi &= !is_clone(site) && !v->contradicts_abi;
	warn_of_other_calls(probe);
	return 0;
}

/* Where argN or retval is not where the calling convention has it, or may not be. */
static void warn_of_convention(struct call_probe *probe, const struct filter_path *path)
{
	bool is_position = path->root == FILTER_PATH_POSITION;
	struct call_values *v = probe->values;
	const char *reason = NULL;

	if (is_clone(&probe->site))
		reason = "is a clone that the compiler has made";
	else if (is_position && v->contradicts_abi)
		reason = "does not take its parameters in the usual way";
	else if (!is_position && call_values__may_be_rewritten(v))
		reason = "is static, and clang drops a result that no caller needs";
	if (!reason || v->warned_of_convention)
		return;
	pr_warning("Warning: %s %s, so its %s may not be what the source says.%s\n",
		   probe->site.symbol, reason, path->variable,
		   is_position ? " args.NAME is right even there." : "");
	v->warned_of_convention = true;
}

/* The name of the system call, if the site is in one of the kernel's wrappers for it. */
static const char *wrapped_syscall(const struct call_site *site)
{
	static const char * const prefixes[] = {
		"__x64_sys_", "__ia32_sys_", "__arm64_sys_", "__s390x_sys_",
	};

	for (size_t i = 0; !site->target.uprobe && i < ARRAY_SIZE(prefixes); i++) {
		if (strstarts(site->symbol, prefixes[i]))
			return site->symbol + strlen(prefixes[i]);
	}
	return NULL;
}

/* An order with a negative number is refused later, as argN is unsigned. */
static bool equates_with_negative(const struct filter_test *test)
{
	const struct filter_value *value;

	if (test->op != FILTER_OP_EQ && test->op != FILTER_OP_NE && test->op != FILTER_OP_SET)
		return false;
	filter_test__for_each_value(test, value) {
		if (value->negative)
			return true;
	}
	return false;
}

/* Once for a filter, whose event may have many sites. */
static void warn_of_position(const struct call_probe *probe, const struct filter_test *test)
{
	const char *syscall = wrapped_syscall(&probe->site), *name = test->path->variable;
	static const char *warned;

	if (warned == test->span.text)
		return;
	if (syscall)
		pr_warning("Warning: the only parameter of %s is a pointer to the registers. The event syscalls:sys_enter_%s has the arguments.\n",
			   probe->site.symbol, syscall);
	else if (!test->path->cast && probe->site.target.regs->word_size > 4 &&
		 equates_with_negative(test))
		pr_warning("Warning: %s is the whole register. If it is an int, write %s:s32.\n",
			   name, name);
	else
		return;
	warned = test->span.text;
}

static struct c_type word_type(const struct scope *scope, bool is_signed)
{
	return (struct c_type){
		.kind = C_INTEGER, .size = scope->target.regs->word_size, .has_size = true,
		.is_signed = is_signed,
	};
}

static int no_type_for_step(const struct filter_path *path, struct filter_error *err)
{
	filter_error__set(err, &path->steps->span, "'%s' has no type, so it has no %s",
			  path->variable,
			  path->steps->kind == FILTER_STEP_INDEX ? "elements" : "members");
	return filter_error__hint(err, path->root == FILTER_PATH_RETVAL ?
				  "that takes debug info for the function" :
				  "name the parameter, as args.NAME; that takes debug info");
}

/* The prologue may have reused the registers, so take the parameter that was passed there. */
static int position_after_prologue(struct call_probe *probe, const struct filter_path *path,
				   struct cursor *c, struct filter_error *err)
{
	const struct call_values *v = probe->values;

	for (int i = 0; v->follows_abi && i < v->function.nr_parameters; i++) {
		const struct c_parameter *parameter = &v->function.parameters[i];
		Dwarf_Die variable;

		if (abi__position(c->scope, &v->function, i) != path->position ||
		    !parameter->name || parameter->type.kind == C_STRUCT ||
		    parameter->type.size > c->type.size ||
		    !scope__find_variable(c->scope, parameter->name, &variable) ||
		    !storage__of_variable(c->scope, &variable, &c->storage))
			continue;
		c->type.size = parameter->type.size;
		c->type.is_signed = parameter->type.is_signed;
		return 0;
	}
	filter_error__set(err, &path->span,
			  "another test moves the probe past the prologue of %.80s, where '%s' is gone",
			  probe->site.label, path->variable);
	return filter_error__hint(err, "name this parameter too, as args.NAME");
}

static int find_position(struct call_probe *probe, const struct filter_test *test,
			 struct cursor *c, struct filter_error *err)
{
	const struct filter_path *path = test->path;
	const struct call_site *site = &probe->site;
	bool inlined = false;

	if (site->target.retprobe) {
		filter_error__set(err, &path->span, "'%s' is gone when the function returns",
				  path->variable);
		filter_error__hint(err, "a return probe has retval and globals");
		return -ENOENT;
	}
	/* An inlined copy can start at the first instruction of its caller. */
	if (site->scope_die && is_at_entry(site)) {
		if (call_probe__load_types(probe, err))
			return -ENOMEM;
		inlined = c->scope->dwarf &&
			  dwarf_tag(c->scope->function) == DW_TAG_inlined_subroutine;
	}
	if (inlined || !is_at_entry(site)) {
		filter_error__set(err, &path->span,
				  "%.80s is not the first instruction of a called function, so it has no '%s'",
				  site->label, path->variable);
		return filter_error__hint(err, "name the variable, as args.NAME");
	}
	if (path->nr_steps)
		return no_type_for_step(path, err);

	warn_of_convention(probe, path);
	warn_of_position(probe, test);
	c->type = word_type(c->scope, false);
	if (probe->skip)
		return position_after_prologue(probe, path, c, err);
	abi__argument(c->scope, path->position, c->type.size, &c->storage);
	return 0;
}

static bool only_tests_for_zero(const struct filter_test *test)
{
	return test->op == FILTER_OP_TRUE ||
	       ((test->op == FILTER_OP_EQ || test->op == FILTER_OP_NE) && !test->values->number);
}

/* Once for a filter, whose event may have many sites. */
static void warn_of_whole_register(const struct call_probe *probe, const struct filter_test *test)
{
	static const char *warned;

	if (test->path->cast || test->path->as_string || only_tests_for_zero(test) ||
	    warned == test->span.text)
		return;
	pr_warning("Warning: %s has no debug info, so retval is the whole register. If it returns an int, write retval:s32.\n",
		   probe->site.label);
	warned = test->span.text;
}

static int find_retval(struct call_probe *probe, const struct filter_test *test, struct cursor *c,
		       struct filter_error *err)
{
	const struct filter_path *path = test->path;
	struct call_values *v = probe->values;

	if (!probe->site.target.retprobe) {
		filter_error__set(err, &path->span, "only a return probe has 'retval'");
		filter_error__hint(err, "write %cretprobe: in the event",
				   probe->site.target.uprobe ? 'u' : 'k');
		return -ENOENT;
	}
	if (call_probe__load_types(probe, err))
		return -ENOMEM;

	c->type = v->has_types ? v->function.result : word_type(c->scope, true);
	if (c->type.kind == C_VOID)
		return filter_error__set(err, &path->span, "%.80s returns nothing",
					 probe->site.symbol);
	if (c->type.kind == C_STRUCT)
		return filter_error__set(err, &path->span,
					 "%.80s returns a structure, which a probe cannot read",
					 probe->site.symbol);
	if (!v->has_types && path->nr_steps)
		return no_type_for_step(path, err);
	if (!v->has_types && c->type.size > 4)
		warn_of_whole_register(probe, test);
	warn_of_convention(probe, path);
	abi__result(c->scope, c->type.size, &c->storage);
	return 0;
}

static int no_variable(struct call_probe *probe, const struct filter_path *path,
		       struct filter_error *err)
{
	struct filter_guess guess = { .word = path->variable, .len = strlen(path->variable) };
	struct call_values *v = probe->values;
	const char *names[MAX_LISTED];
	int count = 0;

	filter_error__set(err, &path->span, "there is no %s '%.64s' at %.80s",
			  v->site.scope.dwarf ? "variable" : "parameter", path->variable,
			  probe->site.label);
	if (probe->site.target.retprobe) {
		filter_error__hint(err, "a return probe has retval and globals");
		return -ENOENT;
	}

	if (v->site.scope.dwarf)
		count = scope__list_variables(&v->site.scope, !is_at_entry(&probe->site), names,
					      MAX_LISTED);
	for (int i = 0; !v->site.scope.dwarf && i < v->function.nr_parameters; i++) {
		if (v->function.parameters[i].name)
			names[count++] = v->function.parameters[i].name;
	}
	for (int i = 0; i < count; i++)
		filter_guess__consider(&guess, names[i]);

	if (guess.best)
		filter_error__hint(err, "did you mean '%s'?", guess.best);
	else if (!count)
		filter_error__hint(err, "it has no parameters");
	for (int i = 0; !guess.best && i < count; i++)
		filter_error__hint(err, "%s%s", i ? ", " : "it has ", names[i]);
	return -ENOENT;
}

static int no_debug_info(const struct call_probe *probe, const struct filter_path *path,
			 struct filter_error *err)
{
	const struct call_site *site = &probe->site;

	filter_error__set(err, &path->span, "%.80s has no debug info%s, so '%.64s' is not known",
			  site->label, site->target.uprobe ? "" : " and no BTF", path->variable);
	if (!site->target.retprobe)
		filter_error__hint(err, "write arg0, arg1, ... for the arguments; or ");
	if (site->target.uprobe)
		filter_error__hint(err, "build with -g, or install the debug package");
	else
		filter_error__hint(err, "install the kernel's debug package");
	return -ENOENT;
}

/* BTF has the parameters, but not their locations. */
static int find_in_btf(struct call_probe *probe, const struct filter_path *path, struct cursor *c,
		       struct filter_error *err)
{
	if (probe->site.target.retprobe ||
	    call_values__parameter(probe->values, path->variable) < 0)
		return no_variable(probe, path, err);
	if (is_at_entry(&probe->site) && call_values__place_by_abi(probe->values, c))
		return 0;
	filter_error__set(err, &path->span, "BTF does not say where '%.64s' is at %.80s",
			  path->variable, probe->site.label);
	return filter_error__hint(err,
				  "install the kernel's debug package, or name its vmlinux with --vmlinux");
}

static bool is_listed(struct storage *storage)
{
	Dwarf_Block expression;

	return dwarf_formblock(&storage->attr, &expression);
}

static int find_variable(struct call_probe *probe, const struct filter_path *path,
			 struct cursor *c, struct filter_error *err)
{
	struct scope *scope = c->scope;
	struct access_step member = { .kind = ACCESS_ARROW, .member = path->variable };
	bool at_entry, automatic, ok;
	Dwarf_Die named, variable;

	if (call_probe__load_types(probe, err))
		return -ENOMEM;
	if (!scope->dwarf)
		return probe->values->has_types ? find_in_btf(probe, path, c, err) :
						  no_debug_info(probe, path, err);
	ok = scope__find_variable(scope, path->variable, &named);
	if (!ok && strstarts(scope->error, "there is no variable"))
		return probe->values->has_types || !probe->values->function.is_c ?
		       no_variable(probe, path, err) : no_debug_info(probe, path, err);
	variable = named;
	if (!ok || !scope__find_object(scope, &variable))
		return call_probe__fail(probe, c, &path->span, err);
	if (variable.addr != named.addr)
		c->name = "this";

	automatic = scope__is_automatic(scope, &variable);
	if (automatic && scope->target.retprobe) {
		filter_error__set(err, &path->span, "'%.64s' is gone when the function returns",
				  path->variable);
		filter_error__hint(err, "a return probe has retval and globals");
		return -ENOENT;
	}

	at_entry = automatic && (scope->at_entry || probe->skip) &&
		   dwarf_tag(scope->function) == DW_TAG_subprogram;
	if (at_entry && dwarf_tag(&variable) == DW_TAG_formal_parameter && !probe->skip)
		ok = call_probe__find_at_entry(probe, &variable, c);
	else
		ok = cursor__at_variable(c, scope, c->name, &variable);
	if (at_entry && dwarf_tag(&variable) == DW_TAG_variable &&
	    (ok ? c->storage.in_memory : scope->unbuilt_frame))
		ok = scope__fail(scope,
				 "it has no value yet when the function starts. "
				 PROBE_A_LATER_LINE);
	/* Only a location list tells from which instruction on a slot holds the value. */
	if (ok && automatic && !at_entry && c->storage.in_memory && !is_listed(&c->storage) &&
	    call_values__in_prologue(probe->values))
		ok = scope__fail(scope,
				 "the function's prologue may not have stored it yet. Probe the function's entry, or one of its lines");
	if (ok && variable.addr != named.addr)
		ok = cursor__step(c, &member, path->user);
	return ok ? 0 : call_probe__fail(probe, c, &path->span, err);
}

int call_probe__find_root(struct call_probe *probe, const struct filter_test *test,
			  struct cursor *c, struct filter_error *err)
{
	const struct filter_path *path = test->path;

	*c = (struct cursor){ .scope = &probe->values->site.scope, .name = path->variable };
	if (path->root == FILTER_PATH_POSITION)
		return find_position(probe, test, c, err);
	if (path->root == FILTER_PATH_RETVAL)
		return find_retval(probe, test, c, err);
	return find_variable(probe, path, c, err);
}
