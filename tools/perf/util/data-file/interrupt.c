// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "draft.h"
#include "interrupt.h"

static const int requests[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static const int accidents[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU, SIGPIPE };

static struct sigaction before[NSIG];
static const char *output_name;
static bool may_defer;
static sig_atomic_t deferred;

static void say(const char *text)
{
	writen(STDERR_FILENO, text, strlen(text));
}

static void on_signal(int sig, siginfo_t *info, void *context __maybe_unused)
{
	int saved_errno = errno;

	/* The terminal signals the whole pipeline. kill() may not have. */
	if (sig == SIGINT && info->si_code == SI_KERNEL && may_defer && !deferred) {
		deferred = true;
		say("\nReading to the end of the pipe. Press Ctrl-C again to give up.\n");
		errno = saved_errno;
		return;
	}

	draft__discard();
	if (sig != SIGPIPE) {
		say("Interrupted: ");
		say(output_name ?: "the output");
		say(output_name ? " was not written.\n" : " is incomplete.\n");
	}
	sigaction(sig, &before[sig], NULL);
	raise(sig);
}

static void catch_signal(int sig)
{
	struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	sigaction(sig, NULL, &before[sig]);
	/* nohup is obeyed. A shell ignores SIGINT for each background job, yet scripts send it. */
	if (before[sig].sa_handler == SIG_IGN) {
		if (sig != SIGINT)
			return;
		before[sig].sa_handler = SIG_DFL;
	}
	sigfillset(&action.sa_mask);
	sigaction(sig, &action, NULL);
}

void interrupt__catch(const char *output, bool reads_pipe)
{
	output_name = output;
	may_defer = reads_pipe;
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		catch_signal(requests[i]);
	for (size_t i = 0; i < ARRAY_SIZE(accidents); i++)
		catch_signal(accidents[i]);
	signal(SIGXFSZ, SIG_IGN);
}

bool interrupt__deferred(void)
{
	return __atomic_load_n(&deferred, __ATOMIC_RELAXED);
}

void interrupt__block(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		sigaddset(&set, requests[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
}
