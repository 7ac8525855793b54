/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names from Linux 7.3 that the series' own files use, defined for Linux 6.12.
 * This header is force-included before all others, so it can hold only macros.
 */
#ifndef _BACKPORT_NAMES_H
#define _BACKPORT_NAMES_H

#define ARG_MEM_SIZE_OR_ZERO	ARG_CONST_SIZE_OR_ZERO

#define hrtimer_setup(timer, callback, clock, mode)	\
	do {						\
		struct hrtimer *__timer = (timer);	\
							\
		hrtimer_init(__timer, clock, mode);	\
		__timer->function = (callback);		\
	} while (0)

#endif /* _BACKPORT_NAMES_H */
