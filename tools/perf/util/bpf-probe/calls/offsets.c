// SPDX-License-Identifier: GPL-2.0
/*
 * The instructions of a function. The kernel puts a uprobe wherever it is told, and one in
 * the middle of an instruction corrupts the program. It does check that for a kprobe.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <symbol/kallsyms.h>

#include "../../../../arch/x86/include/asm/insn.h"
#include "util/bpf-probe/dwarf/elf-file.h"
#include "call-event.h"

struct extent {
	u64 start, size;	/* the size is 0 while unknown */
};

static int shorten(void *arg, const char *name __maybe_unused, char type __maybe_unused,
		   u64 address)
{
	struct extent *extent = arg;

	if (address > extent->start && (!extent->size || address - extent->start < extent->size))
		extent->size = address - extent->start;
	return 0;
}

static u64 function_size(Elf *elf, u64 address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	GElf_Sym sym;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &shdr)) {
		if (shdr.sh_type != SHT_SYMTAB && shdr.sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &sym); i++) {
			if (sym.st_value == address && sym.st_size &&
			    GELF_ST_TYPE(sym.st_info) == STT_FUNC)
				return sym.st_size;
		}
	}
	return 0;
}

/* The length of the instruction at @code, or 0 if that cannot be told. */
static int instruction_length(unsigned int machine, const unsigned char *code, size_t room)
{
	struct insn insn;

	switch (machine) {
	case EM_X86_64:
	case EM_386:
		if (insn_decode(&insn, code, min_t(size_t, room, MAX_INSN_SIZE),
				machine == EM_386 ? INSN_MODE_32 : INSN_MODE_64))
			return 0;
		return insn.length;
	case EM_S390:
		return *code < 0x40 ? 2 : *code < 0xc0 ? 4 : 6;
	case EM_AARCH64:
		return 4;
	default:
		return 0;
	}
}

/* Where the instruction starts that holds byte @offset of the function; @offset if unknown. */
static u64 instruction_start(Elf *elf, u64 address, u64 offset)
{
	u64 start = elf__file_offset(elf, address), at = 0;
	GElf_Ehdr header;
	size_t size;
	const unsigned char *image = (void *)elf_rawfile(elf, &size);

	while (image && gelf_getehdr(elf, &header) && start + at < size) {
		int len = instruction_length(header.e_machine, image + start + at,
					     size - start - at);

		if (!len)
			break;
		if (at + len > offset)
			return at;
		at += len;
	}
	return offset;
}

int call_search__check_offset(struct call_search *search, const char *symbol, u64 address,
			      u64 offset)
{
	const struct call_spec *spec = search->spec;
	const struct filter_span *span = spec->offset ? &spec->number : &spec->function;
	struct extent function = { .start = address };
	u64 start = offset;

	if (spec->uprobe) {
		int fd = open(search->object, O_RDONLY | O_CLOEXEC);
		Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);

		if (elf) {
			function.size = function_size(elf, address);
			start = instruction_start(elf, address, offset);
		}
		elf_end(elf);
		if (fd >= 0)
			close(fd);
	} else if (address) {
		kallsyms__parse("/proc/kallsyms", &function, shorten);
	}

	if (function.size && offset >= function.size)
		return filter_error__set(search->err, span, "%.160s has only %" PRIu64 " bytes",
					 symbol, function.size);
	if (start == offset)
		return 0;
	filter_error__set(search->err, span, "this is the middle of an instruction of %.160s",
			  symbol);
	return filter_error__hint(search->err, "it starts at +%" PRIu64, start);
}

static bool is_relative_jump(const struct insn *insn)
{
	const insn_byte_t *op = insn->opcode.bytes;

	return op[0] == 0xe9 || op[0] == 0xeb || (op[0] & 0xf0) == 0x70 ||
	       (op[0] == 0x0f && (op[1] & 0xf0) == 0x80);
}

bool call_file__loops_to_entry(const char *path, u64 file_offset, u64 size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size_t file_size = 0;
	const char *image = elf_rawfile(elf, &file_size);
	bool loops = false;
	GElf_Ehdr header;
	struct insn insn;

	if (!image || file_offset > file_size || size > file_size - file_offset ||
	    !gelf_getehdr(elf, &header) ||
	    (header.e_machine != EM_X86_64 && header.e_machine != EM_386))
		size = 0;
	for (u64 at = 0; !loops && at < size;) {
		if (insn_decode(&insn, image + file_offset + at,
				min_t(u64, size - at, MAX_INSN_SIZE),
				header.e_machine == EM_386 ? INSN_MODE_32 : INSN_MODE_64))
			break;
		at += insn.length;
		loops = is_relative_jump(&insn) && insn.immediate.value == -(s64)at;
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return loops;
}
