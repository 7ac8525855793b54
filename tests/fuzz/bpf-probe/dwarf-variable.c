// SPDX-License-Identifier: GPL-2.0
/*
 * Any types, variables, locations and call frame information, and any path
 * through them. An argument must be refused with a reason, or give a prologue
 * that runs without a fault; debug_file__read() asserts that.
 *
 * The input is a series of choices, and not a file, so that the time goes into
 * perf's code and not into libdw's checks. References may point anywhere, so
 * types can contain themselves.
 */
#include <stdio.h>
#include <string.h>

#include "bpf-probe/dwarf/variable.h"
#include "simulators/debug-file.h"

#define MAX_DIES	40
#define MAX_ATTRS	6
#define MAX_OPS		16
#define MAX_PATH	6

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))
#define PICK(in, array)	((array)[byte(in) % COUNT(array)])

static const char * const names[] = { "a", "b", "c" };

struct input {
	const uint8_t *pos, *end;
	struct debug_file *f;
	unsigned int dies[MAX_DIES + 2];
	int nr_dies;
};

static unsigned int byte(struct input *in)
{
	return in->pos < in->end ? *in->pos++ : 0;
}

/* Mostly small, and sometimes next to a power of two or to its negative. */
static uint64_t number(struct input *in)
{
	unsigned int first = byte(in);
	uint64_t value;

	if (first < 128)
		return first;
	value = (1ULL << first % 64) + (int8_t)byte(in);
	return first & 64 ? -value : value;
}

/* One of the DIEs so far, or the next. */
static unsigned int some_die(struct input *in)
{
	in->dies[in->nr_dies] = in->f->sections[SECTION_INFO].len;
	return in->dies[byte(in) % (in->nr_dies + 1)];
}

static const struct op *some_ops(struct input *in, struct op ops[MAX_OPS])
{
	int count = byte(in) % MAX_OPS;

	for (int i = 0; i < count; i++) {
		struct op *op = &ops[i];

		op->atom = byte(in);
		op->a = op->atom == DW_OP_convert || op->atom == DW_OP_implicit_pointer ?
			some_die(in) : number(in);
		op->b = op->atom >= DW_OP_bregx ? number(in) : 0;
	}
	ops[count].atom = 0;
	return ops;
}

static unsigned int some_list(struct input *in)
{
	struct op ops[MAX_OPS];

	for (int count = byte(in) % 4; count; count--) {
		uint64_t start = ENTRY_PC + byte(in), end = start + byte(in);

		debug_file__list_entry(in->f, start, end, some_ops(in, ops));
	}
	return debug_file__end_list(in->f);
}

static struct attr some_attr(struct input *in, struct op ops[MAX_OPS])
{
	static const struct attr kinds[] = {
		NAME(""), TYPE(0), EXPRESSION(DW_AT_location, NULL), LOCATION_LIST(0), SIZE(0),
		OFFSET(0), EXPRESSION(DW_AT_data_member_location, NULL), CONSTANT(0),
		{ DW_AT_const_value, DW_FORM_block }, { DW_AT_location, DW_FORM_block },
		NUMBER(DW_AT_encoding, 0), NUMBER(DW_AT_bit_size, 0), NUMBER(DW_AT_bit_offset, 0),
		NUMBER(DW_AT_data_bit_offset, 0), NUMBER(DW_AT_count, 0),
		NUMBER(DW_AT_upper_bound, 0), FLAG(DW_AT_declaration), FLAG(DW_AT_external),
		REFERENCE(DW_AT_abstract_origin, 0), { DW_AT_linkage_name, DW_FORM_string },
		NUMBER(DW_AT_linkage_name, 0), { DW_AT_low_pc, DW_FORM_addr, ENTRY_PC },
		NUMBER(DW_AT_high_pc, 0),
	};
	struct attr attr = PICK(in, kinds);

