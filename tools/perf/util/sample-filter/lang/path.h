/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the path of an argument, such as args.req->len, from the text of a filter. */
#ifndef __PERF_FILTER_PATH_H
#define __PERF_FILTER_PATH_H

#include "lexer.h"

/* Does a path start at @token that no field of the tables can be taken for? */
bool filter_path__starts(const struct filter_token *token);
/* Could the word @token be a path without "args."? */
bool filter_path__may_be_bare(const struct filter_token *token);

/* Make @test one on the path that starts at @token, and extend that over all of it. */
int filter_test__set_path(struct filter_test *test, struct filter_token *token,
			  struct filter_arena *arena, struct filter_error *err);

/* Make a test on a path without a cast one on the number that it is, or its address. */
int filter_test__take_address(struct filter_test *test, struct filter_arena *arena,
			      struct filter_error *err);

#endif /* __PERF_FILTER_PATH_H */
