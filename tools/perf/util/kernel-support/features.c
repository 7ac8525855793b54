// SPDX-License-Identifier: GPL-2.0
/* Probes of the running kernel, for features that cannot be told from its version. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/cap.h"
#include "features.h"
#include "identify.h"
#include "util/pmu.h"

/* The initial namespaces have fixed inode numbers. */
#define INITIAL_USER_NS	0xeffffffd
#define INITIAL_PID_NS	0xeffffffc

/* Whether perf is outside the initial namespace. @path is missing if the kernel has no others. */
static bool in_namespace(const char *path, ino_t initial)
{
	struct stat st;

	return !stat(path, &st) && st.st_ino != initial;
}

bool kernel_renumbers_users(void)
{
	return in_namespace("/proc/self/ns/user", INITIAL_USER_NS);
}

bool kernel_grants(int capability)
{
	return !kernel_renumbers_users() && perf_cap__capable(capability);
}

bool kernel_renumbers_pids(void)
{
	return in_namespace("/proc/self/ns/pid", INITIAL_PID_NS);
}

bool kernel_has_pmu(const char *pmu, const char *file)
{
	char path[PATH_MAX];

	return perf_pmu__pathname_scnprintf(path, sizeof(path), pmu, file) && !access(path, F_OK);
}

static bool is_at_least(unsigned int wanted_major, unsigned int wanted_minor)
{
	unsigned int major, minor;
	struct utsname uts;

	return !uname(&uts) && sscanf(uts.release, "%u.%u", &major, &minor) == 2 &&
	       (major > wanted_major || (major == wanted_major && minor >= wanted_minor));
}

/* Mainline has this behaviour from 7.3 at the latest, but no sysfs file that announces it. */
static bool probe_ibs_interrupt_regs(void)
{
	return kernel_has_pmu("ibs_op", "caps/interrupt_regs") || is_at_least(7, 3);
}

static bool test_asks(const char *variable)
{
	const char *value = getenv(variable);

	return value && !strcmp(value, "1");
}

static bool pretend_stock_kernel(void)
{
	return test_asks("PERF_TEST_STOCK_KERNEL");
}

bool kernel_has_pmu_feature(const char *pmu, const char *file)
{
	return !pretend_stock_kernel() && kernel_has_pmu(pmu, file);
}

static bool probe(enum kernel_feature feature)
{
	/* To take a backport for an older kernel only leaves more to perf. */
	if (feature == KERNEL_PREPARED_SAMPLE)
		return is_at_least(6, 3);
	if (pretend_stock_kernel())
		return false;

	switch ((int)feature) {
	case KERNEL_FORMAT_DROPPED:
		return identify_format_dropped();
	case KERNEL_SAMPLE_FILTER:
		return !test_asks("PERF_TEST_NO_SAMPLE_FILTER") &&
		       kernel_has(KERNEL_FORMAT_DROPPED) && identify_sample_filter();
#ifdef HAVE_LIBBPF_SUPPORT
	case KERNEL_RAW_RECORD:
		return identify_raw_record();
	case KERNEL_EARLY_DISCARD:
		return identify_early_discard();
#endif
	case KERNEL_IBS_SWFILT:
		return kernel_has_pmu("ibs_op", "format/swfilt");
	case KERNEL_IBS_LDST:
		return kernel_has_pmu("ibs_op", "caps/swfilt_ldst");
	case KERNEL_IBS_INTERRUPT_REGS:
		return probe_ibs_interrupt_regs();
	default:
		return false;
	}
}

bool kernel_has(enum kernel_feature feature)
{
	static bool probed[KERNEL_FEATURE_MAX], found[KERNEL_FEATURE_MAX];
	int saved_errno = errno;

	if (!probed[feature]) {
		found[feature] = probe(feature);
		probed[feature] = true;
		errno = saved_errno;
	}
	return found[feature];
}
