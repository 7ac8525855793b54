/* SPDX-License-Identifier: GPL-2.0 */
/* Giving the words of a test their meaning. The parser calls these as it reads one. */
#ifndef __PERF_FILTER_TYPECHECK_H
#define __PERF_FILTER_TYPECHECK_H

#include "lexer.h"

/* The name of the field that the unknown word in @span was probably meant to be, or NULL. */
const char *filter_field__guess(const struct filter_field * const *fields,
				const struct filter_span *span);
/* Find the field that test->span names. */
int filter_test__set_field(struct filter_test *test, const struct filter_field * const *fields,
			   struct filter_arena *arena, struct filter_error *err);
/* The N of raw.u8[N]. */
int filter_test__set_offset(struct filter_test *test, const struct filter_token *token,
			    struct filter_arena *arena, struct filter_error *err);
int filter_test__set_op(struct filter_test *test, enum filter_op op,
			const struct filter_span *span, struct filter_error *err);
int filter_test__add_value(struct filter_test *test, const struct filter_token *token,
			   struct filter_arena *arena, struct filter_error *err);
/* After the last value. */
int filter_test__finish(struct filter_test *test, struct filter_error *err);

/* Add to the hint of @err what values @field takes. Returns -EINVAL. */
int filter_field__hint_values(const struct filter_field *field, struct filter_error *err);

#endif /* __PERF_FILTER_TYPECHECK_H */
