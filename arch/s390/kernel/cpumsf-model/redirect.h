/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the model between the cpum_sf driver and the processor. Only
 * perf_cpum_sf.c includes this, after the headers whose functions it replaces.
 */
#ifndef _S390_CPUMSF_MODEL_REDIRECT_H
#define _S390_CPUMSF_MODEL_REDIRECT_H

#ifdef CONFIG_S390_CPUMSF_MODEL

#include "model.h"

#define cpum_sf_avail()				1
#define qsi(info)				cpumsf_model_qsi(info)
#define lsctl(request)				cpumsf_model_lsctl(request)
#define register_external_irq(code, handler)	((void)(code), cpumsf_model_connect(handler))

#endif /* CONFIG_S390_CPUMSF_MODEL */

#endif /* _S390_CPUMSF_MODEL_REDIRECT_H */
