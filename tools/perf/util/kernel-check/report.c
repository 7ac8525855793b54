// SPDX-License-Identifier: GPL-2.0
/* perf check: what sample filtering can use here, and what it does without. */
#include <limits.h>
#include <linux/capability.h>
#include <linux/kernel.h>

#include "report.h"
#include "util/cap.h"
#include "util/event.h"
#include "util/kernel-support/advice.h"
#include "util/kernel-support/features.h"
#include "util/sample-filter/lang/fields.h"
#include "util/sample-filter/record/pin.h"
#ifdef HAVE_LIBBPF_SUPPORT
#include "util/sample-filter/record/backend.h"
#else
#define live_kernel__may_load() false
#endif

static const struct {
	enum kernel_feature feature;
	const char *name, *with, *without;
} features[] = {
	{ KERNEL_IBS_SWFILT, "swfilt", "IBS takes :u and :k, and needs no privilege",
	  "IBS needs root, who can fall back on --filter 'mode == user'" },
	{ KERNEL_IBS_LDST, "ldop, stop", "the IBS driver picks loads and stores",
	  "a filter on mem_op falls back on BPF, and perf mem records every op" },
	{ KERNEL_FORMAT_DROPPED, "drop counts", "PERF_FORMAT_DROPPED counts every drop",
	  "perf falls back on a counter in the filter, which misses other drops" },
	{ KERNEL_RAW_RECORD, "raw record helper", "filters call bpf_read_raw_record()",
	  "filters fall back on offsets from the kernel's BTF" },
	{ KERNEL_EARLY_DISCARD, "early discard", "a filter runs before the sample is built",
	  "filters fall back on running after the call chain is made, which costs more" },
	{ KERNEL_SAMPLE_FILTER, "classic BPF", "anyone's filters run in the kernel, with no set-up",
	  "filters fall back on eBPF, which takes privilege or the pinned filter" },
};

static void row(FILE *fp, const char *name, const char *status, const char *meaning)
{
	fprintf(fp, "%20s: [ %-3s ]  # %s\n", name, status, meaning);
}

static const char *paranoid_allows(int level)
{
	if (level == INT_MAX)
		return "this kernel has no perf events";
	if (kernel_grants(CAP_SYS_ADMIN) || (level <= 2 && kernel_grants(CAP_PERFMON)))
		return "your privileges lift its limits";
	if (level > 2)
		return "only root may use perf: sudo sysctl kernel.perf_event_paranoid=2";
	if (level == 2)
		return "you may sample your own programs, in user space";
	return level == 1 ? "you may sample your own programs, in the kernel too" :
			    "you may sample whole CPUs";
}

static void fprintf_pin(FILE *fp, bool may_load)
{
	char state[256], line[512];
	enum filter_pin_state pin = filter_pin__state(state, sizeof(state));

	if (pin == FILTER_PIN_READY)
		scnprintf(line, sizeof(line), "%s", state);
	else if (may_load)
		scnprintf(line, sizeof(line), "%s; you need none, as perf compiles your filters",
			  state);
	else if (kernel_has(KERNEL_SAMPLE_FILTER))
		scnprintf(line, sizeof(line), "%s; you need one only for events with :S", state);
	else if (pin == FILTER_PIN_UNSUPPORTED || !kernel_has(KERNEL_PREPARED_SAMPLE))
		scnprintf(line, sizeof(line), "%s, and none can be used here", state);
	else
		scnprintf(line, sizeof(line), "%s; for cheaper filters, run: " FILTER_PIN_FIX,
			  state, advice__perf_name());
	row(fp, "pinned filter", pin == FILTER_PIN_READY ? "on" : "OFF", line);
}

/* The sources that the kernel stage of this user's filters cannot read. */
static u64 lacking_sources(void)
{
#ifdef HAVE_LIBBPF_SUPPORT
	const struct live_backend *backend = live_backend__choose();
	const struct filter_field *field;
	struct filter_kernel kernel;
	u64 sources = 0;

	if (backend && !backend->lacks)
		return 0;
	if (backend) {
		filter_fields__for_each_in(filter_common_fields, field)
			sources |= FILTER_SRC_BIT(field->source);
		live_kernel__describe(&kernel);
		kernel.raw_helper = kernel_has(KERNEL_RAW_RECORD);
		sources = backend->lacks(&kernel, sources);
		live_kernel__forget();
		return sources;
	}
#endif
	return UINT64_MAX;
}

static void fprintf_stages(FILE *fp)
{
	u64 lacks = lacking_sources();
	const struct filter_field *field;
	char line[512];
	int len = scnprintf(line, sizeof(line), "perf decides");

	if (lacks == UINT64_MAX) {
		row(fp, "filters in kernel", "OFF",
		    "perf decides every test, so each sample is taken first");
		return;
	}
	filter_fields__for_each_in(filter_common_fields, field) {
		enum filter_type type = field->type;

		if (lacks & FILTER_SRC_BIT(field->source) && !filter_type__is_location(type) &&
		    type != FILTER_TYPE_ELAPSED && type != FILTER_TYPE_EVENT)
			len += scnprintf(line + len, sizeof(line) - len, " %s,", field->name);
	}
	scnprintf(line + len, sizeof(line) - len,
		  " %s what no kernel can: elapsed, stacks, types and some names",
		  lacks ? "and" : "only");
	row(fp, "filters in kernel", "on", line);
}

void check_kernel__fprintf(FILE *fp)
{
	bool may_load = live_kernel__may_load();
	int paranoid = perf_event_paranoid();
	bool ibs = kernel_has_pmu("ibs_op", "");
	char level[16] = "-";

	if (paranoid != INT_MAX)
		scnprintf(level, sizeof(level), "%d", paranoid);
	row(fp, "perf_event_paranoid", level, paranoid_allows(paranoid));
	row(fp, "AMD IBS", ibs ? "on" : "OFF",
	    ibs ? "ibs_op and ibs_fetch are here" : "not on this machine; other events filter too");

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		bool found = kernel_has(features[i].feature);

		row(fp, features[i].name, found ? "on" : "OFF",
		    found ? features[i].with : features[i].without);
	}

	row(fp, "loading BPF", may_load ? "on" : "OFF",
	    may_load ? "perf compiles each filter" :
	    kernel_has(KERNEL_SAMPLE_FILTER) ?
	    "needs CAP_BPF and CAP_PERFMON; perf falls back on classic BPF" :
	    "needs CAP_BPF and CAP_PERFMON; perf falls back on the pinned filter");
	fprintf_pin(fp, may_load);
	fprintf_stages(fp);
}
