// SPDX-License-Identifier: GPL-2.0
/*
 * Removing perf's probes, however perf ends.
 *
 * A probe in tracefs outlives the process that added it, and cannot be removed
 * while an event of it is open or has a ring buffer mapped. A command that
 * returns has closed its events, and perf then removes the probes itself.
 *
 * For every other end there is the watcher: a child process that is sent the
 * name of each probe over a socket. When the socket closes, perf is gone and
 * so are its events, and the watcher removes what is left.
 *
 * That alone would let perf's caller see the probes for a moment after perf has
 * ended. So on exit() and on a fatal signal, perf executes itself anew. That
 * stops its threads, unmaps its buffers and closes its events and the socket,
 * but keeps the process. The new image only waits for the watcher, and then
 * ends as the old one would have.
 *
 * The watcher can be killed too. So perf holds a lock on each probe's "id" file,
 * and a probe that nobody has locked is stale: a later run may replace it.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "bpf-probe.h"
#include "cleanup.h"

/*
 * A dying process takes a while to close its events, and an event that is stored
 * in a BPF map is released only after an RCU grace period.
 */
#define RETRY_MS	10
#define MAX_RETRIES	300
/* It closes them one by one, and each waits for grace periods of its own. */
#define RETRIES_PER_PROBE 20

#define FINISH_OPTION	"--wait-for-probe-removal"

struct probe_name {
	char group[EVENT_NAME_SIZE], event[EVENT_NAME_SIZE];
};

struct owned_probe {
	struct list_head node;
	int lock;
	struct probe_name name;
};

static LIST_HEAD(owned);
/* The forked workload has a copy of all this, and must not act on it. */
static pid_t owner;
static pid_t watcher;
static int watcher_socket = -1;

/* This and lock_probe() return a descriptor that holds the lock, or a negative errno. */
static int lock_file(const char *path, int flags)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd >= 0 && !flock(fd, LOCK_EX | flags))
		return fd;
	err = -errno;
	if (fd >= 0)
		close(fd);
	return err;
}

static void id_path(char path[PATH_MAX], const char *group, const char *event)
{
	snprintf(path, PATH_MAX, "%s/events/%s/%s/id", tracing_path_mount(), group, event);
}

static int lock_probe(const char *group, const char *event)
{
	char path[PATH_MAX];

	id_path(path, group, event);
	return lock_file(path, LOCK_NB);
}

bool owned_probes__name_is_taken(const char *group, const char *event)
{
	char path[PATH_MAX];

	id_path(path, group, event);
	return !access(path, F_OK);
}

int owned_probes__lock_names(void)
{
	return lock_file(tracing_path_mount(), 0);
}

static int remove_probe(const char *group, const char *event)
{
	char path[PATH_MAX];
	int fd, err = 0;

	snprintf(path, sizeof(path), "%s/dynamic_events", tracing_path_mount());
	fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (dprintf(fd, "-:%s/%s\n", group, event) < 0 && errno != ENOENT)
		err = -errno;
	close(fd);
	return err;
}

int owned_probes__remove_stale(const char *group, const char *event)
{
	int lock = lock_probe(group, event), err;

	if (lock < 0)
		return lock == -ENOENT ? 0 : lock;
	err = remove_probe(group, event);
	close(lock);
	return err;
}

static void close_files_except(int one, int other)
{
	DIR *dir = opendir("/proc/self/fd");
	struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		int fd = atoi(entry->d_name);

		if (entry->d_name[0] != '.' && fd != one && fd != other && fd != dirfd(dir))
			close(fd);
	}
	closedir(dir);
}

/*
 * Standard error, or -1 if perf was started without it. Its descriptor may then be
 * one of perf's own, such as a lock. Those are known by their close-on-exec flag.
 */
static int watcher_log(void)
{
	return fcntl(STDERR_FILENO, F_GETFD) ? -1 : STDERR_FILENO;
}

/*
 * The watcher holds no locks, so a new perf need not wait for it, and may even
 * have reused a name by now. It therefore removes only probes that are stale.
 */
static int run_watcher(void *arg)
{
	int socket = *(int *)arg, log = watcher_log(), count = 0, retries = MAX_RETRIES;
	struct probe_name name, *probes = NULL;

	prctl(PR_SET_NAME, "perf-cleanup");
	close_files_except(socket, log);
	while (read(socket, &name, sizeof(name)) == sizeof(name)) {
		probes = realloc(probes, (count + 1) * sizeof(*probes));
		if (!probes)
			_exit(1);
		probes[count++] = name;
		retries += RETRIES_PER_PROBE;
	}

	for (int i = 0; i < count; i++) {
		int err;

		do {
			int names = owned_probes__lock_names();

			err = owned_probes__remove_stale(probes[i].group, probes[i].event);
			if (names >= 0)
				close(names);
		} while ((err == -EBUSY || err == -EWOULDBLOCK) && retries-- > 0 &&
			 !poll(NULL, 0, RETRY_MS));

		/* One that is still locked belongs to another perf. */
		if (err && err != -EWOULDBLOCK)
			dprintf(log, "perf: cannot remove the probe %s:%s: %s\n",
				probes[i].group, probes[i].event, strerror(-err));
	}
	return 0;
}

static bool has_watcher(void)
{
	return watcher && owner == getpid();
}

