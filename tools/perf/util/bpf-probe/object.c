// SPDX-License-Identifier: GPL-2.0
/*
 * Taking a BPF file through its steps, and freeing it. Its probes are added
 * last, so that most errors come before tracefs is changed.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/libbpf.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/path.h"
#include "util/symbol.h"
#include "attach.h"
#include "bpf-probe.h"
#include "cleanup.h"
#include "object.h"

static LIST_HEAD(objects);

struct probe_object *probe_object__new(const char *path, struct evlist *evlist)
{
	struct probe_object *object = zalloc(sizeof(*object));

	if (!object)
		return NULL;
	object->path = strdup(path);
	if (!object->path) {
		free(object);
		return NULL;
	}
	object->evlist = evlist;
	INIT_LIST_HEAD(&object->event_terms);
	list_add_tail(&object->node, &objects);
	return object;
}

static void probe_object__delete(struct probe_object *object)
{
	for (int i = 0; i < object->nr_programs; i++) {
		probe_program__free_sites(&object->programs[i]);
		free(object->programs[i].section.cxx_name);
		free(object->programs[i].section.buf);
	}
	probe_object__free_terms(object);
	bpf_object__close(object->bpf);
	list_del(&object->node);
	free(object->programs);
	free(object->license);
	free(object->path);
	free(object);
}

static int read_object(struct probe_object *object, struct strbuf *elf)
{
	int fd = open(object->path, O_RDONLY | O_CLOEXEC);
	ssize_t len;

	if (fd < 0)
		return probe_object__error(object, "%s", strerror(errno));
	if (!strcmp(strrchr(object->path, '.'), ".c")) {
		close(fd);
		return probe_object__compile(object, elf);
	}
	len = is_regular_file(object->path) ? strbuf_read(elf, fd, 0) : 0;
	close(fd);
	return len < 0 ? probe_object__error(object, "%s", strerror(errno)) : 0;
}

/*
 * Catch the mistakes for which libbpf's messages name no fix. Also keep the
 * license, which load.c needs and libbpf has no function to return.
 */
static int inspect(struct probe_object *object, struct strbuf *image)
{
	const char *hint = "build it with 'clang -target bpf -O2 -g -c', or give perf the .c file";
	Elf_Scn *section = NULL;
	GElf_Ehdr header;
	size_t names;
	int err = 0;
	Elf *elf;

	symbol__elf_init();
	elf = elf_memory(image->buf, image->len);
	if (!elf || !gelf_getehdr(elf, &header) || header.e_type != ET_REL ||
	    header.e_machine != EM_BPF || elf_getshdrstrndx(elf, &names))
		err = probe_object__error(object, "not a BPF object: %s", hint);

	while (!err && (section = elf_nextscn(elf, section))) {
		Elf_Data *data = elf_getdata(section, NULL);
		const char *name;
		GElf_Shdr shdr;

		name = gelf_getshdr(section, &shdr) ? elf_strptr(elf, names, shdr.sh_name) : NULL;
		if (!name)
			continue;
		if (!strcmp(name, "license") && data && data->d_buf && !object->license)
			object->license = strndup(data->d_buf, data->d_size);
		if (!strcmp(name, "maps"))
			err = probe_object__error(object,
						  "the legacy \"maps\" section cannot be loaded. Define each map in BTF form, and build with -g:\n"
						  "\n\tstruct {\n"
						  "\t\t__uint(type, BPF_MAP_TYPE_ARRAY);\n"
						  "\t\t__uint(max_entries, 1);\n"
						  "\t\t__type(key, __u32);\n"
						  "\t\t__type(value, __u64);\n"
						  "\t} NAME SEC(\".maps\");\n");
	}
	elf_end(elf);
	return err;
}

static int prepare_programs(struct probe_object *object)
{
	struct bpf_program *bpf;
	int count = 0, err = 0;

	bpf_object__for_each_program(bpf, object->bpf)
		count++;
	if (!count)
		return probe_object__error(object,
					   "it has no program: mark a function with SEC(\"NAME=PROBE [ARG]...\")");
	object->programs = calloc(count, sizeof(*object->programs));
	if (!object->programs)
		return -ENOMEM;

	bpf_object__for_each_program(bpf, object->bpf) {
		struct probe_program *program = &object->programs[object->nr_programs++];

		program->object = object;
		program->bpf = bpf;
		err = probe_program__parse_section(program);
		if (!err && program->section.probe)
			err = probe_program__find_sites(program);
		if (err)
			break;
	}
	return err;
}

int probe_object__start(struct probe_object *object, const char *terms, struct strbuf *other_terms)
{
	struct strbuf elf = STRBUF_INIT;
	int err = read_object(object, &elf);

	err = err ?: inspect(object, &elf);
	err = err ?: probe_object__load(object, &elf, prepare_programs);
	err = err ?: probe_object__apply_terms(object, terms, other_terms);
	for (int i = 0; !err && i < object->nr_programs; i++) {
		if (object->programs[i].section.probe)
			err = probe_program__add_probes(&object->programs[i]);
	}
	strbuf_release(&elf);
	return err;
}

int bpf_probe__fill_event_maps(struct evlist *evlist)
{
	struct probe_object *object;
	int err = 0;

	list_for_each_entry(object, &objects, node) {
		if (!err && object->evlist == evlist)
			err = probe_object__fill_event_maps(object);
	}
	return err;
}

void bpf_probe__exit(void)
{
	evsel__detach_all_bpf();
	while (!list_empty(&objects))
		probe_object__delete(list_first_entry(&objects, struct probe_object, node));
	owned_probes__remove_all();
}
