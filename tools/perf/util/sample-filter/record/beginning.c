// SPDX-License-Identifier: GPL-2.0
/* When a recording begins, by the clock of its samples. 'elapsed' counts from there. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "live-private.h"
#include "perf-sys.h"
#include "util/debug.h"

/*
 * No system call reads the kernel's own clock for samples. So make the kernel write a
 * record: that this thread has taken its name again. Its time is its last word.
 */
static int read_sample_clock(u64 *now)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME, .sample_id_all = 1, .comm = 1,
		.exclude_kernel = 1, .exclude_hv = 1,
	};
	int fd = sys_perf_event_open(&attr, /*pid=*/0, /*cpu=*/-1, /*group_fd=*/-1,
				     PERF_FLAG_FD_CLOEXEC);
	struct perf_event_mmap_page *ring;
	char name[FILTER_COMM_SIZE];
	int err = 0;

	if (fd < 0)
		return -errno;

	ring = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED || prctl(PR_GET_NAME, name) || prctl(PR_SET_NAME, name))
		err = -errno;
	else if (!ring->data_head)
		err = -ENODATA;
	else
		*now = *(u64 *)((void *)ring + page_size + ring->data_head - sizeof(*now));

	if (ring != MAP_FAILED)
		munmap(ring, 2 * page_size);
	close(fd);
	return err;
}

static int read_clock(const struct perf_event_attr *attr, u64 *now)
{
	struct timespec time;

	if (!attr->use_clockid)
		return read_sample_clock(now);
	if (clock_gettime(attr->clockid, &time))
		return -errno;
	*now = time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
	return 0;
}

static bool tests_type(struct evlist *evlist, enum filter_type type)
{
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		const struct live_filter *live = evsel->live_filter;

		for (int i = 0; i < live->nr_options; i++) {
			if (filter__tests_type(&live->options[i]->filter, type))
				return true;
		}
	}
	return false;
}

bool evlist__filters_test_times(struct evlist *evlist)
{
	return tests_type(evlist, FILTER_TYPE_TIME) || tests_type(evlist, FILTER_TYPE_ELAPSED);
}

int evlist__begin_for_filters(struct evlist *evlist)
{
	char reason[STRERR_BUFSIZE];
	struct evsel *evsel;
	u64 now = 0;
	int err = read_clock(&evlist__first(evlist)->core.attr, &now);

	evlist__for_each_filtered(evlist, evsel)
		evsel->live_filter->judge.began = now;
	if (!err || !tests_type(evlist, FILTER_TYPE_ELAPSED))
		return 0;

	pr_err("Error: --filter: cannot read the clock for 'elapsed': %s. Record with '-k monotonic'.\n",
	       str_error_r(-err, reason, sizeof(reason)));
	return err;
}

u64 evlist__filters_began(struct evlist *evlist)
{
	struct evsel *evsel = evlist__next_filtered(evlist, NULL);

	return evsel ? evsel->live_filter->judge.began : 0;
}