	if (attr.form == DW_FORM_string) {
		attr.data = PICK(in, names);
	} else if (attr.form == DW_FORM_ref4) {
		attr.value = some_die(in);
	} else if (attr.form == DW_FORM_exprloc) {
		attr.data = some_ops(in, ops);
	} else if (attr.form == DW_FORM_sec_offset) {
		attr.value = some_list(in);
	} else if (attr.form == DW_FORM_block) {
		attr.value = byte(in);
		attr.value %= in->end - in->pos + 1;
		attr.data = in->pos;
		in->pos += attr.value;
	} else if (attr.form == DW_FORM_udata || attr.form == DW_FORM_sdata) {
		attr.value = number(in);
	}
	return attr;
}

static void add_die(struct input *in)
{
	static const unsigned int tags[] = {
		DW_TAG_variable, DW_TAG_formal_parameter, DW_TAG_member, DW_TAG_inheritance,
		DW_TAG_base_type, DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_typedef,
		DW_TAG_enumeration_type, DW_TAG_subrange_type, DW_TAG_structure_type,
		DW_TAG_array_type, DW_TAG_lexical_block,
	};
	unsigned int tag = PICK(in, tags), shape = byte(in), offset;
	bool has_children = tag == DW_TAG_structure_type || tag == DW_TAG_array_type ||
			    tag == DW_TAG_lexical_block;
	struct attr attrs[MAX_ATTRS + 2] = {};
	struct op ops[MAX_ATTRS][MAX_OPS];
	int count = shape % MAX_ATTRS;

	if (shape & 128 && in->f->depth > 1)
		debug_file__end(in->f);
	for (int i = 0; i < count; i++)
		attrs[i] = some_attr(in, ops[i]);
	/* Most DIEs are of no use without a type, and a variable without a name. */
	if (!(shape & 64))
		attrs[count++] = (struct attr)TYPE(some_die(in));
	if (tag == DW_TAG_variable)
		attrs[count] = (struct attr)NAME(PICK(in, names));
	offset = debug_file__die(in->f, tag, has_children, attrs);
	in->dies[in->nr_dies++] = offset;
}

static void some_argument(struct input *in, char *text)
{
	static const char * const ends[] = {
		"", "@user", ":u8", ":s16", ":x32", ":s64", ":s", ":string", ":b5@9/32",
	};

	text = stpcpy(text, PICK(in, names));
	for (int steps = byte(in) % MAX_PATH; steps; steps--) {
		int kind = byte(in) % 3;

		if (kind)
			text += sprintf(text, "%s%s", kind == 1 ? "." : "->", PICK(in, names));
		else
			text += sprintf(text, "[%lld]", (long long)number(in));
	}
	strcpy(text, PICK(in, ends));
}

static bool kernel_address(struct scope *scope, const char *name, uint64_t *address)
{
	*address = 0xffffffff81000000;
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct kernel_addresses kernel = { kernel_address, kernel_address };
	struct debug_file f;
	struct input in = { data, data + size, &f };
	unsigned int e_machine = PICK(&in, elf_machines), probe = byte(&in);
	char argument[32 * MAX_PATH], recorded[FETCH_ARG_SIZE];
	struct op frame_base[MAX_OPS];
	const char *listed[4];
	uint8_t frame[7];

	some_argument(&in, argument);
	debug_file__init(&f, e_machine, 0, some_ops(&in, frame_base));
	f.scope.target.uprobe = probe & 1;
	f.scope.pc = probe & 2 ? ENTRY_PC : SITE_PC;
	f.scope.kernel = &kernel;
	debug_file__symbol(&f, "_stext", STB_GLOBAL, STT_FUNC, SECTION_DATA, ENTRY_PC);
	debug_file__symbol(&f, names[0], STB_GLOBAL, STT_OBJECT, SECTION_DATA, 0x8000);
	if (probe & 4) {
		for (size_t i = 0; i < sizeof(frame); i++)
			frame[i] = byte(&in);
		debug_file__frame(&f, frame, sizeof(frame));
	}

	in.dies[in.nr_dies++] = f.signed_type[4];
	while (in.pos < in.end && in.nr_dies <= MAX_DIES)
		add_die(&in);

	if (!*debug_file__read(&f, argument))
		fetch_arg__format(recorded, &f.expr, f.style,
				  &(struct fetch_site){ f.scope.target });
	scope__list_variables(debug_file__scope(&f), true, listed, COUNT(listed));
	debug_file__exit(&f);
	return 0;
}
