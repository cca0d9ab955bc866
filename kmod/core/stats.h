/* SPDX-License-Identifier: GPL-2.0 */
/* Counting and measuring an arena. The caller holds its lock. */
#ifndef ALLOCLAB_STATS_H
#define ALLOCLAB_STATS_H

#include "core/ledger.h"

void stats_gather(struct arena *arena, struct alloclab_stats *stats);
/* The step of ALLOCLAB_WALK_FOOTPRINT. The lock is held at length. */
bool stats_next_footprint(struct arena *arena, u64 *cursor, struct alloclab_footprint *footprint);
/* Measures the heap as it is now, as the peak. */
void stats_measure_peak(struct arena *arena);

/*
 * A peak is known to be over only when a request comes that does not raise the live bytes. Calling
 * this before each such request measures the heap once for each peak, not at each step up to it.
 */
static inline void stats_leave_peak(struct arena *arena)
{
	if (unlikely(arena->at_new_peak)) {
		stats_measure_peak(arena);
		arena->at_new_peak = false;
	}
}

static inline void stats_add_block(struct arena *arena, struct block block, u64 requested)
{
	arena->stats.live_blocks++;
	arena->stats.now.granted_bytes += block.size;
	count_reach(arena->heap, block.offset + block.size);
	if (arena_has_ledger(arena))
		ledger_add(arena, block, requested);
}

static inline void stats_remove_block(struct arena *arena, struct block block)
{
	arena->stats.live_blocks--;
	arena->stats.now.granted_bytes -= block.size;
	if (arena_has_ledger(arena))
		ledger_remove(arena, block.offset);
}

#endif
