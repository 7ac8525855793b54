// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debug-file.h"

#define MAX_STEPS 32

static void put_bytes(struct bytes *to, const void *data, size_t len)
{
	to->data = realloc(to->data, to->len + len + 1);
	if (len)
		memcpy(to->data + to->len, data, len);
	to->len += len;
}

static void put_byte(struct bytes *to, uint8_t byte)
{
	put_bytes(to, &byte, 1);
}

static void store(const struct debug_file *f, uint8_t *to, uint64_t value, int size)
{
	for (int i = 0; i < size; i++)
		to[f->m.target.regs->big_endian ? size - 1 - i : i] = value >> 8 * i;
}

static void put(const struct debug_file *f, struct bytes *to, uint64_t value, int size)
{
	uint8_t data[8];

	store(f, data, value, size);
	put_bytes(to, data, size);
}

static void put_address(const struct debug_file *f, struct bytes *to, uint64_t address)
{
	put(f, to, address, f->m.target.regs->word_size);
}

/* Fill in the length that the record at @start begins with. */
static void end_record(const struct debug_file *f, struct bytes *in, size_t start)
{
	store(f, in->data + start, in->len - start - 4, 4);
}

static void put_uleb(struct bytes *to, uint64_t value)
{
	for (; value > 127; value >>= 7)
		put_byte(to, value | 128);
	put_byte(to, value);
}

static void put_sleb(struct bytes *to, int64_t value)
{
	for (; value < -64 || value > 63; value >>= 7)
		put_byte(to, value | 128);
	put_byte(to, value & 127);
}

static void put_op(const struct debug_file *f, struct bytes *to, const struct op *op)
{
	put_byte(to, op->atom);
	switch (op->atom) {
	case DW_OP_addr:
		put_address(f, to, op->a);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		put(f, to, op->a, 1 << (op->atom - DW_OP_const1u) / 2);
		break;
	case DW_OP_pick:
	case DW_OP_deref_size:
		put_byte(to, op->a);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		put(f, to, op->a, 2);
		break;
	case DW_OP_GNU_parameter_ref:
		put(f, to, op->a, 4);
		break;
	case DW_OP_constu:
	case DW_OP_plus_uconst:
	case DW_OP_regx:
	case DW_OP_piece:
	case DW_OP_addrx:
	case DW_OP_convert:
		put_uleb(to, op->a);
		break;
	case DW_OP_consts:
	case DW_OP_fbreg:
	case DW_OP_breg0 ... DW_OP_breg31:
		put_sleb(to, op->a);
		break;
	case DW_OP_bregx:
	case DW_OP_bit_piece:
		put_uleb(to, op->a);
		put_sleb(to, op->b);
		break;
	case DW_OP_implicit_pointer:
		put(f, to, op->a, 4);
		put_sleb(to, op->b);
		break;
	case DW_OP_implicit_value:
		put_uleb(to, op->a % 9);
		put(f, to, op->b, op->a % 9);
		break;
	case DW_OP_entry_value:
		put_uleb(to, 1);
		put_byte(to, op->a);
		break;
	}
}

static void put_expression(const struct debug_file *f, struct bytes *to, const struct op *ops)
{
	struct bytes code = {};

	while (ops->atom)
		put_op(f, &code, ops++);
	put_uleb(to, code.len);
	put_bytes(to, code.data, code.len);
	free(code.data);
}

static void put_attr(const struct debug_file *f, struct bytes *to, const struct attr *attr)
{
	switch (attr->form) {
	case DW_FORM_string:
		put_bytes(to, attr->data, strlen(attr->data) + 1);
		break;
	case DW_FORM_addr:
		put_address(f, to, attr->value);
		break;
	case DW_FORM_data1:
		put_byte(to, attr->value);
		break;
	case DW_FORM_ref4:
		put(f, to, attr->value - f->unit_start, 4);
		break;
	case DW_FORM_ref_addr:
	case DW_FORM_sec_offset:
		put(f, to, attr->value, 4);
		break;
	case DW_FORM_udata:
		put_uleb(to, attr->value);
		break;
	case DW_FORM_sdata:
		put_sleb(to, attr->value);
		break;
	case DW_FORM_block:
		put_uleb(to, attr->value);
		put_bytes(to, attr->data, attr->value);
		break;
	case DW_FORM_exprloc:
		put_expression(f, to, attr->data);
		break;
	default:
		assert(attr->form == DW_FORM_flag_present);
	}
}

