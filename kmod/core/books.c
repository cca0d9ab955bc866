// SPDX-License-Identifier: GPL-2.0
/* Where events go: to the tracepoints, and to the arena's own log. */
#include "core/books.h"

#include "base/text.h"

int books_check_log(u32 events, char *why)
{
	if (events <= ALLOCLAB_MAX_EVENTS)
		return 0;
	return explain(why, -EINVAL, "an arena keeps at most %u events", ALLOCLAB_MAX_EVENTS);
}

int books_set_log(struct books *books, u32 events)
{
	struct alloclab_event *log = events ? env_alloc(events * sizeof(*log)) : NULL, *old;
	u64 old_capacity;

	if (events && !log)
		return -ENOMEM;
	if (log)
		env_watch(true);
	lock_briefly(&books->lock);
	old = books->log;
	old_capacity = books->log_capacity;
	books->log = log;
	books->log_capacity = events;
	books->logged = 0;
	unlock_briefly(&books->lock);
	if (old)
		env_watch(false);
	env_free(old, old_capacity * sizeof(*old));
	return 0;
}

void books_emit(struct books *books, const struct alloclab_event *event)
{
	env_trace(books->id, event);
	if (books->log)
		books->log[books->logged++ % books->log_capacity] = *event;
}

bool books_next_event(const struct books *books, u64 *cursor, struct alloclab_event *event)
{
	if (*cursor >= books->logged)
		return false;
	if (books->logged - *cursor > books->log_capacity)
		*cursor = books->logged - books->log_capacity;
	*event = books->log[(*cursor)++ % books->log_capacity];
	return true;
}
