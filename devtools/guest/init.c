// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's process 1. It loads modules, puts the root together and runs
 * commands for devtools/sieve/vm.py.
 *
 * Both sides send frames over a virtio port: a type byte, a 32-bit length in
 * little-endian order, and the data. A request's data is a list of strings.
 *
 *   host   'm' source, target, type, options   mount
 *          'l' text, path                      make a symbolic link
 *          'w' path, text                      write to a file
 *          'p' folder                          make it the root
 *          'x' uid, cwd, ENV..., "", ARGV...   run a command
 *   guest  '1', '2'                            a command's output and errors
 *          's' int                             the end of a request: its status
 */
#define _GNU_SOURCE
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct frame {
	char type;
	uint32_t size;
} __attribute__((packed));

static int port;

static void send_frame(char type, const void *data, uint32_t size)
{
	static FILE *out;
	struct frame frame = { type, htole32(size) };

	if (!out)
		out = fdopen(port, "w");
	fwrite(&frame, sizeof(frame), 1, out);
	fwrite(data, 1, size, out);
	if (fflush(out))
		err(1, "write to the host");
}

static void receive(void *data, size_t size)
{
	while (size) {
		ssize_t got = read(port, data, size);

		if (got < 0)
			err(1, "read from the host");
		if (!got)	/* the port is not connected yet */
			usleep(10000);
		data += got;
		size -= got;
	}
}

static void load_modules(void)
{
	glob_t modules;

	if (glob("/*.ko", 0, NULL, &modules))
		return;
	for (size_t i = 0; i < modules.gl_pathc; i++) {
		int fd = open(modules.gl_pathv[i], O_RDONLY);

		if (syscall(SYS_finit_module, fd, "", 0))
			err(1, "%s", modules.gl_pathv[i]);
		close(fd);
	}
}

static int open_port(void)
{
	glob_t ports;

	while (glob("/dev/vport*", 0, NULL, &ports))
		usleep(10000);
	return open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC);
}

static int mount_on(const char *source, char *target, const char *type, const char *options)
{
	for (char *slash = target; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(target, 0755);
		*slash = '/';
	}
	mkdir(target, 0755);

	if (!strcmp(type, "bind"))
		return mount(source, target, NULL, MS_BIND, NULL);
	if (!strncmp(options, "ro,", 3))
		return mount(source, target, type, MS_RDONLY, options + 3);
	return mount(source, target, type, 0, options);
}

static int write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (!file)
		return -1;
	fputs(text, file);
	return fclose(file);
}

static int switch_root(const char *folder)
{
	return chdir(folder) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".");
}

static void start(char **args, int out, int errors)
{
	uid_t uid = atoi(args[0]);
	char **argv = args + 2;

	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
	dup2(out, 1);
	dup2(errors, 2);
	if (chdir(args[1]))
		err(126, "%s", args[1]);
	if (uid && (setgroups(0, NULL) || setgid(uid) || setuid(uid)))
		err(126, "become user %u", uid);

	clearenv();
	while (**argv)
		putenv(*argv++);
	execvp(argv[1], argv + 1);
	err(errno == ENOENT ? 127 : 126, "%s", argv[1]);
}

/* Pass on a command's output until it exits; what it leaves running may go on. */
static int run(char **args)
{
	struct pollfd fds[3] = { [0 ... 2].events = POLLIN };
	int out[2], errors[2], status;
	static char data[32768];
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "pipe");
	pid = fork();
	if (!pid)
		start(args, out[1], errors[1]);
	close(out[1]);
	close(errors[1]);

	fds[0].fd = out[0];
	fds[1].fd = errors[0];
	fds[2].fd = syscall(SYS_pidfd_open, pid, 0);
	for (int busy = 1; busy || !fds[2].revents;) {
		pid_t orphan;
		siginfo_t info = {};

		poll(fds, 3, 200);
		busy = 0;
		for (int i = 0; i < 2; i++) {
			ssize_t got = fds[i].revents ? read(fds[i].fd, data, sizeof(data)) : -1;

			if (got > 0) {
				send_frame('1' + i, data, got);
				busy = 1;
			} else if (!got) {
				fds[i].fd = -1;
			}
		}
		while (!waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) &&
		       (orphan = info.si_pid) && orphan != pid)
			waitpid(orphan, NULL, 0);
	}
	close(out[0]);
	close(errors[0]);
	close(fds[2].fd);

	waitpid(pid, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int serve(char type, char **args)
{
	int failed;

	switch (type) {
	case 'x':
		return run(args);
	case 'm':
		failed = mount_on(args[0], args[1], args[2], args[3]);
		break;
	case 'l':
		failed = symlink(args[0], args[1]);
		break;
	case 'w':
		failed = write_file(args[0], args[1]);
		break;
	case 'p':
		failed = switch_root(args[0]);
		break;
	default:
		errx(1, "unknown request '%c'", type);
	}
	return failed ? errno : 0;
}

int main(void)
{
	char dev[] = "/dev";
	int status = 0;

	if (mount_on("dev", dev, "devtmpfs", ""))
		err(1, "mount /dev");
	load_modules();
	port = open_port();

	for (;;) {
		struct frame frame;
		char *data, **args;
		size_t count = 0;

		send_frame('s', &(uint32_t){ htole32(status) }, sizeof(uint32_t));
		receive(&frame, sizeof(frame));
		frame.size = le32toh(frame.size);
		data = malloc(frame.size);
		args = calloc(frame.size + 1, sizeof(*args));
		if (!data || !args)
			err(1, "request");
		receive(data, frame.size);
		for (char *at = data; at < data + frame.size; at += strlen(at) + 1)
			args[count++] = at;

		status = serve(frame.type, args);
		free(args);
		free(data);
	}
}