/* Continues in finish(), and returns only on failure. Safe in a signal handler. */
static void exec_to_finish(const char *status)
{
	execl("/proc/self/exe", "perf", FINISH_OPTION, status, NULL);
}

static void __noreturn finish(int status)
{
	sigset_t none;

	/* A workload that has not started holds the socket open until its pipe is closed. */
	close_files_except(-1, -1);
	/* The watcher may have been stopped, so wait only somewhat longer than it retries. */
	for (int i = 0; i < 2 * MAX_RETRIES && !waitpid(-1, NULL, __WCLONE | WNOHANG); i++)
		poll(NULL, 0, RETRY_MS);
	/* If a signal is ending perf, it is delivered here. */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	_exit(status);
}

/* All signals are blocked here, and one that is pending stays so across the exec. */
static void on_fatal_signal(int signo)
{
	signal(signo, SIG_DFL);
	raise(signo);
	if (has_watcher())
		exec_to_finish("1");
}

/* atexit() would not tell the status. With another libc, exit() is left to the watcher alone. */
#ifdef __GLIBC__
static void before_exit(int status, void *arg __maybe_unused)
{
	char text[16];

	owned_probes__remove_all();
	if (!has_watcher())
		return;
	snprintf(text, sizeof(text), "%d", status);
	fflush(NULL);
	exec_to_finish(text);
}

/* The first exit handler to be registered runs last. */
static void catch_exit(void)
{
	on_exit(before_exit, NULL);
}

/* After Ctrl-C, record and stat raise the signal again from an exit handler. It must wait. */
static void hold_signals_until_exit(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
}
#else
static void catch_exit(void) {}
static void hold_signals_until_exit(void) {}
#endif

void bpf_probe__init(int argc, const char **argv)
{
	if (argc == 3 && !strcmp(argv[1], FINISH_OPTION))
		finish(atoi(argv[2]));
	catch_exit();
}

/* A command that handles a signal itself goes on to return or to exit(). */
static void catch_if_fatal(int signo)
{
	struct sigaction ours = { .sa_handler = on_fatal_signal }, old;

	sigfillset(&ours.sa_mask);
	if (!sigaction(signo, NULL, &old) && old.sa_handler == SIG_DFL)
		sigaction(signo, &ours, NULL);
}

/* A core dump must show perf as it was, so crashes and dumps are left to the watcher alone. */
static void catch_signals(void)
{
	static const int plain[] = {
		SIGHUP, SIGINT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGVTALRM, SIGPROF,
		SIGIO, SIGPWR,
	};
	struct rlimit core;

	/* No signal that can be caught is fatal to the first process of a pid namespace. */
	if (getpid() == 1)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		catch_if_fatal(plain[i]);
	if (!getrlimit(RLIMIT_CORE, &core) && !core.rlim_cur) {
		catch_if_fatal(SIGQUIT);
		catch_if_fatal(SIGXCPU);
		catch_if_fatal(SIGXFSZ);
	}
}

int owned_probes__start_watcher(void)
{
	/* The watcher's stack pointer starts in the middle, as a stack may grow either way. */
	static char stack[256 * 1024] __aligned(64);
	sigset_t all, old;
	int ends[2], err;
	pid_t pid;

	if (watcher)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;

	/*
	 * The watcher keeps all signals blocked. This is fork() without SIGCHLD:
	 * commands take that signal, and any result of wait(), for the end of
	 * the workload. perf has no threads yet while it parses its options.
	 */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	pid = clone(run_watcher, stack + sizeof(stack) / 2, 0, &ends[1]);
	err = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err) {
		close(ends[0]);
	} else {
		/* Out of reach of a SIGKILL for perf's process group. */
		setpgid(pid, pid);
		owner = getpid();
		watcher = pid;
		watcher_socket = ends[0];
		catch_signals();
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return err;
}

int owned_probes__add(int events_fd, const char *group, const char *event, const char *command)
{
	struct owned_probe *probe = zalloc(sizeof(*probe));

	if (!probe)
		return -ENOMEM;
	strlcpy(probe->name.group, group, EVENT_NAME_SIZE);
	strlcpy(probe->name.event, event, EVENT_NAME_SIZE);

	/* Tell the watcher first, so that there is never a probe that it does not know. */
	send(watcher_socket, &probe->name, sizeof(probe->name), MSG_NOSIGNAL);
	pr_debug("Writing event: %s\n", command);
	if (write(events_fd, command, strlen(command)) < 0) {
		int err = -errno;

		free(probe);
		return err;
	}
	probe->lock = lock_probe(group, event);
	list_add(&probe->node, &owned);
	return 0;
}

void owned_probes__remove_all(void)
{
	struct owned_probe *probe, *next;

	if (!has_watcher())
		return;
	list_for_each_entry_safe(probe, next, &owned, node) {
		int err = remove_probe(probe->name.group, probe->name.event);

		if (err) {
			pr_debug("The probe %s:%s stays until perf exits: %s\n",
				 probe->name.group, probe->name.event, strerror(-err));
			continue;
		}
		if (probe->lock >= 0)
			close(probe->lock);
		list_del(&probe->node);
		free(probe);
	}
	if (!list_empty(&owned)) {
		hold_signals_until_exit();
		return;
	}

	kill(watcher, SIGKILL);
	while (waitpid(watcher, NULL, __WCLONE) < 0 && errno == EINTR)
		;
	watcher = 0;
	close(watcher_socket);
}
