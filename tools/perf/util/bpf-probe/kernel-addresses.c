// SPDX-License-Identifier: GPL-2.0
/*
 * Addresses in the running kernel: of symbols, from kallsyms, and of the
 * sections of a module, from sysfs.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>

#include "dwarf/scope.h"
#include "object.h"

#define NO_KERNEL_ADDRESSES "the kernel hides its addresses: run as root, with kernel.kptr_restrict below 2"

struct lookup {
	const char *name;
	char own_module[NAME_MAX + 4];	/* "\t[NAME]", as it follows a symbol in kallsyms */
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

/* Of several symbols with one name, take that of the probe's module, or else the first. */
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

static bool find_symbol(struct scope *scope, const char *name, uint64_t *address)
{
	struct lookup lookup = { .name = name };
	char module[NAME_MAX];

	module_name(scope, module);
	snprintf(lookup.own_module, sizeof(lookup.own_module), "\t[%s]", module);
	if (kallsyms__parse("/proc/kallsyms", &lookup, consider) || !lookup.found)
		return scope__fail(scope, "the kernel has no symbol '%s'", name);
	if (lookup.per_cpu_start <= lookup.address && lookup.address < lookup.per_cpu_end)
		return scope__per_cpu(scope);
	*address = lookup.address;
	return *address || scope__fail(scope, NO_KERNEL_ADDRESSES);
}

static bool find_section(struct scope *scope, const char *section, uint64_t *address)
{
	char module[NAME_MAX], path[PATH_MAX];
	unsigned long long base;

	if (strstr(section, "..percpu"))
		return scope__per_cpu(scope);
	module_name(scope, module);
	snprintf(path, sizeof(path), "module/%s/sections/%s", module, section);
	if (sysfs__read_xll(path, &base))
		return scope__fail(scope, "the module %s is not loaded", module);
	*address = base;
	return base || scope__fail(scope, NO_KERNEL_ADDRESSES);
}

const struct kernel_addresses running_kernel = {
	.symbol = find_symbol,
	.section = find_section,
};
