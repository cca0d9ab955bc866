// SPDX-License-Identifier: GPL-2.0
/* Shows how far a long replay has got. */
#include <unistd.h>

#include "run/progress.h"

#define TERMINAL_NS 200000000ULL
#define LOG_NS	    2000000000ULL
#define ERASE_LINE  "\r\033[K"

static void postpone(struct progress *progress)
{
	progress->due_ns = ktime_get_ns() + (progress->terminal ? TERMINAL_NS : LOG_NS);
}

struct progress progress_start(const char *label)
{
	struct progress progress = { .label = label, .terminal = isatty(STDERR_FILENO) };

	postpone(&progress);
	return progress;
}

bool progress_is_due(const struct progress *progress)
{
	return progress->label && ktime_get_ns() >= progress->due_ns;
}

void progress_show(struct progress *progress, u64 requests, double done)
{
	/* A line that wrapped could not be erased. */
	fprintf(stderr, progress->terminal ? ERASE_LINE "%.50s: " : "%s: ", progress->label);
	if (done >= 0)
		fprintf(stderr, "%.0f%%, ", done < 1 ? 100 * done : 100);
	fprintf(stderr, "%llu requests%s", requests, progress->terminal ? "" : "\n");
	progress->drawn = progress->terminal;
	postpone(progress);
}

void progress_end(struct progress *progress)
{
	if (progress->drawn)
		fputs(ERASE_LINE, stderr);
}
