// SPDX-License-Identifier: GPL-2.0
/*
 * A named arena's event log, which exists only while some file wants it. A log that was always
 * there would keep the event hook on for every arena, and the per-CPU fast path off.
 */
#include "arenas.h"

static DEFINE_MUTEX(readers_lock); /* guards each arena's log_readers */

/* Gives the books this log, which may be none, and frees the one that they had. */
static void replace_log(struct books *books, struct alloclab_event *log, u64 capacity)
{
	lock_briefly(&books->lock);
	swap(books->log, log);
	swap(books->log_capacity, capacity);
	books->logged = 0;
	unlock_briefly(&books->lock);
	env_free(log, capacity * sizeof(*log));
}

static int start_log(struct books *books, u32 events)
{
	struct alloclab_event *log = env_alloc(events * sizeof(*log));

	if (!log)
		return -ENOMEM;
	env_watch(true);
	replace_log(books, log, events);
	return 0;
}

int event_log_join(struct kernel_arena *arena, u32 events, char *why)
{
	int error = 0;

	if (events > ALLOCLAB_MAX_EVENTS)
		return explain(why, -EINVAL, "an arena keeps at most %u events",
			       ALLOCLAB_MAX_EVENTS);
	mutex_lock(&readers_lock);
	if (!arena->log_readers)
		error = start_log(&arena->core.books, events);
	arena->log_readers += !error;
	mutex_unlock(&readers_lock);
	return error ? explain(why, error, "there is no memory for %u events", events) : 0;
}

void event_log_leave(struct kernel_arena *arena)
{
	mutex_lock(&readers_lock);
	if (!--arena->log_readers) {
		replace_log(&arena->core.books, NULL, 0);
		env_watch(false);
	}
	mutex_unlock(&readers_lock);
}
