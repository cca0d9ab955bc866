// SPDX-License-Identifier: GPL-2.0
/*
 * The one place where the program forks.
 *
 * A child that cannot start writes the cause into a pipe. The pipe closes on exec, so a parent
 * that reads nothing from it knows that the program is running.
 */
#include "util/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

/* While SIGCHLD is ignored, a child's status is thrown away. So only programs inherit that. */
static bool sigchld_was_ignored;

static int redirect(const int *streams)
{
	/* Downwards, since a source may have the number 0 if our own input is closed. */
	for (int fd = STDERR_FILENO; fd >= 0; fd--) {
		if (streams[fd] == CHILD_NO_INPUT) {
			close(fd);
			if (open("/dev/null", O_RDONLY) < 0)
				return -errno;
		} else if (streams[fd] != fd && dup2(streams[fd], fd) < 0) {
			return -errno;
		}
	}
	return 0;
}

static _Noreturn void become(const struct child *child, int report)
{
	int error = child->streams ? redirect(child->streams) : 0;

	if (child->close_others) {
		report = dup2(report, 3);
		fcntl(report, F_SETFD, FD_CLOEXEC);
		closefrom(report + 1);
	}
	if (!error && child->prepare)
		error = child->prepare(child->arg);
	if (!error && child->run) {
		close(report);
		_exit(child->run(child->arg));
	}
	if (!error) {
		signal(SIGCHLD, sigchld_was_ignored ? SIG_IGN : SIG_DFL);
		execvp(child->argv[0], (char *const *)child->argv);
		error = -errno;
	}
	_exit(write(report, &error, sizeof(error)) < 0);
}

pid_t child_start(const struct child *child)
{
	int report[2], error = 0;
	pid_t pid;

	if (signal(SIGCHLD, SIG_DFL) == SIG_IGN)
		sigchld_was_ignored = true;
	if (pipe2(report, O_CLOEXEC))
		return -errno;
	pid = fork();
	if (pid < 0)
		error = -errno;
	if (pid == 0) {
		close(report[0]);
		become(child, report[1]);
	}
	close(report[1]);
	if (TEMP_FAILURE_RETRY(read(report[0], &error, sizeof(error))) > 0)
		child_wait(pid);
	close(report[0]);
	return error ?: pid;
}

int child_wait(pid_t pid)
{
	int status = W_EXITCODE(STATUS_NOT_FOUND, 0);

	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return status;
}

int child_stop(pid_t pid, int signal_number)
{
	kill(pid, signal_number);
	return child_wait(pid);
}

int shell_status(int status)
{
	if (status < 0)
		return status == -ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* ---- The user's command ---- */

static const int stop_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2 };
static volatile pid_t command_pid;

/* What the terminal sends has no sender, and reaches the command by itself. */
static void pass_on(int number, siginfo_t *info, void *context)
{
	if (command_pid > 0 && info->si_pid && info->si_pid != command_pid)
		kill(command_pid, number);
}

int child_run(char *const *command, int out, pid_t *pid, int *status, char *why)
{
	const int streams[] = { STDIN_FILENO, out, STDERR_FILENO };
	struct sigaction passing = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction before[ARRAY_SIZE(stop_signals)];

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		sigaction(stop_signals[i], NULL, &before[i]);
		if (before[i].sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &passing, NULL);
	}
	*pid = child_start(&(struct child){ streams, .argv = (const char *const *)command });
	command_pid = *pid;
	*status = shell_status(*pid < 0 ? *pid : child_wait(*pid));
	command_pid = 0;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &before[i], NULL);
	return *pid < 0 ? explain(why, *pid, "cannot run %s: %s", command[0], strerror(-*pid)) : 0;
}

/* ---- Our own scripts ---- */

int child_read_lines(const char *const *argv, words_t *lines)
{
	int ends[2];
	pid_t pid = pipe2(ends, O_CLOEXEC) ? -errno : 0;

	if (!pid) {
		const int streams[] = { CHILD_NO_INPUT, ends[1], STDERR_FILENO };
		FILE *output __free(fclose) = must(fdopen(ends[0], "r"));
		char *line __free(free) = NULL;
		size_t size = 0;

		pid = child_start(&(struct child){ streams, .argv = argv });
		close(ends[1]);
		while (getline(&line, &size, output) > 0)
			words_add(lines, "%.*s", (int)strcspn(line, "\n"), line);
	}
	if (pid < 0)
		fprintf(stderr, "alloclab: %s: %s\n", argv[0], strerror(-pid));
	return shell_status(pid < 0 ? pid : child_wait(pid));
}
