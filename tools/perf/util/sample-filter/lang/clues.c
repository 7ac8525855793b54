// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "bits.h"
#include "clues.h"

#define LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* What the C++ demanglers of GCC and LLVM write for codes. A word too many only costs time. */
static const char * const demangler_words[] = {
	"void wchar_t bool boolean byte unsigned short __int long __float double decimal half",
	"bfloat auto decltype nullptr_t _Float _Complex _Imaginary _Sat _Accum _Fract _BitInt",
	"__vector pixel complex imaginary struct union enum class typename volatile restrict",
	"transaction_safe noexcept throw requires enable_if friend operator new delete sizeof",
	"alignof typeid co_await static_cast dynamic_cast const_cast reinterpret_cast this",
	"std allocator basic_string basic_istream basic_ostream basic_iostream char_traits",
	"anonymous namespace lambda unnamed default arg parm abi true false ull literal",
	"vtable VTT construction typeinfo fn non virtual thunk covariant return guard variable",
	"TLS thread local initializer initialization routine wrapper function reference",
	"temporary hidden alias clone template parameter object module global constructors",
	"destructors keyed invocation block java Class JArray resource for TT",
};

static bool is_from_demangler(const char *clue)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(demangler_words); i++) {
		if (strstr(demangler_words[i], clue))
			return true;
	}
	return false;
}

void filter_clues__add(struct filter_clues *clues, const char *text)
{
	char best[FILTER_CLUE_SIZE] = "";
	size_t best_score = 0;

	while (*text) {
		size_t len = strspn(text, LETTERS), score;
		char run[FILTER_CLUE_SIZE] = "";

		memcpy(run, text, len < sizeof(run) ? len : sizeof(run) - 1);
		/* The longest is likely to be the rarest, but any that mangling keeps is better. */
		score = strlen(run) + (is_from_demangler(run) ? 0 : sizeof(run));
		if (score > best_score) {
			best_score = score;
			strcpy(best, run);
		}
		text += len ?: 1;
	}

	if (!*best || clues->nr == FILTER_MAX_CLUES) {
		clues->incomplete = true;
		return;
	}
	clues->from_demangler |= is_from_demangler(best);
	strcpy(clues->at[clues->nr++], best);
}

static bool has_clue(const struct filter_clues *clues, const char *name)
{
	for (int i = 0; i < clues->nr; i++) {
		if (strstr(name, clues->at[i]))
			return true;
	}
	return false;
}

/* A spelling may leave out what is in brackets, and so join two runs. A tab ends the name. */
static bool has_brackets(const char *name)
{
	const char *first = strpbrk(name, "<[\t");

	return first && *first != '\t';
}

bool filter_clues__allow(const struct filter_clues *clues, const char *name)
{
	return clues->incomplete || has_clue(clues, name) || (clues->nr && has_brackets(name));
}

/* Rust's v0 scheme may use Punycode, its older one and OCaml '$', and Java has its own codes. */
static bool is_escaped(const char *name)
{
	const char *first = name + strspn(name, "_");

	return (first[0] == 'R' && first[1] >= 'A' && first[1] <= 'Z') || strpbrk(name, "$)");
}

bool filter_clues__allow_mangled(const struct filter_clues *clues, const char *name)
{
	return clues->from_demangler || filter_clues__allow(clues, name) ||
	       (clues->nr && is_escaped(name));
}
