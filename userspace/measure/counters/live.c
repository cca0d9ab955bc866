// SPDX-License-Identifier: GPL-2.0
/* Waits while the counters count: until the time is up, or the user says stop. */
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "measure/counters/counters.h"
#include "util/files.h"

#define LIVE_ROWS    5
#define ENTER_SCREEN "\033[?1049h"
#define CLEAR_SCREEN "\033[H\033[J"
#define LEAVE_SCREEN "\033[?1049l"

/* Leaves out what would scroll the totals off the top. */
static void draw(struct counters_bpf *counters)
{
	struct winsize window = { 0 };
	struct reading reading;
	struct content frame __free(content) = { 0 };
	FILE *out = content_stream(&frame);
	size_t shown = 0;

	counters_read(counters, &reading);
	fputs("Counting; Ctrl-C stops.\n\n", out);
	reading_print(&reading, LIVE_ROWS, out);
	reading_free(&reading);
	fclose(out);

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	for (u32 line = 1; shown < frame.size && line != window.ws_row; shown++)
		line += frame.bytes[shown] == '\n';
	printf(CLEAR_SCREEN "%.*s", (int)shown, frame.bytes);
	fflush(stdout);
}

void counters_wait(struct counters_bpf *counters, u64 seconds, bool live)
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
