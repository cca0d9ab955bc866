/* SPDX-License-Identifier: GPL-2.0 */
/* A report: one input run on several arenas in step, and written as a page that replays it. */
#ifndef ALLOCLAB_VIEW_WEB_REPORT_H
#define ALLOCLAB_VIEW_WEB_REPORT_H

#include "run/replay.h"

/* For alloclab_options.events: a request with more is shown only as a whole. */
#define REPORT_EVENTS (1U << 18)

/* What a screen and a browser's memory can hold. The last two count all arenas together. */
#define REPORT_MAX_ARENAS  6
#define REPORT_MAX_STEPS   5000000
#define REPORT_MAX_EXTENTS 20000000

struct report {
	struct source *source;
	const char *path; /* the input's, to read a script again for its comments */
	struct alloclab *labs[REPORT_MAX_ARENAS];
	const char *const *specs; /* as the user gave them */
	size_t count;

	/* These start as 0, and report_write() counts them. */
	u64 steps;
	u64 rejected;
};

/* Runs the whole source, and then writes the page. Rejections are told on standard error. */
int report_write(struct report *report, FILE *out, char *why);

#endif