/* Each DIE has an abbreviation of its own. */
unsigned int debug_file__die(struct debug_file *f, unsigned int tag, bool has_children,
			     const struct attr *attrs)
{
	struct bytes *info = &f->sections[SECTION_INFO], *abbrev = &f->sections[SECTION_ABBREV];
	unsigned int offset = info->len;

	assert(!f->dwfl);
	put_uleb(info, ++f->nr_abbrevs);
	put_uleb(abbrev, f->nr_abbrevs);
	put_uleb(abbrev, tag);
	put_byte(abbrev, has_children);
	for (; attrs->name; attrs++) {
		put_uleb(abbrev, attrs->name);
		put_uleb(abbrev, attrs->form);
		put_attr(f, info, attrs);
	}
	put(f, abbrev, 0, 2);
	f->depth += has_children;
	return offset;
}

void debug_file__end(struct debug_file *f)
{
	put_byte(&f->sections[SECTION_INFO], 0);
	f->depth--;
}

static void end_unit(struct debug_file *f)
{
	while (f->depth)
		debug_file__end(f);
	end_record(f, &f->sections[SECTION_INFO], f->unit_start);
}

void debug_file__next_unit(struct debug_file *f)
{
	struct bytes *info = &f->sections[SECTION_INFO];

	if (info->len)
		end_unit(f);
	f->unit_start = info->len;
	put(f, info, 0, 4);
	put(f, info, 5, 2);
	put_byte(info, DW_UT_compile);
	put_byte(info, f->m.target.regs->word_size);
	put(f, info, 0, 4);
	PARENT(f, DW_TAG_compile_unit, NUMBER(DW_AT_language, DW_LANG_C11), FROM(0), TO(0));
}

void debug_file__list_entry(struct debug_file *f, uint64_t start, uint64_t end,
			    const struct op *ops)
{
	struct bytes *lists = &f->sections[SECTION_LOCLISTS];

	put_byte(lists, DW_LLE_start_end);
	put_address(f, lists, start);
	put_address(f, lists, end);
	put_expression(f, lists, ops);
}

unsigned int debug_file__end_list(struct debug_file *f)
{
	struct bytes *lists = &f->sections[SECTION_LOCLISTS];
	unsigned int start = f->list_start;

	put_byte(lists, DW_LLE_end_of_list);
	end_record(f, lists, 0);
	f->list_start = lists->len;
	return start;
}

void debug_file__frame(struct debug_file *f, const uint8_t *insns, size_t len)
{
	/* Version 1, no augmentation, the two factors, and the return address's register. */
	static const uint8_t cie[] = { 1, 0, 1, 1, 0 };
	struct bytes *frame = &f->sections[SECTION_FRAME];
	size_t fde;

	put(f, frame, 0, 4);
	put(f, frame, DW_CIE_ID_32, 4);
	put_bytes(frame, cie, sizeof(cie));
	end_record(f, frame, 0);

	fde = frame->len;
	put(f, frame, 0, 8);
	put_address(f, frame, ENTRY_PC);
	put_address(f, frame, END_PC - ENTRY_PC);
	put_bytes(frame, insns, len);
	end_record(f, frame, fde);
}

static unsigned int add_string(struct debug_file *f, const char *text)
{
	unsigned int offset = f->sections[SECTION_STRTAB].len;

	put_bytes(&f->sections[SECTION_STRTAB], text, strlen(text) + 1);
	return offset;
}

int debug_file__symbol(struct debug_file *f, const char *name, int bind, int type, int section,
		       uint64_t value)
{
	f->symbols[f->nr_symbols] = (GElf_Sym) {
		.st_name = add_string(f, name), .st_info = GELF_ST_INFO(bind, type),
		.st_shndx = section, .st_value = value,
	};
	return f->nr_symbols++;
}

void debug_file__relocation(struct debug_file *f, uint64_t address, int symbol, int type)
{
	f->relocations[f->nr_relocations++] = (GElf_Rela) { address, GELF_R_INFO(symbol, type) };
}

