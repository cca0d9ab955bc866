// SPDX-License-Identifier: GPL-2.0
/* Where events go: to the tracepoints, and to the arena's own log. */
#include "core/books.h"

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
