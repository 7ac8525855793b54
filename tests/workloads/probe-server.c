// SPDX-License-Identifier: GPL-2.0
/*
 * A server's calls, writes and sleeps, in known numbers: see support/probe_filters.py.
 */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define REQUESTS	100

struct request {
	int id;
	size_t len;
	const char *path;
	char method[4], version[4];
};

/* No page of these has been touched when a probe reads them. */
static const struct request untouched __attribute__((aligned(65536))) = { 1, 777 };
static const struct {
	char before[65536 - 3], text[65536];
} far __attribute__((aligned(65536))) = { "x", "across two pages" };

__attribute__((noipa)) int send_reply(const struct request *req, int fd)
{
	return fd;
}

static void serve(const char *name)
{
	static char huge[5000];

	memset(huge, 'h', sizeof(huge) - 1);
	prctl(PR_SET_NAME, name);
	for (int i = 0; i < REQUESTS; i++) {
		struct request req = {
			i, i * 1024, !i ? far.text : i == 1 ? huge : "/index.html",
			{ 'P', 'O', 'S', i % 2 ? 'T' : '\0' }, "1.1",
		};

		send_reply(i % 10 == 9 ? NULL : &req, i % 4 ? 1 : -i);
	}
}

int main(void)
{
	static char buffer[8192];
	int null = open("/dev/null", O_WRONLY);

	if (!fork()) {
		serve("worker-1");
		return 0;
	}
	wait(NULL);
	serve("logger");
	send_reply(&untouched, 1);

	for (size_t size = 4094; size < 4099; size++) {
		if (write(null, buffer, size) < 0)
			return 1;
	}
	for (int i = 0; i < 3; i++) {
		nanosleep(&(struct timespec) { .tv_nsec = 20000000 }, NULL);
		poll(NULL, 0, 20);
	}
	return 0;
}
