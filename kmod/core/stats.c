// SPDX-License-Identifier: GPL-2.0
/* An arena's statistics, and what each byte of its footprint is. */
#include "core/stats.h"

#include "format/ratios.h"

static void add_gaps(struct alloclab_usage *usage, const struct gaps *gaps)
{
	usage->free_bytes = gaps->free_bytes + gaps->cached_or_dead;
	usage->largest_free = gaps->largest;
}

void stats_measure_peak(struct arena *arena)
{
	struct alloclab_stats *stats = &arena->stats;

	heap_gaps(arena->heap, &arena->gaps_at_peak);
	stats->at_peak = stats->now;
	add_gaps(&stats->at_peak, &arena->gaps_at_peak);
}

/* Gives the gaps too, unless the arena is collected. */
static void gather(struct arena *arena, struct alloclab_stats *stats, struct gaps *gaps)
{
	u64 reach = heap_reach(arena->heap);

	lock_assert_held(&arena->lock);
	if (arena->at_new_peak)
		stats_measure_peak(arena);
	*stats = arena->stats;
	stats->size = arena->size;
	stats->metadata_bytes = heap_metadata_bytes(&arena->spec, reach);
	for_each_heap(heap, arena->heap)
		if (heap->ops->stats)
			heap->ops->stats(heap, stats);
	stats->footprint_bytes = reach + stats->metadata_bytes;
	if (!knows_live_bytes(arena->flags))
		stats->now.requested_bytes = stats->now.granted_bytes;
	if (!arena_is_collected(arena)) {
		heap_gaps(arena->heap, gaps);
		add_gaps(&stats->now, gaps);
	}
}

void stats_gather(struct arena *arena, struct alloclab_stats *stats)
{
	struct gaps unwanted;

	gather(arena, stats, &unwanted);
}

void arena_stats(struct arena *arena, struct alloclab_stats *stats)
{
	lock_at_length(&arena->lock);
	stats_gather(arena, stats);
	unlock_at_length(&arena->lock);
}

/* The footprint is all that was ever needed, so what is not in use at this moment is a hole. */
static struct alloclab_footprint divide(const struct alloclab_stats *stats,
					const struct alloclab_usage *usage, const struct gaps *gaps)
{
	u64 in_use = gaps->top - gaps->slack - gaps->free_bytes;

	return (struct alloclab_footprint){
		.live = usage->requested_bytes,
		.rounding = usage->granted_bytes - usage->requested_bytes,
		.headers = in_use - gaps->cached_or_dead - usage->granted_bytes,
		.holes = stats->footprint_bytes - stats->metadata_bytes - in_use,
		.cached_or_dead = gaps->cached_or_dead,
		.metadata = stats->metadata_bytes,
	};
}

bool stats_next_footprint(struct arena *arena, u64 *cursor, struct alloclab_footprint *footprint)
{
	bool has_ledger = arena_has_ledger(arena);
	struct alloclab_stats stats;
	struct gaps gaps;

	if (*cursor > 1 || arena_is_collected(arena))
		return false;
	gather(arena, &stats, &gaps);
	*footprint = (*cursor)++ ? divide(&stats, &stats.now, &gaps) :
				   divide(&stats, &stats.at_peak, &arena->gaps_at_peak);
	if (!has_ledger)
		footprint->live = ALLOCLAB_NONE;
	if (!has_ledger || arena->flags & ALLOCLAB_PLUGIN) {
		footprint->rounding = ALLOCLAB_NONE;
		footprint->headers = ALLOCLAB_NONE;
		footprint->holes = ALLOCLAB_NONE;
		footprint->cached_or_dead = ALLOCLAB_NONE;
	}
	return true;
}

void count_refusal(struct arena *arena, enum alloclab_status status, u64 offset, u64 requested,
		   u64 needed)
{
	if (status == ALLOCLAB_NO_MEMORY) {
		arena->stats.failed++;
		arena_event(arena, FAIL, .requested = requested, .size = needed);
	} else {
		arena->stats.rejected++;
		arena_event(arena, REJECT, .offset = offset, .detail = status);
	}
}