void debug_file__init(struct debug_file *f, unsigned int e_machine, uint64_t seed,
		      const struct op *frame_base)
{
	struct bytes *lists = &f->sections[SECTION_LOCLISTS];
	const struct pt_regs_table *regs;

	*f = (struct debug_file){ .e_machine = e_machine, .e_type = ET_DYN, .scope.pc = SITE_PC };
	machine__init(&f->m, e_machine, seed);
	regs = f->m.target.regs;
	f->m.probe_addr = machine__reg(&f->m, pt_regs_table__by_name(regs, regs->pc));
	f->scope.target = (struct prologue_target){ .regs = regs, .uprobe = true };
	debug_file__symbol(f, "", STB_LOCAL, STT_NOTYPE, SHN_UNDEF, 0);

	put(f, lists, 0, 4);
	put(f, lists, 5, 2);
	put_byte(lists, regs->word_size);
	put(f, lists, 0, 5);
	f->list_start = lists->len;

	debug_file__next_unit(f);
	for (int size = 1; size <= 8; size *= 2) {
		int is_char = size == 1;

		f->signed_type[size] = DIE(f, DW_TAG_base_type, SIZE(size),
					   NUMBER(DW_AT_encoding, DW_ATE_signed + is_char));
		f->unsigned_type[size] = DIE(f, DW_TAG_base_type, SIZE(size),
					     NUMBER(DW_AT_encoding, DW_ATE_unsigned + is_char));
	}
	f->subprogram = PARENT(f, DW_TAG_subprogram, FROM(ENTRY_PC), TO(END_PC),
			       EXPRESSION(frame_base ? DW_AT_frame_base : 0, frame_base));
	f->function = f->subprogram;
}

void debug_file__exit(struct debug_file *f)
{
	if (f->dwfl) {
		elf_end(f->scope.elf);
		dwfl_end(f->dwfl);
		close(f->fd);
	}
	for (int i = 0; i < NR_SECTIONS; i++)
		free(f->sections[i].data);
}

/* i386 and arm have relocations without addends. */
static bool has_addends(const struct debug_file *f)
{
	return f->m.target.regs->word_size == 8;
}

static void add_section(struct debug_file *f, Elf *elf, enum section index, unsigned int name)
{
	struct bytes *bytes = &f->sections[index];
	GElf_Shdr shdr = { .sh_name = name, .sh_type = SHT_PROGBITS };
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	int entries = 0;

	if (index == SECTION_DATA || index == SECTION_PER_CPU) {
		shdr.sh_flags = SHF_ALLOC;
		put(f, bytes, 0, 8);
	} else if (index == SECTION_STRTAB) {
		shdr.sh_type = SHT_STRTAB;
	} else if (index == SECTION_SYMTAB) {
		shdr = (GElf_Shdr) { name, SHT_SYMTAB, .sh_link = SECTION_STRTAB, .sh_info = 1 };
		data->d_type = ELF_T_SYM;
		entries = f->nr_symbols;
	} else if (index == SECTION_RELOCATIONS && f->nr_relocations) {
		shdr.sh_type = has_addends(f) ? SHT_RELA : SHT_REL;
		shdr.sh_link = SECTION_SYMTAB;
		data->d_type = has_addends(f) ? ELF_T_RELA : ELF_T_REL;
		entries = f->nr_relocations;
	}
	if (entries) {
		shdr.sh_entsize = gelf_fsize(elf, data->d_type, 1, EV_CURRENT);
		bytes->len = entries * shdr.sh_entsize;
		bytes->data = malloc(bytes->len);
	}
	data->d_buf = bytes->data;
	data->d_size = bytes->len;
	data->d_align = 8;
	gelf_update_shdr(section, &shdr);

	for (int i = 0; i < entries; i++) {
		GElf_Rel rel;

		if (index == SECTION_SYMTAB) {
			gelf_update_sym(data, i, &f->symbols[i]);
			continue;
		}
		rel = (GElf_Rel) { f->relocations[i].r_offset, f->relocations[i].r_info };
		if (has_addends(f))
			gelf_update_rela(data, i, &f->relocations[i]);
		else
			gelf_update_rel(data, i, &rel);
	}
}

static void write_file(struct debug_file *f)
{
	static const char * const names[NR_SECTIONS] = {
		"", ".data", ".data..percpu", ".debug_info", ".debug_abbrev", ".debug_loclists",
		".debug_frame", ".strtab", ".symtab", ".rela.dyn",
	};
	const struct pt_regs_table *regs = f->m.target.regs;
	GElf_Phdr segment = {
		PT_LOAD, .p_vaddr = LOAD_ADDRESS, .p_filesz = 0x200, .p_memsz = 0x10000,
	};
	unsigned int offsets[NR_SECTIONS];
	GElf_Ehdr header;
	Elf *elf;

	end_unit(f);
	put_byte(&f->sections[SECTION_ABBREV], 0);
	for (int i = 1; i < NR_SECTIONS; i++)
		offsets[i] = add_string(f, names[i]);

	elf_version(EV_CURRENT);
	f->fd = memfd_create("debug-file", 0);
	elf = elf_begin(f->fd, ELF_C_WRITE, NULL);
	gelf_newehdr(elf, regs->word_size == 8 ? ELFCLASS64 : ELFCLASS32);
	gelf_getehdr(elf, &header);
	header.e_ident[EI_DATA] = regs->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_version = EV_CURRENT;
	header.e_type = f->e_type;
	header.e_machine = f->e_machine;
	header.e_shstrndx = SECTION_STRTAB;
	gelf_update_ehdr(elf, &header);
	if (f->e_type != ET_REL) {
		gelf_newphdr(elf, 1);
		gelf_update_phdr(elf, 0, &segment);
	}
	for (int i = 1; i < NR_SECTIONS; i++)
		add_section(f, elf, i, offsets[i]);
	assert(elf_update(elf, ELF_C_WRITE) > 0);
	elf_end(elf);
}

