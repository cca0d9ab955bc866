// SPDX-License-Identifier: GPL-2.0
/* Hands each of the core's events to its tracepoint. */
#include "base/env.h"

#define CREATE_TRACE_POINTS
#include "tracepoints.h"

DEFINE_STATIC_KEY_FALSE(env_watchers);

int watch_start(void)
{
	env_watch(true);
	return 0;
}

void watch_stop(void)
{
	env_watch(false);
}

void env_trace(u32 arena, const struct alloclab_event *event)
{
	u64 offset = event->offset, size = event->size, other = event->other;

	switch (event->type) {
	case ALLOCLAB_EVENT_ALLOC:
		return trace_alloclab_alloc(arena, offset, size, event->requested);
	case ALLOCLAB_EVENT_FREE:
		return trace_alloclab_free(arena, offset, size);
	case ALLOCLAB_EVENT_REALLOC:
		return trace_alloclab_realloc(arena, offset, size, event->requested, other);
	case ALLOCLAB_EVENT_FAIL:
		return trace_alloclab_fail(arena, event->requested);
	case ALLOCLAB_EVENT_REJECT:
		return trace_alloclab_reject(arena, offset, event->detail);
	case ALLOCLAB_EVENT_RECLAIM:
		return trace_alloclab_reclaim(arena, offset, size);
	case ALLOCLAB_EVENT_SPLIT:
		return trace_alloclab_split(arena, offset, size, other);
	case ALLOCLAB_EVENT_MERGE:
		return trace_alloclab_merge(arena, offset, size, other);
	case ALLOCLAB_EVENT_SLAB_GROW:
		return trace_alloclab_slab_grow(arena, offset, size, other);
	case ALLOCLAB_EVENT_SLAB_SHRINK:
		return trace_alloclab_slab_shrink(arena, offset, size, other);
	case ALLOCLAB_EVENT_REFILL:
		return trace_alloclab_refill(arena, offset, size, other);
	case ALLOCLAB_EVENT_DRAIN:
		return trace_alloclab_drain(arena, offset, size, other);
	case ALLOCLAB_EVENT_PHASE:
		return trace_alloclab_phase(arena, event->detail);
	case ALLOCLAB_EVENT_MARK:
		return trace_alloclab_mark(arena, offset, size, event->detail);
	case ALLOCLAB_EVENT_COPY:
		return trace_alloclab_copy(arena, offset, size, other);
	case ALLOCLAB_EVENT_COUNT:
		return trace_alloclab_count(arena, offset, other);
	case ALLOCLAB_EVENT_EDGE:
		return trace_alloclab_edge(arena, offset, event->requested, other);
	case ALLOCLAB_EVENT_PAUSE:
		return trace_alloclab_pause(arena, size, other);
	}
}
