/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the classic BPF back end. Each returns a label, and goes on at those it is given. */
#ifndef __PERF_FILTER_CLASSIC_PRIVATE_H
#define __PERF_FILTER_CLASSIC_PRIVATE_H

#include "classic.h"

/* What must run once, before any fetch of @sources. */
int classic_fetch__begin(struct classic_program *p, uint64_t sources, int next);
int classic_fetch__check(struct classic_program *p, enum filter_source source, int if_present,
			 int if_missing);
/* A = the high or the low half of the word that @operand is in, not yet masked. */
int classic_fetch__half(struct classic_program *p, const struct filter_operand *operand, bool high,
			int next);

/* Match @glob with @source, a string that is padded with zeros. */
int classic_glob__emit(struct classic_program *p, enum filter_source source, const char *glob,
		       int yes, int no);

#endif /* __PERF_FILTER_CLASSIC_PRIVATE_H */
