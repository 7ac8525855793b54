// SPDX-License-Identifier: GPL-2.0
/*
 * Fetch arguments to expressions.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fetch-arg.h"

#define MAX_NESTING	16
#define MAX_NAME	512

struct parser {
	const char *pos;
	const struct fetch_site *site;
	const struct pt_regs_table *regs;
	bool user;
	struct prologue_expr *e;
};

static bool skip(const char **pos, const char *word)
{
	if (strncmp(*pos, word, strlen(word)))
		return false;
	*pos += strlen(word);
	return true;
}

static bool number(const char **pos, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**pos))
		return false;
	errno = 0;
	*value = strtoull(*pos, &end, 0);
	*pos = end;
	return !errno;
}

static bool signed_number(const char **pos, uint64_t *value)
{
	bool negative = skip(pos, "-");

	if (!negative)
		skip(pos, "+");
	if (!number(pos, value))
		return false;
	if (negative)
		*value = -*value;
	return true;
}

static bool is_type_size(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

const char *fetch_type__parse(struct fetch_type *type, const char *text)
{
	static const struct {
		const char *name;
		struct fetch_type type;
	} named[] = {
		{ "string", { .style = FETCH_STRING } },
		{ "ustring", { .style = FETCH_USTRING } },
		{ "char", { .style = FETCH_CHAR, .bits = 8 } },
		{ "symbol", { .style = FETCH_SYMBOL } },
	};
	uint64_t bits = 0, shift, container;

	for (size_t i = 0; i < sizeof(named) / sizeof(*named); i++) {
		if (!strcmp(text, named[i].name)) {
			*type = named[i].type;
			return NULL;
		}
	}

	if (*text && strchr("usx", *text)) {
		char letter = *text++;

		if (!*text || (number(&text, &bits) && !*text && is_type_size(bits))) {
			*type = (struct fetch_type){
				.style = letter == 'u' ? FETCH_UNSIGNED :
					 letter == 's' ? FETCH_SIGNED : FETCH_HEX,
				.bits = bits,
			};
			return NULL;
		}
	} else if (skip(&text, "b") && number(&text, &bits) && skip(&text, "@") &&
		   number(&text, &shift) && skip(&text, "/") && number(&text, &container) &&
		   !*text) {
		if (!is_type_size(container) || !bits || bits > container ||
		    shift > container - bits)
			return "the bitfield must lie within a container of 8, 16, 32 or 64 bits";
		*type = (struct fetch_type){ FETCH_UNSIGNED, bits, shift, container };
		return NULL;
	}
	return "the type must be like u8, s32, x64 or b4@2/32, or char, symbol, string or ustring";
}

static bool name(struct parser *p, char buf[MAX_NAME])
{
	size_t len = 0;

	while (isalnum((unsigned char)p->pos[len]) || p->pos[len] == '_' || p->pos[len] == '.')
		len++;
	if (!len || len >= MAX_NAME)
		return false;
	memcpy(buf, p->pos, len);
	buf[len] = '\0';
	p->pos += len;
	return true;
}

static const char *named_reg(struct parser *p, const char *reg_name)
{
	const struct pt_reg *reg = pt_regs_table__by_name(p->regs, reg_name);

	if (!reg)
		return "there is no such register";
	prologue_expr__reg(p->e, reg);
	return NULL;
}

/* Every read is of a word, until the type says otherwise for the last. */
static void load(struct parser *p, uint64_t offset, bool user)
{
	prologue_expr__alu_imm(p->e, BPF_ADD, offset);
	prologue_expr__load(p->e, p->regs->word_size, user);
}

