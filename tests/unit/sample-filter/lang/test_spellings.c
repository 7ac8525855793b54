// SPDX-License-Identifier: GPL-2.0
/* The names by which a symbol is found, and those by which it is not. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "sample-filter/lang/glob.h"
#include "sample-filter/lang/match.h"
#include "sample-filter/lang/spellings.h"

struct query {
	const char *typed;
	const struct filter_long_glob *glob;
	bool found;
};

static void compare(void *priv, const char *text, size_t len, enum filter_spelling_kind kind)
{
	struct query *q = priv;

	if (!q->glob || filter_spelling__suits_glob(kind, q->typed))
		q->found |= filter_text__match(q->typed, q->glob, text, len);
}

/* A @typed name that starts with ~ is a glob. */
static bool finds(const char *typed, const char *name, enum filter_name_form form)
{
	struct filter_arena arena = {};
	struct query q = { typed + (*typed == '~') };

	q.glob = *typed == '~' ? filter_long_glob__new(q.typed, &arena) : NULL;
	filter_name__spell(name, strlen(name), form, compare, &q);
	filter_arena__release(&arena);
	return q.found;
}

#define PLAIN		FILTER_NAME_PLAIN
#define MANGLED		FILTER_NAME_MANGLED
#define CXX		FILTER_NAME_DEMANGLED

static const struct {
	const char *name;
	enum filter_name_form form;
	const char *yes[6], *no[4];
} cases[] = {
	{ "cfree@GLIBC_2.2.5", PLAIN, { "cfree", "cfree@GLIBC_2.2.5", "~*free" }, { "free" } },
	{ "malloc@plt", PLAIN, { "malloc@plt", "~malloc*" }, { "malloc", "~*alloc" } },
	{ "parse.isra.0", PLAIN, { "parse", "parse.isra.0" }, { "parse.isra", "pars" } },
	{ "parse.constprop.3.part.0.cold", PLAIN, { "parse", "parse.constprop.3" }, { "cold" } },
	{ "parse.cold.12", PLAIN, { "parse" } },
	{ "parse.llvm.8817234", PLAIN, { "parse" } },
	{ "counter.0", PLAIN, { "counter" } },
	{ "sha256", PLAIN, { "sha256" }, { "sha", "sh" } },
	{ "main.work.func1", PLAIN, { "main.work.func1" }, { "main.work", "main" } },
	{ "main.(*T).run", PLAIN, { "main.(*T).run", "~*.run" }, { "main." } },
	{ "JS:*fib /app/n.js:1:13", PLAIN, { "JS:*fib /app/n.js:1:13", "~*fib*" }, { "fib" } },
	{ "py::A.run:/app/a.py", PLAIN, { "py::A.run", "py::A.run:/app/a.py", "~py::*.run" },
	  { "py", "A.run" } },
	{ "int java.lang.String.hashCode()", PLAIN, { "java.lang.String.hashCode", "~int*" } },
	{ "_ZN2ns1fEv.cold", MANGLED, { "_ZN2ns1fEv", "~_ZN2ns*" }, { "~*Ev", "ns::f" } },
	{ "ns::f()", CXX, { "ns::f", "ns::f()", "~ns::*", "~*::f" }, { "f", "ns" } },
	{ "void ns::f<int>(int) [clone .isra.0] [clone .cold]", CXX,
	  { "ns::f", "ns::f<int>", "void ns::f<int>", "void ns::f<int>(int)", "~*(int)" },
	  { "ns::f<char>", "~void*" } },
	{ "std::string ns::g<std::pair<int, int> >(std::list<int>)", CXX,
	  { "ns::g", "ns::g<std::pair<int, int> >", "~*(std::list*" }, { "~std::*", "~*list*" } },
	{ "ns::name[abi:cxx11]() const &", CXX, { "ns::name", "ns::name[abi:cxx11]" } },
	{ "void ns::list<int>::add[abi:cxx11]<char>(char) const", CXX,
	  { "ns::list<int>::add<char>", "ns::list<int>::add", "ns::list::add" }, { "ns::list" } },
	{ "(anonymous namespace)::f(void (*)(int))", CXX, { "(anonymous namespace)::f", "~*::f" } },
	{ "box<int>::operator<(box<int> const&) const", CXX,
	  { "box::operator<", "box<int>::operator<" }, { "box::operator" } },
	{ "operator new(unsigned long)", CXX, { "operator new" }, { "new" } },
	{ "ns::f(int) const::{lambda()#1}::operator()() const", CXX,
	  { "ns::f(int) const::{lambda()#1}::operator()", "~ns::f*" }, { "ns::f" } },
	{ "non-virtual thunk to a::b()", CXX, { "a::b" } },
	{ "vtable for ns::a", CXX, { "vtable for ns::a" }, { "ns::a" } },
	{ "<alloc::vec::Vec<T> as core::ops::Drop>::drop", CXX, { "~*::drop" }, { "::drop" } },
	{ "core::ptr::drop_in_place<std::fs::File>", CXX, { "core::ptr::drop_in_place" } },
	{ "core::ptr::drop_in_place::<std::fs::File>", CXX,
	  { "core::ptr::drop_in_place", "~*::drop_in_place" }, { "core::ptr::drop_in_place::" } },
	{ "app::run::<u8>::{closure#0}", CXX, { "app::run::{closure#0}" }, { "app::run" } },
	{ "<app::Map<u8>>::get::<str>", CXX,
	  { "<app::Map<u8>>::get", "app::Map<u8>::get", "app::Map::get", "~app::*" } },
	{ "core::fmt::<impl Debug for u8>::fmt", CXX, { "~*::fmt" }, { "core::fmt::fmt" } },
};

TEST(spellings)
{
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		const char * const *typed;

		for (typed = cases[i].yes; *typed; typed++) {
			EXPECT_TRUE(finds(*typed, cases[i].name, cases[i].form))
				TH_LOG("%s does not find %s", *typed, cases[i].name);
		}
		for (typed = cases[i].no; *typed; typed++) {
			EXPECT_FALSE(finds(*typed, cases[i].name, cases[i].form))
				TH_LOG("%s finds %s", *typed, cases[i].name);
		}
	}
}

TEST(variants_of_an_indirect_function)
{
	EXPECT_TRUE(filter_name__is_variant("__memcpy_avx_unaligned", "memcpy@@GLIBC_2.14"));
	EXPECT_TRUE(filter_name__is_variant("sum.avx2", "sum"));
	EXPECT_FALSE(filter_name__is_variant("sum.resolver", "sum"));
	EXPECT_FALSE(filter_name__is_variant("__strchrnul_sse2", "strchr"));
	EXPECT_FALSE(filter_name__is_variant("_", "memcpy"));
}

/* A file's symbols can be anything. The sanitizers see a step out of the name. */
TEST(any_name_is_found_by_itself)
{
	static const char * const pieces[] = {
		"a", "1", "<", ">", "(", ")", "[", "]", " ", ".", "@", "::", "operator", "[abi:",
		" const", " [clone .", ".cold", "->",
	};

	srandom(1);
	for (int i = 0; i < 100000; i++) {
		char text[128] = "", *name;

		for (int nr = random() % 9; nr; nr--)
			strcat(text, pieces[random() % ARRAY_SIZE(pieces)]);
		name = strdup(text);
		ASSERT_TRUE(finds(name, name, random() % 3))
			TH_LOG("%s", name);
		free(name);
	}
}

TEST_HARNESS_MAIN
