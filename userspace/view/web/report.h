/* SPDX-License-Identifier: GPL-2.0 */
/* A report: one input run on several arenas in step, and written as a page that replays it. */
#ifndef ALLOCLAB_VIEW_REPORT_REPORT_H
#define ALLOCLAB_VIEW_REPORT_REPORT_H

#include "run/replay.h"

/* For alloclab_options.events: a request with more is shown only as a whole. */
#define REPORT_EVENTS (1U << 18)

/* What a screen and a browser's memory can hold. The last two count all lanes together. */
#define REPORT_MAX_LANES   6
#define REPORT_MAX_STEPS   5000000
#define REPORT_MAX_EXTENTS 20000000

struct report;

/* Neither the source nor the arenas are taken over. */
struct report *report_new(struct source *source, struct alloclab *const *labs, size_t count);
void report_free(struct report *report);

/* Runs the whole source. Rejected requests are told on standard error, and counted. */
int report_record(struct report *report, char *why);
u64 report_steps(const struct report *report);
u64 report_rejected(const struct report *report);

/*
 * `path` is the input's, from which a script's comments are taken if it can be read again. `specs`
 * are the arenas', as the user gave them.
 */
int report_write(struct report *report, const char *path, const char *const *specs, FILE *out,
		 char *why);

#endif
