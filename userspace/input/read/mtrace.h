/* SPDX-License-Identifier: GPL-2.0 */
/* The mtrace format, for `alloclab record`, which writes it. */
#ifndef ALLOCLAB_READ_MTRACE_H
#define ALLOCLAB_READ_MTRACE_H

#include <stdbool.h>

/* A line `= WORD ...` is a mark. All but the first two are ours; readers skip those they lack. */
#define MARK_START   "Start"
#define MARK_END     "End"
#define MARK_FORMAT  "Format" /* this recording has an End, unless it was cut */
#define MARK_PROGRAM "Program"
#define MARK_EXEC    "Exec"
#define MARK_THREAD  "Thread"  /* the requests from here on are this thread's */
#define MARK_ALIGN   "Align"   /* of the next block that is handed out */
#define MARK_LACKS   "Lacks"   /* a sentence for the user */
#define MARK_STOPPED "Stopped" /* in recordings with no Format: the disk was full */

struct line;

struct mtrace_entry {
	const char *sign;
	unsigned long long address; /* NO_ADDRESS for a null pointer */
	unsigned long long size;
};

/* False for a line that is no request. */
bool mtrace_parse(const struct line *line, struct mtrace_entry *entry);

#endif
