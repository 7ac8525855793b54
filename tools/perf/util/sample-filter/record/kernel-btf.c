// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <bpf/btf.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "kernel-btf.h"

#define SYSFS_BTF	"/sys/kernel/btf/vmlinux"

/* It is the kernel's own, which has checked it. So only the bounds of its sections are. */
static struct {
	bool tried;
	void *mapping;			/* from sysfs */
	struct btf *parsed;		/* or else from libbpf */
	u32 size;
	const void *types;
	const char *names;
	u32 *offsets;			/* in @types, by id */
	u32 nr_types;			/* with void, which is 0 */
} btf;

/* The bytes that follow a type of each kind, once and for each of its members. */
static const struct btf_layout layouts[] = {
	[BTF_KIND_INT]		= { .info_sz = sizeof(u32) },
	[BTF_KIND_ARRAY]	= { .info_sz = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT]	= { .elem_sz = sizeof(struct btf_member) },
	[BTF_KIND_UNION]	= { .elem_sz = sizeof(struct btf_member) },
	[BTF_KIND_ENUM]		= { .elem_sz = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO]	= { .elem_sz = sizeof(struct btf_param) },
	[BTF_KIND_VAR]		= { .info_sz = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC]	= { .elem_sz = sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG]	= { .info_sz = sizeof(struct btf_decl_tag) },
	[BTF_KIND_ENUM64]	= { .elem_sz = sizeof(struct btf_enum64) },
};

/* Before Linux 6.16 the file cannot be mapped, so it is read into a mapping. */
static void *map_file(int fd, size_t size)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data != MAP_FAILED)
		return data;
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		    -1, 0);
	if (data == MAP_FAILED)
		return NULL;
	if (readn(fd, data, size) == (ssize_t)size)
		return data;
	munmap(data, size);
	return NULL;
}

static const struct btf_header *map_sysfs(void)
{
	int fd = open(SYSFS_BTF, O_RDONLY | O_CLOEXEC);
	struct stat st;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &st)) {
		btf.size = st.st_size;
		btf.mapping = map_file(fd, btf.size);
	}
	close(fd);
	return btf.mapping;
}

/* BTF with kinds that are newer than this perf has a table of its own. */
static const struct btf_layout *layout_of(const struct btf_header *header, u32 kind)
{
	u64 start;

	if (kind < ARRAY_SIZE(layouts))
		return &layouts[kind];
	if (header->hdr_len < sizeof(*header) || kind >= header->layout_len / sizeof(*layouts))
		return NULL;

	start = (u64)header->hdr_len + header->layout_off;
	if (start + header->layout_len > btf.size)
		return NULL;
	return (const void *)header + start + kind * sizeof(*layouts);
}

static bool index_types(const struct btf_header *header)
{
	const void *sections;

	if (!header || btf.size < offsetof(struct btf_header, layout_off) ||
	    header->magic != BTF_MAGIC ||
	    (u64)header->hdr_len + header->type_off + header->type_len > btf.size ||
	    (u64)header->hdr_len + header->str_off + header->str_len > btf.size)
		return false;

	sections = (const void *)header + header->hdr_len;
	btf.types = sections + header->type_off;
	btf.names = sections + header->str_off;
	btf.offsets = malloc((1 + header->type_len / sizeof(struct btf_type)) * sizeof(u32));
	btf.nr_types = 1;

	for (u64 at = 0; btf.offsets && at + sizeof(struct btf_type) <= header->type_len;) {
		const struct btf_type *type = btf.types + at;
		const struct btf_layout *layout = layout_of(header, btf_kind(type));

		if (!layout)
			return false;
		btf.offsets[btf.nr_types++] = at;
		at += sizeof(*type) + layout->info_sz + btf_vlen(type) * layout->elem_sz;
	}
	return btf.offsets;
}

/* libbpf also knows where a vmlinux may be. */
static void load(void)
{
	const struct btf_header *header = map_sysfs();

	btf.tried = true;
	if (!header) {
		btf.parsed = btf__load_vmlinux_btf();
		header = btf.parsed ? btf__raw_data(btf.parsed, &btf.size) : NULL;
	}
	if (!index_types(header))
		btf.nr_types = 0;
}

void kernel_btf__release(void)
{
	if (btf.mapping)
		munmap(btf.mapping, btf.size);
	btf__free(btf.parsed);
	free(btf.offsets);
	memset(&btf, 0, sizeof(btf));
}

static const struct btf_type *type_at(u32 id)
{
	return id && id < btf.nr_types ? btf.types + btf.offsets[id] : NULL;
}

/* Look through typedefs and qualifiers. */
static const struct btf_type *resolve(u32 id)
{
	const struct btf_type *type = type_at(id);

	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = type_at(type->type);
	return type;
}

static int size_of(u32 id)
{
	const struct btf_type *type = resolve(id);
	int size;

	if (!type)
		return -ENOENT;
	if (btf_is_ptr(type))
		return sizeof(void *);
	if (!btf_is_array(type))
		return type->size;

	size = size_of(btf_array(type)->type);
	return size < 0 ? size : size * (int)btf_array(type)->nelems;
}

static int search(const char *name, u32 kind)
{
	for (u32 id = 1; id < btf.nr_types; id++) {
		const struct btf_type *type = type_at(id);

		if (btf_kind(type) == kind && !strcmp(btf.names + type->name_off, name))
			return id;
	}
	return -ENOENT;
}

/* The same few names, which are literals, are asked for many times. */
static int find_type(const char *name, u32 kind)
{
	static struct {
		const char *name;
		int id;
	} known[16];
	size_t i;

	if (!btf.tried)
		load();

	for (i = 0; i < ARRAY_SIZE(known) - 1 && known[i].name; i++) {
		if (!strcmp(known[i].name, name))
			return known[i].id;
	}
	known[i].name = name;
	known[i].id = search(name, kind);
	return known[i].id;
}

int kernel_btf__func(const char *name)
{
	return find_type(name, BTF_KIND_FUNC);
}

/* Look through unnamed structs and unions, too. Returns the member's type, adding its offset. */
static int find_member(u32 id, const char *name, size_t len, int *offset)
{
	const struct btf_type *type = resolve(id);

	for (u32 i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *own = btf.names + member->name_off;
		int found = -ENOENT;

		if (!*own)
			found = find_member(member->type, name, len, offset);
		else if (!strncmp(own, name, len) && !own[len])
			found = member->type;
		if (found > 0) {
			*offset += btf_member_bit_offset(type, i) / 8;
			return found;
		}
	}
	return -ENOENT;
}

int kernel_btf__member(const char *type, const char *path, int *offset)
{
	int id = find_type(type, BTF_KIND_STRUCT);

	*offset = 0;
	while (id > 0 && *path) {
		size_t len = strcspn(path, ".");

		id = find_member(id, path, len, offset);
		path += len + (path[len] == '.');
	}
	return id < 0 ? id : size_of(id);
}
