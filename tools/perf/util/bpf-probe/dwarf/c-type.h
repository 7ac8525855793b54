/* SPDX-License-Identifier: GPL-2.0 */
/*
 * C types, whatever describes them. die-type.c reads them from DWARF; a caller
 * that has BTF instead brings operations of its own.
 */
#ifndef __PERF_BPF_PROBE_DWARF_C_TYPE_H
#define __PERF_BPF_PROBE_DWARF_C_TYPE_H

#include "scope.h"

#define C_MAX_NESTING		32
#define C_MAX_PARAMETERS	32

struct btf;

enum c_kind {
	C_VOID,		/* or not known */
	C_INTEGER,
	C_ENUM,
	C_FLOAT,
	C_POINTER,
	C_REFERENCE,
	C_ARRAY,
	C_STRUCT,	/* or a union, or a class */
	C_OTHER,
};

/* A type without its typedefs and qualifiers. An integer needs no @ops. */
struct c_type {
	const struct c_type_ops *ops;
	enum c_kind kind;
	uint64_t size;
	bool has_size;
	bool is_signed, is_char;
	bool is_declaration;	/* a structure whose members are not given */
	bool to_user;		/* a pointer that is tagged __user */
	union {
		struct {
			Dwarf_Die die;
			int dimension;	/* of an array: how many indices have been given */
		};
		struct {
			const struct btf *btf;
			uint32_t id;
		};
	};
};

struct c_member {
	const char *name;	/* NULL for an anonymous structure or union, or a base class */
	struct c_type type;
	uint64_t offset;	/* of its first byte */
	uint64_t bits;		/* of a bitfield, else 0 */
	unsigned int first_bit;	/* within that byte, in the target's bit order */
};

/* A visitor returns true to stop, and then so does the function that called it. */
typedef bool (*c_member_visitor)(const struct c_member *member, void *priv);
typedef bool (*c_constant_visitor)(const char *name, uint64_t value, void *priv);

struct c_type_ops {
	/* What a pointer points at, or an array consists of. @target may be @type. */
	void (*target)(const struct c_type *type, struct c_type *target);
	/* Replace a declaration by the definition, if there is just one. May be NULL. */
	void (*define)(const struct scope *scope, struct c_type *type);
	/* The direct members. */
	bool (*members)(const struct scope *scope, const struct c_type *type,
			c_member_visitor visit, void *priv);
	/* The constants of an enumeration. Only as many bits as it has are valid. */
	bool (*constants)(const struct c_type *type, c_constant_visitor visit, void *priv);
};

struct c_function {
	struct c_type result;
	bool is_c;	/* so how a structure is passed depends only on its members */
	int nr_parameters;
	struct c_parameter {
		const char *name;	/* or NULL */
		struct c_type type;
	} parameters[C_MAX_PARAMETERS];
};

static inline bool c_type__is_pointer(const struct c_type *type)
{
	return type->kind == C_POINTER || type->kind == C_REFERENCE;
}

/* c-type.c */
/* Returns false if @type is still only a declaration. */
bool c_type__define(const struct scope *scope, struct c_type *type);
/* A pointer to characters, or an array of them. */
bool c_type__holds_text(const struct c_type *type);
/* Each member that can be named, with its offset in @type. One comes before any that it hides. */
bool c_type__members(const struct scope *scope, const struct c_type *type, c_member_visitor visit,
		     void *priv);
bool c_type__find_member(const struct scope *scope, const struct c_type *type, const char *name,
			 struct c_member *member);
/* The value is widened as one of @type is. */
bool c_type__find_constant(const struct c_type *type, const char *name, int64_t *value);

/* die-type.c */
/* The type of a variable or a member, or of a function's result. */
void c_type__of_die(struct c_type *type, Dwarf_Die *die);
/* Returns false if @subprogram may not follow the calling convention of C. */
bool c_function__of_die(struct c_function *function, Dwarf_Die *subprogram);

#endif /* __PERF_BPF_PROBE_DWARF_C_TYPE_H */
