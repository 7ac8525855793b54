// SPDX-License-Identifier: GPL-2.0
/*
 * A parameter at the first instruction of its function.
 *
 * Without optimisation, DWARF gives a parameter the place on the stack to which
 * the function's prologue copies it. A probe after the prologue sees it there, but
 * that address may be the head of a loop. So the calling convention is used where
 * it is certain, and the probe moves only for the other parameters.
 */
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "../../../../arch/x86/include/asm/insn.h"
#include "util/bpf-probe/dwarf/abi.h"
#include "util/bpf-probe/dwarf/elf-file.h"
#include "util/bpf-probe/dwarf/variable.h"
#include "util/debug.h"
#include "util/dwarf-aux.h"
#include "values.h"

static bool is_made_by(Dwarf_Die *unit, const char *compiler)
{
	Dwarf_Attribute attr;

	return strstr(dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attr)) ?: "", compiler);
}

static bool is_by_clang(struct scope *scope)
{
	return is_made_by(scope->unit, "clang version");
}

/*
 * perf probe goes by location lists, but clang has some of those in C++ at any level.
 * In DWARF 5 it describes the calls of a function if it has optimised it.
 */
static bool is_optimised(struct scope *scope)
{
	Dwarf_Half version;

	if (is_by_clang(scope) &&
	    !dwarf_cu_info(scope->unit->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) &&
	    version >= 5)
		return dwarf_hasattr(scope->subprogram, DW_AT_call_all_calls);
	return die_is_optimized_target(scope->unit);
}

static bool is_external(struct scope *scope)
{
	return dwarf_hasattr_integrate(scope->subprogram, DW_AT_external);
}

/* Link-time optimisation makes a function local, but leaves it external in DWARF. */
static bool is_exported(struct scope *scope)
{
	GElf_Off offset;
	GElf_Sym sym;

	return dwfl_module_addrinfo(scope->debug_file, scope->pc + scope->bias, &offset, &sym, NULL,
				    NULL, NULL) && GELF_ST_BIND(sym.st_info) != STB_LOCAL;
}

bool call_values__may_be_rewritten(struct call_values *v)
{
	struct scope *scope = &v->site.scope;

	return scope->dwarf && is_by_clang(scope) && !is_external(scope) && is_optimised(scope);
}

static bool is_elsewhere(struct call_values *v, int index)
{
	const char *name = v->function.parameters[index].name;
	struct scope *scope = &v->site.scope;
	const struct pt_regs_table *regs = scope->target.regs;
	int position = abi__position(scope, &v->function, index);
	struct storage passed, described;
	Dwarf_Die variable;
	int atom;

	if (position < 0 || !name || !scope__find_variable(scope, name, &variable))
		return false;
	if (!storage__of_variable(scope, &variable, &described))
		return !scope->unbuilt_frame && call_values__may_be_rewritten(v);
	abi__argument(scope, position, regs->word_size, &passed);

	/* With ms_abi, gcc gives a slot in the caller's frame that the prologue will fill. */
	if (described.in_memory)
		return !passed.in_memory && !is_by_clang(scope) &&
		       described.address.ops->code == PROLOGUE_REG &&
		       described.address.ops->imm == pt_regs_table__by_name(regs, regs->sp)->offset;
	if (!described.nr_ops)
		return call_values__may_be_rewritten(v);

	atom = described.ops->atom;
	if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31 && described.nr_ops == 1)
		return pt_regs_table__by_dwarf(regs, atom - DW_OP_reg0) != passed.regs[0];
	if (!is_by_clang(scope))
		return false;
	/* What clang computes from anything else may not be passed at all. */
	return atom < DW_OP_reg0 || atom > DW_OP_breg31 ||
	       pt_regs_table__by_dwarf(regs, (atom - DW_OP_reg0) % 32) != passed.regs[0];
}

bool call_values__contradict_abi(struct call_values *v)
{
	struct scope *scope = &v->site.scope;

	/* Unlike gcc, clang names any other convention that the source asks for. */
	if (!scope->at_entry || scope->function->addr != scope->subprogram->addr ||
	    !scope->target.regs || (is_by_clang(scope) && is_exported(scope)))
		return false;
	for (int i = 0; i < v->function.nr_parameters; i++) {
		if (is_elsewhere(v, i))
			return true;
	}
	return false;
}

int call_values__parameter(const struct call_values *v, const char *name)
{
	for (int i = 0; i < v->function.nr_parameters; i++) {
		if (v->function.parameters[i].name && !strcmp(v->function.parameters[i].name, name))
			return i;
	}
	return -1;
}

bool call_values__place_by_abi(const struct call_values *v, struct cursor *c)
{
	int index = v->follows_abi ? call_values__parameter(v, c->name) : -1;
	int position = index < 0 ? -1 : abi__position(c->scope, &v->function, index);

	if (position < 0)
		return false;
	c->type = v->function.parameters[index].type;
	abi__argument(c->scope, position, c->type.size, &c->storage);
	return true;
}

