// SPDX-License-Identifier: GPL-2.0
/* Where events go: to the tracepoints, and to the arena's own log. */
#include "core/events.h"

#include "base/text.h"

int arena_check_log(u32 events, char *why)
{
	if (events <= ALLOCLAB_MAX_EVENTS)
		return 0;
	return explain(why, -EINVAL, "an arena keeps at most %u events", ALLOCLAB_MAX_EVENTS);
}

int arena_set_log(struct arena *arena, u32 events)
{
	struct alloclab_event *log = events ? env_alloc(events * sizeof(*log)) : NULL, *old;
	u64 old_capacity;

	if (events && !log)
		return -ENOMEM;
	if (log)
		env_watch(true);
	lock_briefly(&arena->lock);
	old = arena->log;
	old_capacity = arena->log_capacity;
	arena->log = log;
	arena->log_capacity = events;
	arena->logged = 0;
	unlock_briefly(&arena->lock);
	if (old)
		env_watch(false);
	env_free(old, old_capacity * sizeof(*old));
	return 0;
}

void arena_emit(struct arena *arena, const struct alloclab_event *event)
{
	lock_assert_held(&arena->lock);
	env_trace(arena->id, event);
	if (arena->log)
		arena->log[arena->logged++ % arena->log_capacity] = *event;
}

bool arena_next_event(const struct arena *arena, u64 *cursor, struct alloclab_event *event)
{
	if (*cursor >= arena->logged)
		return false;
	if (arena->logged - *cursor > arena->log_capacity)
		*cursor = arena->logged - arena->log_capacity;
	*event = arena->log[(*cursor)++ % arena->log_capacity];
	return true;
}
