// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in tracefs outlive the process that adds them, so perf must remove its
 * own: when a command returns, at exit(), and on a signal that would kill it.
 *
 * Nothing helps against SIGKILL. For that, perf holds a lock on each probe's
 * "id" file, and a later run takes a probe that nobody has locked for stale.
 *
 * All that owned_probes__remove_all() does is safe in a signal handler.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <api/io.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/probe-file.h"
#include "object.h"

/* The kernel lets go of an event in a map only after a grace period. */
#define RETRY_MS	20
#define MAX_RETRIES	150

struct owned_probe {
	struct owned_probe *next;
	int lock;
	char removal[128];	/* the line that removes it */
};

static struct owned_probe *owned;
static int dynamic_events = -1;
static pid_t owner;	/* a child that is yet to exec owns nothing */
static bool removing;

/* A ring buffer keeps its event open. Other threads may be reading it, so leave memory there. */
static void release_ring_buffers(void)
{
	static const char name[] = "anon_inode:[perf_event]";
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	__u64 start, end;
	char buf[1024];
	struct io io;

	if (fd < 0)
		return;
	io__init(&io, fd, buf, sizeof(buf));
	while (io__get_hex(&io, &start) == '-' && io__get_hex(&io, &end) == ' ') {
		size_t matched = 0;
		int c;

		while ((c = io__get_char(&io)) >= 0 && c != '\n')
			matched = c && c == name[matched] ? matched + 1 : 0;
		if (!name[matched])
			mmap((void *)(unsigned long)start, end - start, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	}
	close(fd);
}

/* Replace each descriptor of an event, or of what can hold one, with a harmless one. */
static void release_descriptors(void)
{
	int dir = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char buf[1024] __aligned(8);
	long len;

	if (dir < 0)
		return;
	while ((len = getdents64(dir, buf, sizeof(buf))) > 0) {
		struct dirent64 *entry;

		for (long pos = 0; pos < len; pos += entry->d_reclen) {
			char link[32] = "";

			entry = (void *)buf + pos;
			if (readlinkat(dir, entry->d_name, link, sizeof(link) - 1) > 0 &&
			    (!strcmp(link, "anon_inode:[perf_event]") ||
			     strstarts(link, "anon_inode:bpf")))
				dup3(dir, atoi(entry->d_name), O_CLOEXEC);
		}
	}
	close(dir);
}

static bool remove_probe(const char *removal)
{
	return write(dynamic_events, removal, strlen(removal)) >= 0 || errno == ENOENT;
}

static void say(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		return;
}

void owned_probes__remove_all(void)
{
	int retries = 0;
	sigset_t all, old;

	if (owner != getpid())
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	while (__atomic_test_and_set(&removing, __ATOMIC_ACQUIRE))
		poll(NULL, 0, RETRY_MS);

	for (; owned; owned = owned->next) {
		/* The kernel keeps a probe that is open, and perf may be ending at any point. */
		while (!remove_probe(owned->removal)) {
			if (errno != EBUSY || retries == MAX_RETRIES) {
				say("perf: cannot remove the probe ");
				say(owned->removal + strlen("-:"));
				break;
			}
			if (retries++) {
				poll(NULL, 0, RETRY_MS);
			} else {
				release_ring_buffers();
				release_descriptors();
			}
		}
		close(owned->lock);
	}

	__atomic_clear(&removing, __ATOMIC_RELEASE);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void remove_and_die(int signo)
{
	owned_probes__remove_all();
	signal(signo, SIG_DFL);
	raise(signo);
}

/* A command that handles one of these itself goes on to return or to exit(). */
static void catch_fatal_signals(void)
{
	static const int fatal[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2,
		SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO, SIGPWR,
		SIGSYS,
	};
	struct sigaction ours = { .sa_handler = remove_and_die }, old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &ours, NULL);
	}
}

static int open_dynamic_events(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/dynamic_events", tracing_path_mount());
	if (dynamic_events < 0)
		dynamic_events = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	return dynamic_events < 0 ? -errno : 0;
}

/* Make @probe stand for @event, and lock it if nobody else has. */
static bool take(struct owned_probe *probe, const char *event)
{
	char path[PATH_MAX];

	snprintf(probe->removal, sizeof(probe->removal), "-:" BPF_PROBE_GROUP "/%s\n", event);
	snprintf(path, sizeof(path), "%s/events/" BPF_PROBE_GROUP "/%s/id", tracing_path_mount(),
		 event);
	probe->lock = open(path, O_RDONLY | O_CLOEXEC);
	return probe->lock >= 0 && !flock(probe->lock, LOCK_EX | LOCK_NB);
}

void owned_probes__reclaim(const char *event)
{
	struct owned_probe probe;

	if (take(&probe, event) && !open_dynamic_events() && remove_probe(probe.removal))
		pr_debug("Removed the stale probe " BPF_PROBE_GROUP ":%s\n", event);
	if (probe.lock >= 0)
		close(probe.lock);
}

int owned_probes__add(int events_fd, struct probe_trace_event *tev)
{
	struct owned_probe *probe;
	int err = open_dynamic_events();
	sigset_t all, old;

	if (err)
		return err;
	probe = zalloc(sizeof(*probe));
	if (!probe)
		return -ENOMEM;
	if (!owner) {
		owner = getpid();
		atexit(owned_probes__remove_all);
		catch_fatal_signals();
	}

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	err = probe_file__add_event(events_fd, tev);
	if (err) {
		free(probe);
	} else {
		take(probe, tev->event);
		probe->next = owned;
		owned = probe;
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return err;
}
