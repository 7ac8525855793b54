// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "file-filter.h"
#include "guests.h"
#include "util/addr_location.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/sample.h"
#include "util/sample-filter/lang/filter.h"

void file_filter__show_guest(const struct perf_sample *sample, struct addr_location *al)
{
	const struct filter *filter = file_filter__parsed(evsel__session(sample->evsel));

	if (!filter || !filter__tests_type(filter, FILTER_TYPE_MODE))
		return;

	al->filtered &= ~(1 << HIST_FILTER__GUEST);
	al->level = sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ? 'g' : 'u';
}

static u64 hidden_in_table(struct evsel *evsel)
{
	u64 hidden = evsel->sample_counts.hidden_guests;
	struct evsel *member;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			hidden += member->sample_counts.hidden_guests;
	}
	return hidden;
}

size_t evsel__fprintf_hidden_guests(struct evsel *evsel, FILE *fp)
{
	u64 hidden = hidden_in_table(evsel);

	if (!hidden)
		return 0;
	return fprintf(fp, "\n# Hidden guest samples: %" PRIu64 " (%s)", hidden,
		       "--filter 'mode == guest' shows them");
}

int evsel__scnprintf_hidden_guests(struct evsel *evsel, char *buf, size_t size)
{
	u64 hidden = hidden_in_table(evsel);

	return hidden ? scnprintf(buf, size, ", Hidden (mode == guest): %" PRIu64, hidden) : 0;
}
