/* SPDX-License-Identifier: GPL-2.0 */
/* Events, such as a split or a merge. Each goes to its tracepoint, and to the arena's own log. */
#ifndef ALLOCLAB_EVENTS_H
#define ALLOCLAB_EVENTS_H

#include "core/arena.h"

/* arena_event(arena, SPLIT, .offset = ...). With nobody watching, the fields cost nothing. */
#define arena_event(arena, name, ...)                                                              \
	do {                                                                                       \
		if (env_watched((arena)->log))                                                     \
			arena_emit(arena, &(struct alloclab_event){ .type = ALLOCLAB_EVENT_##name, \
								    __VA_ARGS__ });                \
	} while (0)

void arena_emit(struct arena *arena, const struct alloclab_event *event);

/* Refuses a log that is too long. */
int arena_check_log(u32 events, char *why);
/* Gives the arena a log of so many events, or none, in place of the one that it had. */
int arena_set_log(struct arena *arena, u32 events);
/* The step of ALLOCLAB_WALK_EVENTS. */
bool arena_next_event(const struct arena *arena, u64 *cursor, struct alloclab_event *event);

#endif
