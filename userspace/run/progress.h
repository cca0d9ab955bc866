/* SPDX-License-Identifier: GPL-2.0 */
/* Progress on standard error: one line redrawn on a terminal, or a line now and then in a log. */
#ifndef ALLOCLAB_RUN_PROGRESS_H
#define ALLOCLAB_RUN_PROGRESS_H

#include "base/env.h"

struct progress {
	const char *label;
	u64 due_ns;
	bool terminal;
	bool drawn;
};

/* With a NULL label it is never due. A short job ends before it is. */
struct progress progress_start(const char *label);
bool progress_is_due(const struct progress *progress);
/* `done` is from 0 to 1, or negative if unknown. */
void progress_show(struct progress *progress, u64 requests, double done);
void progress_end(struct progress *progress);

#endif
