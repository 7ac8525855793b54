// SPDX-License-Identifier: GPL-2.0
/* Each step takes something off the name, and what is left is another spelling. */
#include <stdlib.h>
#include <string.h>

#include "bits.h"
#include "spellings.h"

struct speller {
	const char *text;
	size_t len;
	enum filter_spelling_kind kind;
	filter_spelling_fn fn;
	void *priv;
};

bool filter_spelling__suits_glob(enum filter_spelling_kind kind, const char *glob)
{
	if (kind == FILTER_SPELLING_MANGLED)
		return *glob == '_';
	return kind == FILTER_SPELLING_NAME || strpbrk(glob, "([ ");
}

bool filter_name__is_variant(const char *name, const char *ifunc)
{
	size_t len = strcspn(ifunc, "@");

	if (!strncmp(name, "__", 2) && !strncmp(name + 2, ifunc, len) && name[2 + len] == '_')
		return true;
	return !strncmp(name, ifunc, len) && name[len] == '.' && strcmp(name + len, ".resolver");
}

static bool is_word_char(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static bool ends_with(const char *text, size_t len, const char *end)
{
	return len > strlen(end) && !memcmp(text + len - strlen(end), end, strlen(end));
}

static bool has_at(const struct speller *s, size_t at, const char *text)
{
	return s->len - at >= strlen(text) && !memcmp(s->text + at, text, strlen(text));
}

static bool has_word_at(const struct speller *s, size_t at, const char *word)
{
	size_t end = at + strlen(word);

	return has_at(s, at, word) && (!at || !is_word_char(s->text[at - 1])) &&
	       (end == s->len || !is_word_char(s->text[end]));
}

/* Make the first @len bytes the next spelling. Returns false if that changes nothing. */
static bool cut_to(struct speller *s, size_t len)
{
	if (!len || len == s->len)
		return false;
	s->len = len;
	s->fn(s->priv, s->text, s->len, s->kind);
	return true;
}

/* The length without the last of the suffixes that a compiler adds to its copies. */
static size_t without_clone(const struct speller *s)
{
	static const char * const suffixes[] = {
		".cold", ".constprop", ".isra", ".llvm", ".localalias", ".lto_priv", ".part",
		".specialized", ".__uniq",
	};
	size_t len = s->len;

	if (s->text[len - 1] == ']') {
		const char *open = memrchr(s->text, '[', len);

		if (open && open > s->text && has_at(s, open - 1 - s->text, " [clone ."))
			return open - 1 - s->text;
	}

	while (len && s->text[len - 1] >= '0' && s->text[len - 1] <= '9')
		len--;
	if (len < s->len && !ends_with(s->text, len--, "."))
		return s->len;

	for (int i = 0; i < FILTER_ARRAY_SIZE(suffixes); i++) {
		if (ends_with(s->text, len, suffixes[i]))
			return len - strlen(suffixes[i]);
	}
	/* A variable that is static in a function has just the number. */
	return memchr(s->text, '.', len) ? s->len : len;
}

/* The length without the parameters and the qualifiers after them, or 0 if there are none. */
static size_t without_parameters(const struct speller *s)
{
	static const char * const qualifiers[] = { " &&", " &", " volatile", " const" };
	size_t len = s->len;
	int depth = 0;

	for (int i = 0; i < FILTER_ARRAY_SIZE(qualifiers); i++) {
		if (ends_with(s->text, len, qualifiers[i]))
			len -= strlen(qualifiers[i]);
	}
	if (s->text[len - 1] != ')')
		return 0;

	while (len--) {
		depth += (s->text[len] == ')') - (s->text[len] == '(');
		if (!depth)
			return len;
	}
	return 0;
}

/* How the depth of brackets changes at @at. */
static int nesting(const struct speller *s, size_t at, int depth)
{
	char c = s->text[at];

	if (c == '<' || c == '(' || c == '{' || c == '[')
		return 1;
	if (c == '>' || c == ')' || c == '}' || c == ']')
		return depth && s->text[at - 1] != '-' ? -1 : 0;
	return 0;
}

/* The name starts after the last space outside brackets. An operator's may have spaces. */
static size_t return_type_len(const struct speller *s)
{
	size_t start = 0;
	int depth = 0;

	for (size_t at = 0; at < s->len; at++) {
		if (!depth && has_word_at(s, at, "operator"))
			break;
		/* In f() const::{lambda()#1}::operator(), that space is a part of the name. */
		if (!depth && s->text[at] == ' ' && !has_at(s, at, " const::"))
			start = at + 1;
		depth += nesting(s, at, depth);
	}
	return start;
}

static void drop_abi_tags(struct speller *s, char *buffer)
{
	size_t len = 0;

	for (size_t at = 0; at < s->len; at++) {
		const char *end = NULL;

		if (s->text[at] == '[' && has_at(s, at, "[abi:"))
			end = memchr(s->text + at, ']', s->len - at);
		if (end)
			at = end - s->text;
		else
			buffer[len++] = s->text[at];
	}
	s->text = buffer;
	cut_to(s, len);
}

/* Rust's <Type>::f is called Type::f, unlike <Type as Trait>::f. @buffer is s->text. */
static void unwrap_type(struct speller *s, char *buffer)
{
	size_t at = 0;
	int depth = 0;

	if (*buffer != '<')
		return;
	do {
		if (depth == 1 && has_at(s, at, " as "))
			return;
		depth += nesting(s, at++, depth);
	} while (depth && at < s->len);

	if (!has_at(s, at, "::"))
		return;
	memmove(buffer, buffer + 1, at - 2);
	memmove(buffer + at - 2, buffer + at, s->len - at);
	cut_to(s, s->len - 2);
}

/* The length of @text without the colons that Rust puts before arguments, as in f::<T>. */
static size_t without_colons(const char *text, size_t len)
{
	return ends_with(text, len, "::") ? len - 2 : len;
}

/* The template arguments of the function itself. */
static void drop_last_arguments(struct speller *s)
{
	size_t opened = 0, at;
	int depth = 0;

	for (at = 0; at < s->len && (depth || !has_word_at(s, at, "operator")); at++) {
		if (!depth)
			opened = at;
		depth += nesting(s, at, depth);
	}
	if (at == s->len && s->text[opened] == '<')
		cut_to(s, without_colons(s->text, opened));
}

/* @buffer is s->text, which is overwritten. */
static void drop_all_arguments(struct speller *s, char *buffer)
{
	size_t len = 0, at;
	int depth;

	for (at = 0; at < s->len && !has_word_at(s, at, "operator");) {
		size_t start = at, name_len = without_colons(buffer, len);
		/* Rust's <T as Trait>::f and m::<impl T>::f have brackets without arguments. */
		bool arguments = buffer[at] == '<' && len && is_word_char(buffer[name_len - 1]) &&
				 !has_at(s, at, "<impl ");

		depth = 0;
		do
			depth += nesting(s, at++, depth);
		while (depth && at < s->len);

		if (arguments) {
			len = name_len;
		} else {
			memmove(buffer + len, buffer + start, at - start);
			len += at - start;
		}
	}
	memmove(buffer + len, buffer + at, s->len - at);
	cut_to(s, len + s->len - at);
}

bool filter_name__keeps_start(const char *name)
{
	return *name != '<' && *name != '[' && !strchr(name, '(');
}

#define PYTHON	"py::"

bool filter_name__is_python(const char *name, size_t len)
{
	return len > strlen(PYTHON) && !memcmp(name, PYTHON, strlen(PYTHON));
}

bool filter_name__spell(const char *name, size_t len, enum filter_name_form form,
			filter_spelling_fn fn, void *priv)
{
	struct speller s = { name, len, FILTER_SPELLING_NAME, fn, priv };
	const char *version = memchr(name, '@', len);
	size_t start;
	char *buffer;

	if (form == FILTER_NAME_MANGLED)
		s.kind = FILTER_SPELLING_MANGLED;
	if (form == FILTER_NAME_DEMANGLED && memchr(name, '(', len))
		s.kind = FILTER_SPELLING_SIGNATURE;
	fn(priv, name, len, s.kind);

	/* The stub that calls a function is not that function. */
	if (!len || ends_with(name, len, "@plt"))
		return true;
	if (form == FILTER_NAME_PLAIN && filter_name__is_python(name, len)) {
		const char *colon = memchr(name + strlen(PYTHON), ':', len - strlen(PYTHON));

		cut_to(&s, colon ? (size_t)(colon - name) : len);
		return true;
	}
	if (version)
		cut_to(&s, version - name);
	while (cut_to(&s, without_clone(&s)))
		;
	if (form == FILTER_NAME_MANGLED)
		return true;

	if (cut_to(&s, without_parameters(&s))) {
		start = return_type_len(&s);
		s.text += start;
		s.len -= start;
	} else if (form == FILTER_NAME_PLAIN) {
		return true;
	}
	s.kind = FILTER_SPELLING_NAME;
	fn(priv, s.text, s.len, s.kind);

	if (!memchr(s.text, '<', s.len) && !memchr(s.text, '[', s.len))
		return true;
	buffer = malloc(s.len);
	if (!buffer)
		return false;
	drop_abi_tags(&s, buffer);
	drop_last_arguments(&s);
	unwrap_type(&s, buffer);
	drop_all_arguments(&s, buffer);
	free(buffer);
	return true;
}
