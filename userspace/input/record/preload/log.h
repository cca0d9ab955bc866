/* SPDX-License-Identifier: GPL-2.0 */
/* One process's log. Nothing here allocates, or changes errno. */
#ifndef ALLOCLAB_RECORD_PRELOAD_LOG_H
#define ALLOCLAB_RECORD_PRELOAD_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !__GLIBC_PREREQ(2, 35)
#error "alloclab needs glibc 2.35 or later, for _dl_find_object()"
#endif

#pragma GCC visibility push(hidden)

/* The other models may call malloc(). */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* A call that gave `to` for `from`. An allocation has no `from`. */
struct call {
	const void *caller;
	const void *from;
	const void *to;
	size_t size;
	size_t align; /* 0 if it asked for none */
};

/* Before any thread. A process that never allocates still gets a log, as a sign that we got in. */
void log_start(uint64_t ticket);

void log_lock(void);
void log_unlock(void);
/* These two need the lock. */
void log_call(const struct call *call);
void log_free(const void *caller, const void *block);

/* Adds an enum spool_gap to this log, and to those of the children that it forks. */
void log_gap(unsigned int gap);
/* The process is about to exit, or to try an exec. */
void log_finish(bool exiting);
/* What a chunk's `log` would be; 0 in a child that shares its parent's memory. */
uint64_t log_id(void);

#pragma GCC visibility pop

#endif
