// SPDX-License-Identifier: GPL-2.0
/* Looking at an arena without changing it: statistics, walks and the check. */
#include "core/layer/percpu.h"
#include "core/ledger.h"

/* The most steps of a walk for which a request may have to wait. */
#define STEPS_A_LOCK 32

static void gather_stats(struct arena *arena, struct alloclab_stats *stats)
{
	*stats = arena->books.stats;
	stats->metadata_bytes = heap_metadata_bytes(&arena->spec, stats->highest_byte);
	for (struct heap *heap = arena->heap; heap; heap = heap->inner)
		if (heap->ops->stats)
			heap->ops->stats(heap, stats);
	if (arena->plain)
		stats->now.requested_bytes = stats->now.granted_bytes;
	if (!arena_is_collected(arena))
		stats->now = arena_usage(arena, stats);
	if (arena->at_new_peak)
		stats->at_peak = stats->now;
	stats->size = arena->size;
	stats->footprint_bytes = stats->highest_byte + stats->metadata_bytes;
}

void arena_stats(struct arena *arena, struct alloclab_stats *stats)
{
	lock_at_length(&arena->books.lock);
	gather_stats(arena, stats);
	unlock_at_length(&arena->books.lock);
}

static bool next_extent(struct arena *arena, u64 *cursor, struct alloclab_extent *extent)
{
	const struct ledger_entry *entry;

	if (*cursor >= arena->size)
		return false;
	arena->heap->ops->extent(arena->heap, *cursor, extent);
	*cursor = extent->offset + extent->size;
	entry = map_find(&arena->books.ledger, extent->offset);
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
		return books_next_event(&arena->books, cursor, &record->event);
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

u32 arena_walk(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *records,
	       u32 capacity)
{
	struct arena_lock *lock = &arena->books.lock;
	bool more = true;
	u32 count = 0;

	while (more && count < capacity) {
		/* A step to the next edge may pass millions of nil slots, so it yields. */
		if (kind == ALLOCLAB_WALK_EDGES) {
			lock_at_length(lock);
			more = take_steps(arena, kind, cursor, records, capacity, &count);
			unlock_at_length(lock);
		} else {
			lock_briefly(lock);
			more = take_steps(arena, kind, cursor, records, capacity, &count);
			unlock_briefly(lock);
		}
		env_yield();
	}
	return count;
}

/* What must hold for every manual allocator: its extents tile the arena, and match the books. */
static const char *check_extents(struct arena *arena)
{
	struct books *books = &arena->books;
	struct alloclab_stats stats;
	u64 blocks = 0, bytes = 0;

	for (u64 offset = 0; offset < arena->size;) {
		struct alloclab_extent extent = heap_extent(arena->heap, offset);

		if (extent.offset != offset || !extent.size || extent.size > arena->size - offset)
			return "the extents leave a gap or overlap";
		if (extent.kind == ALLOCLAB_EXTENT_LIVE) {
			if (offset % arena->spec.value[SPEC_ALIGN])
				return "a live block is misaligned";
			if (books->has_ledger && !map_find(&books->ledger, offset))
				return "a live block is missing from the ledger";
			blocks++;
			bytes += extent.size;
		}
		offset += extent.size;
		env_yield();
	}
	/* The lock does not stop other CPUs' fast paths, so their counts may have moved on. */
	if (arena->fast != &percpu_off && env_shared(books->lock.shared))
		return NULL;
	gather_stats(arena, &stats);
	if (blocks != stats.live_blocks || bytes != stats.now.granted_bytes)
		return "the live blocks do not add up to the statistics";
	return NULL;
}

bool arena_check(struct arena *arena, char *why)
{
	const char *broken;

	lock_at_length(&arena->books.lock);
	arena->books.origin = (struct alloclab_origin){ .pid = env_pid() };
	broken = heap_check(arena->heap);
	if (!broken && !arena_is_collected(arena))
		broken = check_extents(arena);
	explain_why(why, "%s", broken ? broken : "");
	unlock_at_length(&arena->books.lock);
	return !broken;
}
