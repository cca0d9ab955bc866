// SPDX-License-Identifier: GPL-2.0
/* Walks: an arena's extents, lists and events, a few records at a time. */
#include "core/stats.h"

/* The most steps of a walk for which a request may have to wait. */
#define STEPS_A_LOCK 32

static bool next_extent(struct arena *arena, u64 *cursor, struct alloclab_extent *extent)
{
	const struct ledger_entry *entry;

	if (*cursor >= arena->size)
		return false;
	arena->heap->ops->extent(arena->heap, *cursor, extent);
	*cursor = extent->offset + extent->size;
	entry = map_find(&arena->ledger, extent->offset);
	if (entry && extent->kind == ALLOCLAB_EXTENT_LIVE) {
		extent->requested = entry->requested;
		extent->origin = entry->origin;
	}
	return true;
}

static bool next_record(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *record)
{
	memset(record, 0, sizeof(*record));
	if (kind == ALLOCLAB_WALK_EXTENTS || kind == ALLOCLAB_WALK_BLOCKS)
		return next_extent(arena, cursor, &record->extent);
	if (kind == ALLOCLAB_WALK_EVENTS)
		return arena_next_event(arena, cursor, &record->event);
	if (kind == ALLOCLAB_WALK_FOOTPRINT)
		return stats_next_footprint(arena, cursor, &record->footprint);
	return kind < ALLOCLAB_WALK_END && heap_walk(arena->heap, kind, cursor, record);
}

static bool is_wanted(u32 kind, const union alloclab_record *record)
{
	switch (kind) {
	case ALLOCLAB_WALK_BLOCKS:
		return record->extent.kind == ALLOCLAB_EXTENT_LIVE;
	case ALLOCLAB_WALK_FREELIST:
		return record->extent.size != 0;
	case ALLOCLAB_WALK_BITMAP:
		return record->bits.count != 0;
	default:
		return true;
	}
}

/* Adds a few records to the *count already there. Returns false at the end of the walk. */
static bool take_steps(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *records,
		       u32 capacity, u32 *count)
{
	for (u32 step = 0; *count < capacity && step < STEPS_A_LOCK; step++) {
		if (!next_record(arena, kind, cursor, &records[*count]))
			return false;
		*count += is_wanted(kind, &records[*count]);
	}
	return true;
}

/**
 * arena_walk() - give the next records of a walk
 * @arena: the arena, whose lock is held for only a few records at a time
 * @kind: an enum alloclab_walk_kind
 * @cursor: 0 to start; it is moved on
 * @records: receives them
 * @capacity: the most to give
 *
 * Return: how many it gave, which is 0 at the end.
 */
u32 arena_walk(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *records,
	       u32 capacity)
{
	struct arena_lock *lock = &arena->lock;
	bool more = true;
	u32 count = 0;

	while (more && count < capacity) {
		/* A step to the next edge may pass millions of nil slots, so it yields. */
		if (kind == ALLOCLAB_WALK_EDGES || kind == ALLOCLAB_WALK_FOOTPRINT) {
			lock_at_length(lock);
			more = take_steps(arena, kind, cursor, records, capacity, &count);
			unlock_at_length(lock);
		} else {
			lock_briefly(lock);
			more = take_steps(arena, kind, cursor, records, capacity, &count);
			unlock_briefly(lock);
		}
		cond_resched();
	}
	return count;
}