static const char *parse_special(struct parser *p)
{
	uint64_t n;

	if (skip(&p->pos, "retval")) {
		if (!p->site->target.retprobe)
			return "$retval needs a return probe: write FUNC%return";
		return named_reg(p, p->regs->retval);
	}
	if (skip(&p->pos, "stack")) {
		named_reg(p, p->regs->sp);
		if (number(&p->pos, &n))
			load(p, n * p->regs->word_size, false);
		return NULL;
	}
	if (skip(&p->pos, "arg") && number(&p->pos, &n)) {
		if (p->site->target.retprobe)
			return "a function's arguments are gone when it returns";
		if (!n || n > PT_REGS_MAX_ARGS || !p->regs->args[n - 1])
			return "that argument is not passed in a register: use its name";
		return named_reg(p, p->regs->args[n - 1]);
	}
	return "a program can be passed $retval, $stack, $stackN, $argN, $params and $vars";
}

static const char *parse_memory(struct parser *p)
{
	const struct fetch_site *site = p->site;
	char symbol[MAX_NAME];
	uint64_t n = 0;

	if (skip(&p->pos, "+")) {
		if (!site->target.uprobe)
			return "@+OFFSET needs a uprobe";
		if (!signed_number(&p->pos, &n))
			return "@+ must be followed by an offset in the file";
		prologue_expr__probe_addr(p->e);
		n -= site->file_offset;
	} else if (number(&p->pos, &n)) {
		prologue_expr__const(p->e, 0);
	} else {
		if (!name(p, symbol) || !site->symbol || !site->symbol(site->priv, symbol, p->e))
			return "there is no such symbol";
		if ((*p->pos == '+' || *p->pos == '-') && !signed_number(&p->pos, &n))
			return "the offset from the symbol must be a number";
	}
	load(p, n, p->user);
	return NULL;
}

static const char *parse(struct parser *p, int nesting)
{
	char reg_name[MAX_NAME];
	bool negative, user;
	const char *error;
	uint64_t n;

	if (skip(&p->pos, "%"))
		return named_reg(p, name(p, reg_name) ? reg_name : "");
	if (skip(&p->pos, "$"))
		return parse_special(p);
	if (skip(&p->pos, "@"))
		return parse_memory(p);
	if (skip(&p->pos, "\\")) {
		if (!signed_number(&p->pos, &n))
			return "a constant must be a number of at most 64 bits";
		prologue_expr__const(p->e, n);
		return NULL;
	}

	negative = skip(&p->pos, "-");
	if (!negative && !skip(&p->pos, "+"))
		return "expected a variable, %REG, @SYMBOL, $NAME, \\NUMBER or +OFFSET(...)";
	user = skip(&p->pos, "u");
	if (!number(&p->pos, &n) || !skip(&p->pos, "("))
		return "memory is read with +OFFSET(...)";
	if (nesting == MAX_NESTING)
		return "it is nested too deeply";
	error = parse(p, nesting + 1);
	if (error)
		return error;
	if (!skip(&p->pos, ")"))
		return "a closing parenthesis is missing";
	load(p, negative ? -n : n, user || p->user);
	return NULL;
}

const char *fetch_arg__parse(struct prologue_expr *e, const char *text,
			     const struct fetch_type *type, bool user,
			     const struct fetch_site *site)
{
	struct parser p = { text, site, site->target.regs, user, e };
	const char *error = parse(&p, 0);
	unsigned int bits = type->bits;
	struct prologue_op *last;
	bool in_memory;

	if (error)
		return error;
	if (*p.pos)
		return "there is text after its end";

	last = &e->ops[e->len - 1];
	in_memory = last->code == PROLOGUE_LOAD || last->code == PROLOGUE_LOAD_USER;
	if (fetch_style__is_string(type->style)) {
		/* "+0(%si):string" is the text that starts where the read would. */
		e->len -= in_memory;
		return NULL;
	}

	if (!bits && last->code != PROLOGUE_CONST)
		bits = 8 * p.regs->word_size;
	if (in_memory)
		last->imm = (type->container ?: bits) / 8;
	prologue_expr__alu_imm(e, BPF_RSH, type->shift);
	if (bits)
		prologue_expr__cut(e, bits, type->style == FETCH_SIGNED);
	return NULL;
}