static int no_separate_file(Dwfl_Module *module, void **priv, const char *name, Dwarf_Addr base,
			    const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static void open_file(struct debug_file *f)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_separate_file, .section_address = dwfl_offline_section_address,
	};
	struct scope *scope = &f->scope;

	f->dwfl = dwfl_begin(&callbacks);
	scope->debug_file = dwfl_report_offline(f->dwfl, "", "", dup(f->fd));
	dwfl_report_end(f->dwfl, NULL, NULL);
	scope->dwarf = dwfl_module_getdwarf(scope->debug_file, &scope->bias);
	assert(scope->dwarf);
	scope->debug_frame = dwarf_getcfi(scope->dwarf);
	if (scope->target.uprobe)
		scope->elf = elf_begin(f->fd, ELF_C_READ, NULL);
}

struct scope *debug_file__scope(struct debug_file *f)
{
	struct scope *scope = &f->scope;
	Dwarf_Addr start;

	if (!f->dwfl) {
		write_file(f);
		open_file(f);
	}
	scope->subprogram = dwarf_offdie(scope->dwarf, f->subprogram, &f->dies[0]);
	scope->function = dwarf_offdie(scope->dwarf, f->function, &f->dies[1]);
	scope->unit = dwarf_diecu(scope->subprogram, &f->dies[2], NULL, NULL);
	scope->at_entry = scope->pc == ENTRY_PC;
	scope->at_function_start = !dwarf_entrypc(scope->function, &start) && start == scope->pc;
	scope->body_pc = BODY_PC;
	*scope->error = '\0';
	return scope;
}

const char *debug_file__run(struct debug_file *f)
{
	f->m.target = f->scope.target;
	if (machine__run(&f->m, &f->expr, 1, false)) {
		assert(f->expr.too_long);
		return "too long for a prologue";
	}
	assert(!*f->m.sim.error && !f->m.err);
	f->value = f->m.values[0];
	return "";
}

/* This ends each name in @text where the next step starts. */
static int parse_steps(char *text, struct access_step *steps)
{
	int count;

	for (count = 0; count < MAX_STEPS && (text = strpbrk(text, ".-[")); count++) {
		char first = *text;

		*text++ = '\0';
		text += first == '-' && *text == '>';
		steps[count] = (struct access_step){
			first == '[' ? ACCESS_INDEX : first == '.' ? ACCESS_DOT : ACCESS_ARROW, text
		};
		if (first == '[')
			steps[count].index = strtol(text, &text, 0);
	}
	return count;
}

const char *debug_file__read(struct debug_file *f, const char *argument)
{
	char *cast = strdupa(argument), *user = strstr(cast, "@user"), *text;
	struct access_step steps[MAX_STEPS];
	struct access access = { .steps = steps, .user = user };
	struct fetch_type type;

	if (user)
		*user = '\0';
	text = strsep(&cast, ":");
	if (cast && fetch_type__parse(&type, cast))
		return "a bad cast";
	access.variable = text;
	access.cast = cast ? &type : NULL;
	access.nr_steps = parse_steps(text, steps);

	if (scope__access(debug_file__scope(f), &access, &f->expr, &f->style))
		return debug_file__run(f);
	assert(*f->scope.error);
	return f->scope.error;
}

uint64_t debug_file__reg(const struct debug_file *f, unsigned int nr)
{
	return machine__reg(&f->m, pt_regs_table__by_dwarf(f->m.target.regs, nr));
}

uint64_t debug_file__memory(const struct debug_file *f, uint64_t address, int bytes)
{
	return machine__memory(&f->m, address, bytes, f->scope.target.uprobe);
}
