/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the model between the IBS driver and the processor. Only ibs.c includes
 * this, after the headers whose macros it replaces.
 */
#ifndef _X86_EVENTS_AMD_IBS_MODEL_REDIRECT_H
#define _X86_EVENTS_AMD_IBS_MODEL_REDIRECT_H

#include "msr.h"

#ifdef CONFIG_PERF_EVENTS_AMD_IBS_MODEL

#undef rdmsrq
#undef wrmsrq
#undef rdmsrl
#undef wrmsrl
#undef register_nmi_handler

#define rdmsrq(msr, val)	((val) = ibs_model_read(msr))
#define wrmsrq(msr, val)	ibs_model_write(msr, val)

/* The same under their names in Linux 6.12. */
#define rdmsrl(msr, val)	rdmsrq(msr, val)
#define wrmsrl(msr, val)	wrmsrq(msr, val)

#define register_nmi_handler(type, handler, flags, name) \
	({ (void)(flags); (void)(name); ibs_model_connect(type, handler); })

/*
 * In an emulator the handler is so slow that reporting its duration would make
 * the kernel lower perf_event_max_sample_rate for all events.
 */
#define perf_sample_event_took(ns)	((void)(ns))

#endif /* CONFIG_PERF_EVENTS_AMD_IBS_MODEL */

#endif /* _X86_EVENTS_AMD_IBS_MODEL_REDIRECT_H */
