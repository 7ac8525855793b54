// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "bits.h"
#include "numbers.h"
#include "chars.h"

/* What a unit multiplies a count, a size and a time by; 0 where it does not apply. */
static const struct unit {
	const char *name;
	uint32_t count, bytes, time;
} units[] = {
	{ "k", 1000, 1 << 10, 0 }, { "M", 1000000, 1 << 20, 0 }, { "G", 1000000000, 1 << 30, 0 },
	{ "KB", 0, 1 << 10, 0 }, { "MB", 0, 1 << 20, 0 }, { "GB", 0, 1 << 30, 0 },
	{ "KiB", 0, 1 << 10, 0 }, { "MiB", 0, 1 << 20, 0 }, { "GiB", 0, 1 << 30, 0 },
	{ "ns", 0, 0, 1 }, { "us", 0, 0, 1000 }, { "ms", 0, 0, 1000000 }, { "s", 0, 0, 1000000000 },
};

/* whole + fraction / scale */
struct number {
	uint64_t whole, fraction, scale;
	bool overflow;
	bool too_fine;		/* more decimals than any unit can use */
};

#define MAX_SCALE	1000000000

static const struct unit *find_unit(const char *name, size_t len)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(units); i++) {
		if (filter_is_word(name, len, units[i].name))
			return &units[i];
	}
	return NULL;
}

bool filter_unit__exists(const char *name, size_t len)
{
	return find_unit(name, len);
}

bool filter_number__starts(const char *text)
{
	return filter_is_digit(text[*text == '-']);
}

static bool takes_time(enum filter_type type)
{
	return type == FILTER_TYPE_TIME || type == FILTER_TYPE_ELAPSED ||
	       type == FILTER_TYPE_PERIOD;
}

static uint64_t unit_factor(const struct unit *unit, enum filter_type type)
{
	if (type == FILTER_TYPE_BYTES)
		return unit->bytes;
	if (type == FILTER_TYPE_ARG)
		return unit->bytes ?: unit->time;
	if (type == FILTER_TYPE_ELAPSED)
		return unit->time;
	return takes_time(type) && unit->time ? unit->time : unit->count;
}

static int digit_value(char c, int base)
{
	c = filter_to_lower(c);
	if (filter_is_digit(c))
		return c - '0' < base ? c - '0' : -1;
	return base == 16 && c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* The next digit at *@at, which may have an underscore before it, or -1. */
static int next_digit(const char **at, int base)
{
	const char *digit = *at + (**at == '_');
	int value = digit_value(*digit, base);

	if (value >= 0)
		*at = digit + 1;
	return value;
}

static const char *scan(const char *at, bool has_octal, struct number *n)
{
	int base = 10, digit;

	if (at[0] == '0' && filter_to_lower(at[1]) == 'x' && digit_value(at[2], 16) >= 0) {
		base = 16;
		at += 2;
	} else if (has_octal && at[0] == '0' && filter_is_digit(at[1])) {
		base = 8;
	}
	while ((digit = next_digit(&at, base)) >= 0) {
		n->overflow |= __builtin_mul_overflow(n->whole, base, &n->whole);
		n->overflow |= __builtin_add_overflow(n->whole, digit, &n->whole);
	}
	if (base != 10 || at[0] != '.' || !filter_is_digit(at[1]))
		return at;

	for (at++; (digit = next_digit(&at, base)) >= 0;) {
		if (n->scale == MAX_SCALE) {
			n->too_fine |= digit != 0;
			continue;
		}
		n->fraction = n->fraction * 10 + digit;
		n->scale *= 10;
	}
	return at;
}

static int bad_unit(const struct filter_test *test, const struct filter_value *value,
		    const char *rest, struct filter_error *err)
{
	const char *separator = "";

	if (filter_unit__exists(rest, strlen(rest)))
		filter_error__set(err, &value->span, "'%s' is not a unit of '%s'", rest,
				  test->field->name);
	else
		filter_error__set(err, &value->span, "'%s' is not a number",
				  FILTER_QUOTE(&value->span));

	if (filter_is_digit(*rest))
		return filter_error__hint(err, "with a 0 in front it is octal");
	if (*rest == '-')
		return filter_error__hint(err, "a range is written 'in LOW..HIGH'");

	filter_error__hint(err, "hexadecimal starts with 0x; the units here are ");
	for (int i = 0; i < FILTER_ARRAY_SIZE(units); i++) {
		if (unit_factor(&units[i], test->field->type)) {
			filter_error__hint(err, "%s%s", separator, units[i].name);
			separator = ", ";
		}
	}
	return -EINVAL;
}

/* -1 stands for the field with all its bits set, as in 'pid == -1'. */
static int negate(const struct filter_test *test, struct filter_value *value,
		  struct filter_error *err)
{
	uint64_t max = filter_bits__max(test->field->mask);

	if (!test->path && test->op != FILTER_OP_EQ && test->op != FILTER_OP_NE &&
	    test->op != FILTER_OP_SET) {
		filter_error__set(err, &value->span, "'%s' is never negative", test->field->name);
		return filter_error__hint(err, "a negative number works with ==, != and in {...}");
	}
	if (value->number > max / 2 + 1)
		return filter_error__set(err, &value->span, "'%s' does not fit in '%s'",
					 FILTER_QUOTE(&value->span), test->field->name);
	value->negative = test->path && value->number;
	value->number = -value->number & max;
	return 0;
}

int filter_number__parse(struct filter_test *test, const char *text, struct filter_value *value,
			 struct filter_error *err)
{
	enum filter_type type = test->field->type;
	struct number n = { .scale = 1 };
	/* An argument is written as in C, and as in the kernel's own filters. */
	const char *rest = scan(text + (*text == '-'), /*has_octal=*/test->path, &n);
	uint64_t factor = 1;

	while (filter_is_space(*rest))
		rest++;
	if (*rest) {
		const struct unit *unit = find_unit(rest, strlen(rest));

		factor = unit ? unit_factor(unit, type) : 0;
		if (!factor)
			return bad_unit(test, value, rest, err);
		test->needs_clock |= unit->time && type == FILTER_TYPE_PERIOD;
	} else if (type == FILTER_TYPE_ELAPSED && (n.whole || n.fraction)) {
		filter_error__set(err, &value->span, "'%s' needs a unit",
				  FILTER_QUOTE(&value->span));
		return filter_error__hint(err, "ns, us, ms or s, as in 'elapsed in 2s..4s'");
	}

	n.fraction *= factor;
	if (n.too_fine || n.fraction % n.scale) {
		filter_error__set(err, &value->span, "'%s' is not a whole number",
				  FILTER_QUOTE(&value->span));
		return filter_error__hint(err, "%s", takes_time(type) && !*rest ?
					  "for seconds, put 's' after it" : "");
	}
	if (n.overflow || __builtin_mul_overflow(n.whole, factor, &value->number) ||
	    __builtin_add_overflow(value->number, n.fraction / n.scale, &value->number))
		return filter_error__set(err, &value->span, "'%s' does not fit in 64 bits",
					 FILTER_QUOTE(&value->span));

	return *text == '-' ? negate(test, value, err) : 0;
}