/* These return the length of an instruction, or 0; and for a jump, set how far it goes. */
static int decode_x86(const u8 *code, size_t room, bool is_64, s64 *distance)
{
	struct insn insn;
	u8 *opcode = insn.opcode.bytes;

	if (insn_decode(&insn, code, min_t(size_t, room, MAX_INSN_SIZE),
			is_64 ? INSN_MODE_64 : INSN_MODE_32))
		return 0;
	if (opcode[0] == 0xe9 || opcode[0] == 0xeb || opcode[0] >> 4 == 7 ||
	    (opcode[0] == 0x0f && opcode[1] >> 4 == 8))
		*distance = insn.length + insn.immediate.value;
	return insn.length;
}

static int decode_arm64(const u8 *code, size_t room, s64 *distance)
{
	u32 insn;

	if (room < sizeof(insn))
		return 0;
	insn = get_unaligned_le32(code);
	if (insn >> 26 == 0x05)						/* b */
		*distance = 4 * sign_extend64(insn, 25);
	else if (insn >> 24 == 0x54 || (insn >> 25 & 0x3f) == 0x1a)	/* b.cond, cbz, cbnz */
		*distance = 4 * sign_extend64(insn >> 5, 18);
	else if ((insn >> 25 & 0x3f) == 0x1b)				/* tbz, tbnz */
		*distance = 4 * sign_extend64(insn >> 5, 13);
	return sizeof(insn);
}

/* Also true if perf cannot read the instructions. */
static bool may_jump_to_body(struct scope *scope)
{
	u64 at = elf__file_offset(scope->elf, scope->body_pc), body = at, end;
	const u8 *image;
	GElf_Ehdr header;
	Dwarf_Addr high;
	size_t size;

	image = (void *)elf_rawfile(scope->elf, &size);
	if (!image || !gelf_getehdr(scope->elf, &header) || dwarf_highpc(scope->subprogram, &high))
		return true;
	for (end = min_t(u64, body + high - scope->body_pc, size); at < end;) {
		s64 distance = 1;
		int len = 0;

		if (header.e_machine == EM_X86_64 || header.e_machine == EM_386)
			len = decode_x86(image + at, end - at, header.e_machine == EM_X86_64,
					 &distance);
		else if (header.e_machine == EM_AARCH64)
			len = decode_arm64(image + at, end - at, &distance);
		if (!len || at + distance == body)
			return true;
		at += len;
	}
	return false;
}

static void skip_prologue(struct call_probe *probe, const char *name)
{
	struct scope *scope = &probe->values->site.scope;

	if (may_jump_to_body(scope))
		pr_warning("Warning: to read '%s', the probe moves past the prologue of %s, where a loop may start. Each round of that is then a hit.\n",
			   name, probe->site.label);
	probe->skip = scope->body_pc - scope->pc;
	scope->pc = scope->body_pc;
	scope->at_entry = false;
	scope->at_function_start = false;
}

bool call_probe__find_at_entry(struct call_probe *probe, Dwarf_Die *variable, struct cursor *c)
{
	struct call_values *v = probe->values;
	struct scope *scope = c->scope;
	bool ok = cursor__at_variable(c, scope, c->name, variable);
	bool in_register = ok && !c->storage.in_memory;

	/* clang may describe the value after the first statements, if they need no code. */
	if (in_register && is_by_clang(scope) && c->storage.nr_ops && is_optimised(scope) &&
	    call_values__place_by_abi(v, c))
		return true;
	/* An optimiser may change how a function is called if it sees all the calls. */
	if (!scope->target.uprobe || is_optimised(scope))
		return ok || (scope->unbuilt_frame && is_external(scope) &&
			      call_values__place_by_abi(v, c));
	/*
	 * A small optimised unit may lack location lists too, and clang changes a function's
	 * parameters without renaming it. Only gcc has them in registers without optimising.
	 */
	if (!dwarf_hasattr(variable, DW_AT_location) ||
	    (in_register && !is_made_by(scope->unit, "GNU ")))
		return ok;
	if (call_values__place_by_abi(v, c))
		return true;
	/* What the caller has put on the stack is there already. */
	if (in_register || scope->body_pc == scope->pc ||
	    (ok && v->follows_abi && v->function.is_c && abi__is_on_stack(scope, &c->type)))
		return ok;
	skip_prologue(probe, c->name);
	return cursor__at_variable(c, scope, c->name, variable);
}

bool call_values__in_prologue(struct call_values *v)
{
	struct scope *scope = &v->site.scope;
	Dwarf_Addr entry, body;

	if (die_entrypc(scope->subprogram, &entry))
		return false;
	body = entry;
	die_skip_prologue(scope->subprogram, scope->unit, &body);
	return entry < scope->pc && scope->pc < body;
}
