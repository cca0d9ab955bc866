// SPDX-License-Identifier: GPL-2.0
/* Runs a command with our streams, and passes signals on to it. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "util/child.h"

static const int stopping_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2 };
static volatile pid_t child;

/* What the terminal sends has no sender, and reaches the child by itself. */
static void pass_on(int number, siginfo_t *info, void *context)
{
	if (child > 0 && info->si_pid && info->si_pid != child)
		kill(child, number);
}

/* Returns an errno value. posix_spawn() would change which signals the command ignores. */
static int spawn(char *const *command, int out, pid_t *pid)
{
	/* If we inherited this as ignored, the child's status would be thrown away. */
	void (*inherited)(int) = signal(SIGCHLD, SIG_DFL);
	volatile int error = 0;

	*pid = vfork();
	if (!*pid) {
		signal(SIGCHLD, inherited);
		dup2(out, STDOUT_FILENO);
		execvp(command[0], command);
		error = errno;
		_exit(127);
	}
	if (error)
		waitpid(*pid, NULL, 0);
	return *pid < 0 ? errno : error;
}

int child_run(char *const *command, int out, pid_t *pid, int *status, char *why)
{
	struct sigaction passing = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction before[ARRAY_SIZE(stopping_signals)];
	int error, ended = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stopping_signals); i++) {
		sigaction(stopping_signals[i], NULL, &before[i]);
		if (before[i].sa_handler != SIG_IGN)
			sigaction(stopping_signals[i], &passing, NULL);
	}
	error = spawn(command, out, pid);
	if (!error) {
		child = *pid;
		waitpid(*pid, &ended, 0);
		child = 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(stopping_signals); i++)
		sigaction(stopping_signals[i], &before[i], NULL);

	if (error) {
		*status = error == ENOENT ? 127 : 126;
		return explain(why, -error, "cannot run %s: %s", command[0], strerror(error));
	}
	*status = WIFSIGNALED(ended) ? 128 + WTERMSIG(ended) : WEXITSTATUS(ended);
	return 0;
}
