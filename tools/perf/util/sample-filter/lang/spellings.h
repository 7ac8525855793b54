/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways in which people write the name of a symbol. For the symbol
 *
 *	void ns::list<int>::add[abi:cxx11]<char>(char) const [clone .cold]
 *
 * they include ns::list<int>::add<char>, ns::list<int>::add and ns::list::add. For
 * parse.isra.0 and parse@@V2 they include parse, and for py::main:/a/b.py, py::main.
 */
#ifndef __PERF_FILTER_SPELLINGS_H
#define __PERF_FILTER_SPELLINGS_H

#include <stdbool.h>
#include <stddef.h>

enum filter_name_form {
	FILTER_NAME_PLAIN,
	FILTER_NAME_MANGLED,	/* the symbol also has a demangled name */
	FILTER_NAME_DEMANGLED,
};

/*
 * Which globs are tried on a spelling. An exact name is tried on all. Otherwise 'std::*'
 * would match every function that returns a std::string, and '*E' every mangled name.
 */
enum filter_spelling_kind {
	FILTER_SPELLING_NAME,		/* all globs */
	FILTER_SPELLING_MANGLED,	/* those that start with an underscore */
	FILTER_SPELLING_SIGNATURE,	/* those with a bracket or a space */
};

bool filter_spelling__suits_glob(enum filter_spelling_kind kind, const char *glob);

/* @text has no NUL at @len, and lasts only for the call. */
typedef void (*filter_spelling_fn)(void *priv, const char *text, size_t len,
				   enum filter_spelling_kind kind);

/* Give @fn each spelling of the @len bytes at @name. Returns false without memory. */
bool filter_name__spell(const char *name, size_t len, enum filter_name_form form,
			filter_spelling_fn fn, void *priv);

/* Do all the spellings of @name start as it does? False if in doubt. */
bool filter_name__keeps_start(const char *name);

/* Is it how Python's perf trampoline names a function? */
bool filter_name__is_python(const char *name, size_t len);

/*
 * Is @name one of the functions among which the indirect function @ifunc chooses? Only
 * their names tell: glibc's are __NAME_variant, and a compiler's NAME.variant.
 */
bool filter_name__is_variant(const char *name, const char *ifunc);

#endif /* __PERF_FILTER_SPELLINGS_H */
