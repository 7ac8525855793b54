// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the DWARF of the running kernel and of its modules. A file from
 * another build would give wrong values, so the build ids must agree.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/bpf-probe/object.h"
#include "util/build-id.h"
#include "util/debug.h"
#include "util/debuginfo.h"
#include "util/symbol.h"
#include "util/symbol_conf.h"
#include "debug-file.h"

static struct debuginfo *open_if_running(const char *path, const struct build_id *running)
{
	struct debuginfo *dwarf = access(path, R_OK) ? NULL : debuginfo__new(path);
	const unsigned char *id;
	GElf_Addr address;

	if (!dwarf ||
	    (running->size && dwfl_module_build_id(dwarf->mod, &id, &address) == running->size &&
	     !memcmp(id, running->data, running->size)))
		return dwarf;
	pr_debug("%s is not from the running kernel's build\n", path);
	debuginfo__delete(dwarf);
	return NULL;
}

static struct debuginfo *open_by_build_id(const struct build_id *running)
{
	char id[SBUILD_ID_SIZE], path[PATH_MAX];

	if (!running->size)
		return NULL;
	build_id__snprintf(running, id, sizeof(id));
	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
	return open_if_running(path, running);
}

static struct debuginfo *search_vmlinux_path(const struct build_id *running)
{
	struct symbol_conf saved = symbol_conf;
	struct debuginfo *dwarf = NULL;

	/* The command may not have set up its symbols yet, and must find them untouched. */
	if (symbol__init(NULL))
		return NULL;
	for (int i = 0; !dwarf && i < vmlinux_path__nr_entries; i++)
		dwarf = open_if_running(vmlinux_path[i], running);
	if (!saved.initialized) {
		symbol__exit();
		symbol_conf = saved;
	}
	return dwarf;
}

/* A line of modules.dep starts with "DIR/NAME.ko[.xz]:", where NAME may have '-' for '_'. */
static bool is_module_file(const char *path, const char *module)
{
	char name[NAME_MAX];

	strlcpy(name, strrchr(path, '/') ? strrchr(path, '/') + 1 : path, sizeof(name));
	*strchrnul(name, '.') = '\0';
	strreplace(name, '-', '_');
	return !strcmp(name, module);
}

static struct debuginfo *search_modules(const char *module, const struct build_id *running)
{
	struct debuginfo *dwarf = NULL;
	char path[PATH_MAX], *line = NULL;
	struct utsname uts;
	size_t size = 0;
	FILE *list;

	uname(&uts);
	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", uts.release);
	list = fopen(path, "re");
	if (!list)
		return NULL;
	while (!dwarf && getline(&line, &size, list) > 0) {
		*strchrnul(line, ':') = '\0';
		if (!is_module_file(line, module))
			continue;
		snprintf(path, sizeof(path), "/lib/modules/%s/%s", uts.release, line);
		dwarf = open_if_running(path, running);
	}
	free(line);
	fclose(list);
	return dwarf;
}

struct debuginfo *kernel_dwarf__open(const char *module)
{
	const char *named = symbol_conf.vmlinux_name;
	struct build_id running = {};
	struct debuginfo *dwarf;
	char notes[PATH_MAX];

	if (module) {
		snprintf(notes, sizeof(notes), "%s/module/%s/notes/.note.gnu.build-id",
			 sysfs__mountpoint(), module);
		sysfs__read_build_id(notes, &running);
		return open_by_build_id(&running) ?: search_modules(module, &running);
	}

	snprintf(notes, sizeof(notes), "%s/kernel/notes", sysfs__mountpoint());
	sysfs__read_build_id(notes, &running);
	if (!named)
		return symbol_conf.ignore_vmlinux ? NULL :
		       open_by_build_id(&running) ?: search_vmlinux_path(&running);
	dwarf = open_if_running(named, &running);
	if (!dwarf)
		pr_warning("Warning: %s has no debug info of the running kernel, so the filter uses BTF.\n",
			   named);
	return dwarf;
}

/* Returns how many symbols have @name, and sets @address to that of the last. */
static int find_symbols(struct debuginfo *dwarf, const char *name, Dwarf_Addr *address)
{
	int count = dwfl_module_getsymtab(dwarf->mod), found = 0;

	for (int i = 1; i < count; i++) {
		GElf_Addr value;
		GElf_Sym sym;
		const char *own = dwfl_module_getsym_info(dwarf->mod, i, &sym, &value, NULL, NULL,
							  NULL);

		if (own && sym.st_shndx != SHN_UNDEF && !strcmp(own, name)) {
			*address = value - dwarf->bias;
			found++;
		}
	}
	return found;
}

bool kernel_dwarf__address(struct debuginfo *dwarf, const struct call_site *site,
			   Dwarf_Addr *address)
{
	struct scope scope = {};
	uint64_t running;

	if (find_symbols(dwarf, site->symbol, address) == 1) {
		*address += site->offset;
		return true;
	}
	/* Static functions may share a name. KASLR moves each as far as it moves _stext. */
	if (site->module || !find_symbols(dwarf, "_stext", address) ||
	    !running_kernel.symbol(&scope, "_stext", &running))
		return false;
	*address += site->address - running;
	return true;
}
