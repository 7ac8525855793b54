// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the nanoseconds that a call of send_reply() takes, with whatever probe is on it.
 */
#include <stdio.h>
#include <time.h>

#define BATCHES	300
#define CALLS	500

struct body {
	long type, len;
};

struct request {
	int id;
	struct body *body;
};

__attribute__((noipa)) long send_reply(struct request *req, int fd)
{
	return req->body->len + fd;
}

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

int main(void)
{
	struct body body = { .len = 512 };
	struct request req = { .body = &body };
	double best = 1e18;

	/* Whatever else the machine does can only slow a batch down. */
	for (int batch = 0; batch < BATCHES; batch++) {
		double start = now(), time;

		for (int i = 0; i < CALLS; i++)
			send_reply(&req, 9);
		time = now() - start;
		if (time < best)
			best = time;
	}
	printf("ns per call: %.1f\n", best / CALLS);

	/* One call to keep, which shows that the probe was there. */
	body.len = 131072;
	send_reply(&req, 9);
	return 0;
}
