/* SPDX-License-Identifier: GPL-2.0 */
/* What the spool says of the command's processes: their logs, and the programs that they ran. */
#ifndef ALLOCLAB_RECORD_PROCESSES_H
#define ALLOCLAB_RECORD_PROCESSES_H

#include "input/record/launch.h"
#include "util/word_list.h"

/* Some whole lines, in the spool. */
struct span {
	u64 offset;
	u32 size;
};

struct log {
	struct chunk *first; /* a copy, with no text */
	VECTOR(struct span) spans;
	u64 requests;
	bool open;	      /* its process is still running */
	struct log *previous; /* the same process's, before an exec and after one */
	struct log *next;
	words_t gaps;
};

struct exec {
	char *path;
	pid_t pid; /* 0 if it is not known */
	unsigned int gaps;
	u64 log_id;
	bool failed;
	struct log *by;	     /* who ran it; NULL for the command, and after vfork() */
	struct log *entered; /* NULL if the program was missed */
};

struct processes {
	VECTOR(struct log) logs;
	VECTOR(struct exec) execs; /* the first is the command's */
};

/*
 * Reads the spool once the command, whose process was `pid`, has ended. Children that outlive it
 * get a moment to end too; or, if `wait`, until we are interrupted.
 */
void processes_collect(struct processes *processes, const struct launch *launch,
		       const char *command, pid_t pid, bool wait);
void processes_destroy(struct processes *processes);

#endif
