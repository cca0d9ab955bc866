// SPDX-License-Identifier: GPL-2.0
/*
 * A named arena's event log, which exists only while some file wants it. A log that was always
 * there would keep the event hook on for every arena, and the per-CPU fast path off.
 */
#include "arenas.h"
#include "core/events.h"

static DEFINE_MUTEX(readers_lock); /* guards each arena's log_readers */

int event_log_join(struct kernel_arena *arena, u32 events, char *why)
{
	int error = arena_check_log(events, why);

	if (error)
		return error;
	mutex_lock(&readers_lock);
	if (!arena->log_readers)
		error = arena_set_log(&arena->core, events);
	arena->log_readers += !error;
	mutex_unlock(&readers_lock);
	return error ? explain(why, error, "there is no memory for %u events", events) : 0;
}

void event_log_leave(struct kernel_arena *arena)
{
	mutex_lock(&readers_lock);
	if (!--arena->log_readers)
		arena_set_log(&arena->core, 0);
	mutex_unlock(&readers_lock);
}
