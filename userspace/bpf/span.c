// SPDX-License-Identifier: GPL-2.0
/* Waits while the counters count: for a command to end, or for the user to say stop. */
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/span.h"
#include "core/text.h"

#define LIVE_ROWS    5
#define ENTER_SCREEN "\033[?1049h"
#define CLEAR_SCREEN "\033[H\033[J"
#define LEAVE_SCREEN "\033[?1049l"

static void outlive(int number)
{
}

int span_command(char *const *command, char *why)
{
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t child;

	/* Ctrl-C ends the command, and the counts are still shown. exec() undoes a handler. */
	signal(SIGINT, outlive);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!error && waitpid(child, &status, 0) < 0)
		error = errno;
	if (error)
		return explain(why, -error, "cannot run %s: %s", command[0], strerror(error));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Leaves out what would scroll the totals off the top. */
static void draw(struct counters_bpf *counters)
{
	struct winsize window = { 0 };
	struct reading reading;
	size_t length, shown = 0;
	char *frame;
	FILE *out = must(open_memstream(&frame, &length));

	counters_read(counters, &reading);
	fputs("Counting; Ctrl-C stops.\n\n", out);
	reading_print(&reading, LIVE_ROWS, out);
	reading_free(&reading);
	fclose(out);

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	for (u32 line = 1; shown < length && line != window.ws_row; shown++)
		line += frame[shown] == '\n';
	printf(CLEAR_SCREEN "%.*s", (int)shown, frame);
	fflush(stdout);
	free(frame);
}

void span_until_stopped(struct counters_bpf *counters, u64 seconds, bool live)
{
	const struct timespec second = { .tv_sec = 1 };
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	if (live)
		fputs(ENTER_SCREEN, stdout);
	else
		fputs("alloclab: counting; Ctrl-C stops\n", stderr);
	for (u64 passed = 0; !seconds || passed < seconds; passed++) {
		if (live)
			draw(counters);
		if (sigtimedwait(&stops, NULL, &second) > 0)
			break;
	}
	if (live)
		fputs(LEAVE_SCREEN, stdout);
}
