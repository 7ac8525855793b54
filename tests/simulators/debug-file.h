/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file with DWARF 5 that a test writes entry by entry, for any of the
 * architectures, and a task of probed-task.h stopped at a probe in it.
 *
 * debug_file__init() opens a unit and in it a function from ENTRY_PC to END_PC,
 * so the DIEs that follow are that function's. A DIE is known by its offset.
 */
#ifndef DEBUG_FILE_H
#define DEBUG_FILE_H

#include "bpf-probe/dwarf/type-walk.h"
#include "probed-task.h"

#define ENTRY_PC	0x1000
#define BODY_PC		0x1010	/* the frame is built from here on */
#define SITE_PC		0x1040	/* the default site */
#define END_PC		0x1100
#define LOAD_ADDRESS	0x1000	/* of the file's one segment, which starts at offset 0 */

/* An operator and its operands. DW_OP_entry_value takes an operator, and implicit_value a size. */
struct op {
	uint8_t atom;
	uint64_t a, b;
};

struct attr {
	unsigned int name, form;
	uint64_t value;		/* or the length of a block */
	const void *data;	/* a string, a block, or operators */
};

#define OPS(...)		((const struct op[]){ __VA_ARGS__, {} })
#define NAME(text)		{ DW_AT_name, DW_FORM_string, 0, text }
#define REFERENCE(name, die)	{ name, DW_FORM_ref4, die }
#define TYPE(die)		REFERENCE(DW_AT_type, die)
#define NUMBER(name, value)	{ name, DW_FORM_udata, value }
#define SIZE(bytes)		NUMBER(DW_AT_byte_size, bytes)
#define OFFSET(bytes)		NUMBER(DW_AT_data_member_location, bytes)
#define FLAG(name)		{ name, DW_FORM_flag_present }
#define EXPRESSION(name, ops)	{ name, DW_FORM_exprloc, 0, ops }
#define LOCATION(...)		EXPRESSION(DW_AT_location, OPS(__VA_ARGS__))
#define LOCATION_LIST(list)	{ DW_AT_location, DW_FORM_sec_offset, list }
#define CONSTANT(value)		{ DW_AT_const_value, DW_FORM_sdata, value }
#define FROM(pc)		{ DW_AT_low_pc, DW_FORM_addr, pc }
#define TO(pc)			{ DW_AT_high_pc, DW_FORM_addr, pc }

#define ATTRS(...)		((const struct attr[]){ __VA_ARGS__, {} })
#define DIE(f, tag, ...)	debug_file__die(f, tag, false, ATTRS(__VA_ARGS__))
/* The DIEs from here to debug_file__end() are its children. */
#define PARENT(f, tag, ...)	debug_file__die(f, tag, true, ATTRS(__VA_ARGS__))
#define VARIABLE(f, name, type, ...) DIE(f, DW_TAG_variable, NAME(name), TYPE(type), __VA_ARGS__)

enum section {
	SECTION_DATA = 1, SECTION_PER_CPU, SECTION_INFO, SECTION_ABBREV, SECTION_LOCLISTS,
	SECTION_FRAME, SECTION_STRTAB, SECTION_SYMTAB, SECTION_RELOCATIONS, NR_SECTIONS
};

struct bytes {
	uint8_t *data;
	size_t len;
};

struct debug_file {
	struct machine m;
	struct scope scope;	/* a test may change its pc and target before reading */
	unsigned int e_machine, e_type;
	unsigned int function;	/* the DIE for scope.function */
	/* Integers, by their bytes. */
	unsigned int signed_type[9], unsigned_type[9];

	/* The last argument that was read */
	struct prologue_expr expr;
	enum fetch_style style;
	uint64_t value;

	struct bytes sections[NR_SECTIONS];
	GElf_Sym symbols[16];
	GElf_Rela relocations[4];
	int nr_symbols, nr_relocations, nr_abbrevs, depth, fd;
	unsigned int subprogram, unit_start, list_start;
	Dwarf_Die dies[3];
	Dwfl *dwfl;
};

/* @frame_base may be NULL. The probe is a uprobe. */
void debug_file__init(struct debug_file *f, unsigned int e_machine, uint64_t seed,
		      const struct op *frame_base);
void debug_file__exit(struct debug_file *f);

unsigned int debug_file__die(struct debug_file *f, unsigned int tag, bool has_children,
			     const struct attr *attrs);
void debug_file__end(struct debug_file *f);
void debug_file__next_unit(struct debug_file *f);
/* Add an entry to a location list; end the list, and get its offset. */
void debug_file__list_entry(struct debug_file *f, uint64_t start, uint64_t end,
			    const struct op *ops);
unsigned int debug_file__end_list(struct debug_file *f);
/* The function's call frame instructions. Both alignment factors are 1. */
void debug_file__frame(struct debug_file *f, const uint8_t *insns, size_t len);
/* Returns its index. */
int debug_file__symbol(struct debug_file *f, const char *name, int bind, int type, int section,
		       uint64_t value);
void debug_file__relocation(struct debug_file *f, uint64_t address, int symbol, int type);

/* Write the file if that has not been done, and fill in the scope for its pc. */
struct scope *debug_file__scope(struct debug_file *f);
/*
 * Evaluate an argument such as "p->a.b[2]:u8@user", and run its prologue, which
 * sets f->value. Returns "", or the reason that there is no value.
 */
const char *debug_file__read(struct debug_file *f, const char *argument);
/* The same for the expression in f->expr. */
const char *debug_file__run(struct debug_file *f);

/* What the task has in a register, by DWARF number, and in the probe's address space. */
uint64_t debug_file__reg(const struct debug_file *f, unsigned int nr);
uint64_t debug_file__memory(const struct debug_file *f, uint64_t address, int bytes);

#endif /* DEBUG_FILE_H */
