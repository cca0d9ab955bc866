// SPDX-License-Identifier: GPL-2.0
/* Following an arena's events. */
#include "view/text/events.h"

#define RECORDS_AT_ONCE 128

static bool gives_back(const struct alloclab_event *event)
{
	return event->type == ALLOCLAB_EVENT_MERGE || event->type == ALLOCLAB_EVENT_SLAB_SHRINK ||
	       event->type == ALLOCLAB_EVENT_DRAIN;
}

/* A block that a realloc lands in must first have been given back. */
static bool freed_space_for(const struct alloclab_event *earlier,
			    const struct alloclab_event *event)
{
	return event->type == ALLOCLAB_EVENT_REALLOC &&
	       earlier->offset < event->offset + event->size &&
	       event->offset < earlier->offset + earlier->size;
}

/*
 * The arena announces a free once it has succeeded, and so after the merges that it caused. A
 * reader expects the cause first.
 */
static void append(struct events *events, const struct alloclab_event *event)
{
	struct alloclab_event *place = vector_push(&events->latest);

	if (event->type == ALLOCLAB_EVENT_FREE || event->type == ALLOCLAB_EVENT_REALLOC) {
		for (; place > events->latest.items && gives_back(place - 1) &&
		       !freed_space_for(place - 1, event);
		     place--)
			place[0] = place[-1];
	}
	*place = *event;
}

int events_read(struct events *events, struct alloclab *lab)
{
	union alloclab_record records[RECORDS_AT_ONCE];
	u64 start = events->cursor;
	int count;

	events->latest.count = 0;
	/* A short piece means that we have caught up; a busy arena may never give an empty one. */
	do {
		count = alloclab_walk(lab, ALLOCLAB_WALK_EVENTS, &events->cursor, records,
				      RECORDS_AT_ONCE);
		for (int i = 0; i < count; i++)
			append(events, &records[i].event);
	} while (count == RECORDS_AT_ONCE && events->latest.count < ALLOCLAB_MAX_EVENTS);
	events->lost = events->cursor - start - events->latest.count;
	return count < 0 ? count : 0;
}
