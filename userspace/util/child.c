// SPDX-License-Identifier: GPL-2.0
/* Runs a command with our streams, and passes signals on to it. */
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "core/text.h"
#include "util/child.h"

static const int stopping_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };
static volatile pid_t child;

/* What the terminal sends has no sender, and reaches the child by itself. */
static void pass_on(int number, siginfo_t *info, void *context)
{
	if (child > 0 && info->si_pid)
		kill(child, number);
}

int child_run(char *const *command, int out, pid_t *pid, int *status, char *why)
{
	struct sigaction passing = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction before[ARRAY_SIZE(stopping_signals)];
	posix_spawn_file_actions_t actions;
	int error, ended = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stopping_signals); i++) {
		sigaction(stopping_signals[i], NULL, &before[i]);
		if (before[i].sa_handler != SIG_IGN)
			sigaction(stopping_signals[i], &passing, NULL);
	}
	/* If we inherited this as ignored, the child's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	if (out != STDOUT_FILENO)
		posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	error = posix_spawnp(pid, command[0], &actions, NULL, command, environ);
	posix_spawn_file_actions_destroy(&actions);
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
