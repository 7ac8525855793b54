/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one PMU adds to the filter. It is all description: ../pmu/ has a struct
 * filter_pmu for each such PMU, and no other folder knows any PMU by name.
 *
 * A PMU's fields are rows of struct filter_field that point to it. Which of them a
 * CPU has, and when they are valid, is said there, in terms of the PMU's traits.
 */
#ifndef __PERF_FILTER_PMU_H
#define __PERF_FILTER_PMU_H

#include <stddef.h>

#include "sources.h"

/* Traits are bits that tell one generation of a PMU from another. The PMU defines them. */
struct filter_pmu_traits {
	/* For perf's "VENDOR,FAMILY,MODEL,STEPPING", which may be NULL. */
	unsigned int (*of_cpuid)(const char *cpuid);
	/* For the name of a file in the caps/ folder of the PMU @caps_pmu. */
	unsigned int (*of_cap)(const char *name, size_t len);
	const char *caps_pmu;
};

#define FILTER_MAX_CLASSES	4
#define FILTER_MAX_CLASS_BITS	2
#define FILTER_MAX_DRIVER_TERMS	2

/* Some bits of a 64-bit word, whose value follows from a sample's class. */
struct filter_class_bits {
	enum filter_source source;
	uint32_t offset;
	uint64_t mask;				/* at most five bits; 0 ends the list */
	uint8_t values[FILTER_MAX_CLASSES];	/* shifted down, for each class */
};

/* An event term that keeps some classes. With none on, the driver keeps them all. */
struct filter_driver_term {
	const char *name;
	unsigned int classes;
};

/*
 * A software filter in the PMU's driver, which counts what it drops. It sorts each
 * sample into one of a few classes, such as loads and stores. Part of an expression
 * is pushed down to it by turning on the terms for the classes that can pass.
 *
 * A set of classes has a bit for each.
 */
struct filter_driver {
	const char *cap;	/* the file in the PMU's sysfs folder that says that it is there */
	const char *enable;	/* the term without which it does not run */
	int nr_classes;
	struct filter_driver_term terms[FILTER_MAX_DRIVER_TERMS];
	struct filter_class_bits bits[FILTER_MAX_CLASS_BITS];
	uint32_t raw_size;	/* while it runs, no raw record is shorter */
};

#define FILTER_MAX_TERM_FIELDS	3

/*
 * An event term with which the hardware discards the samples in which some quantity
 * is under a threshold. It hides its drops, so perf only suggests it.
 */
struct filter_hardware_term {
	const char *name;
	const char *fields[FILTER_MAX_TERM_FIELDS];	/* each holds that quantity */
	unsigned int levels;	/* a mem_lvl among these implies the term with the value @min */
	bool exceeds;		/* the quantity must exceed the term's value, not just reach it */
	uint64_t min, max;	/* of the term's value */
};

#define FILTER_MAX_HARDWARE_TERMS	3

struct filter_pmu {
	const char *name;	/* in sysfs */
	/* The kernel forwards the core PMU's precise events to it. */
	bool takes_precise;
	/* A BPF program sees the precise ip in pt_regs, but a sample keeps the interrupt's. */
	bool precise_ip_in_regs;
	unsigned int e_machine;
	const struct filter_pmu_traits *traits;
	const struct filter_driver *driver;	/* or NULL */
	struct filter_hardware_term hardware[FILTER_MAX_HARDWARE_TERMS];
};

#endif /* __PERF_FILTER_PMU_H */
