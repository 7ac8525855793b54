// SPDX-License-Identifier: GPL-2.0
/*
 * probe-cost [first]
 *
 * Makes one call of send_reply() that a filter is to keep, and prints when. Without "first",
 * it then makes many that are to be rejected, and prints the nanoseconds that each takes:
 * in all, and in the BPF program of its parent.
 */
#include <time.h>

#include "bpf-stats.h"

#define BATCHES	60
#define CALLS	500

struct body {
	long type, len;
};

struct request {
	int id;
	struct body *body;
};

__attribute__((noipa)) long send_reply(struct request *req, long fd, const char *query)
{
	return req->body->len + fd;
}

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

static void measure(struct request *req, double *in_all, double *in_bpf)
{
	char query[] = "insert into orders values(1, 'a row of the usual length')";
	double start, time[2], runs[2];

	read_totals(getppid(), &time[0], &runs[0]);
	start = now();
	for (int i = 0; i < CALLS; i++)
		send_reply(req, 9, query);
	*in_all = (now() - start) / CALLS;

	read_totals(getppid(), &time[1], &runs[1]);
	if (runs[1] - runs[0] != CALLS)
		errx(1, "the program ran %.0f times in %d calls", runs[1] - runs[0], CALLS);
	*in_bpf = (time[1] - time[0]) / CALLS;
}

int main(int argc, char **argv)
{
	static union bpf_attr stats = { .enable_stats.type = BPF_STATS_RUN_TIME };
	struct body body = { .len = 131072 };
	struct request req = { .body = &body };
	double best_all = 1e18, best_bpf = 1e18;
	char query[] = "select 1";

	send_reply(&req, 2000, query);
	printf("first hit: %.0f\n", now());
	if (argc > 1)
		return 0;

	bpf(BPF_ENABLE_STATS, &stats);
	body.len = 512;
	/* Whatever else the machine does can only slow a batch down. */
	for (int batch = 0; batch < BATCHES; batch++) {
		double in_all, in_bpf;

		measure(&req, &in_all, &in_bpf);
		best_all = in_all < best_all ? in_all : best_all;
		best_bpf = in_bpf < best_bpf ? in_bpf : best_bpf;
	}
	printf("in all: %.1f\nin BPF: %.1f\n", best_all, best_bpf);
	return 0;
}
