// SPDX-License-Identifier: GPL-2.0
/*
 * What the running kernel says of its addresses: symbols in kallsyms, and the
 * sections of a module in sysfs.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>

#include "scope.h"

#define NO_KERNEL_ADDRESSES "the kernel hides its addresses: run as root, with kernel.kptr_restrict below 2"

struct lookup {
	const char *name;
	char own_module[NAME_MAX + 4];	/* as kallsyms has it, after a name */
	bool found;
	u64 address, per_cpu_start, per_cpu_end;
};

/* The kernel's name for the probe's module, which may have been given as a path. */
static void module_name(const struct scope *scope, char name[NAME_MAX])
{
	strlcpy(name, scope->module ? basename(scope->module) : "", NAME_MAX);
	*strchrnul(name, '.') = '\0';
	strreplace(name, '-', '_');
}

/* The probe's own module has the first claim on a name, and then whoever is listed first. */
static int consider(void *arg, const char *name, char type __maybe_unused, u64 address)
{
	struct lookup *lookup = arg;
	const char *module;

	if (!strcmp(name, "__per_cpu_start"))
		lookup->per_cpu_start = address;
	if (!strcmp(name, "__per_cpu_end"))
		lookup->per_cpu_end = address;
	if (!strstarts(name, lookup->name))
		return 0;

	module = name + strlen(lookup->name);
	if (lookup->found ? !strcmp(module, lookup->own_module) : !*module || *module == '\t') {
		lookup->found = true;
		lookup->address = address;
	}
	return 0;
}

bool scope__loaded_symbol(struct scope *scope, const char *name, u64 *address)
{
	struct lookup lookup = { .name = name };
	char module[NAME_MAX];

	module_name(scope, module);
	snprintf(lookup.own_module, sizeof(lookup.own_module), "\t[%s]", module);
	if (kallsyms__parse("/proc/kallsyms", &lookup, consider) || !lookup.found)
		return scope__fail(scope, "the kernel has no symbol '%s'", name);
	if (lookup.per_cpu_start <= lookup.address && lookup.address < lookup.per_cpu_end)
		return scope__fail(scope, PER_CPU);
	*address = lookup.address;
	return *address || scope__fail(scope, NO_KERNEL_ADDRESSES);
}

bool scope__loaded_section(struct scope *scope, const char *section, u64 *address)
{
	char module[NAME_MAX], path[PATH_MAX];
	unsigned long long base;

	if (strstr(section, "..percpu"))
		return scope__fail(scope, PER_CPU);
	module_name(scope, module);
	snprintf(path, sizeof(path), "module/%s/sections/%s", module, section);
	if (sysfs__read_xll(path, &base))
		return scope__fail(scope, "the module %s is not loaded", module);
	*address = base;
	return base || scope__fail(scope, NO_KERNEL_ADDRESSES);
}
