// SPDX-License-Identifier: GPL-2.0
/*
 * Testing an arena's invariants. Each heap tests its own, and this file adds what must hold for
 * every manual allocator: its extents tile the arena, and agree with the counts and the ledger.
 */
#include "core/stats.h"

/* What the live blocks add up to. */
struct totals {
	u64 blocks;
	u64 granted;
	u64 requested; /* by the ledger */
};

static const char *check_live_block(struct arena *arena, const struct alloclab_extent *block,
				    struct totals *totals)
{
	const struct ledger_entry *entry = map_find(&arena->ledger, block->offset);
	u64 last = block->offset + block->size - 1;

	if (block->offset % arena->spec.value[SPEC_ALIGN])
		return "a live block is misaligned";
	if (last >= arena->stats.highest_byte || last >= reach_at(arena->heap, last))
		return "a live block lies above the highest byte ever in use";
	if (arena_has_ledger(arena) && !entry)
		return "a live block is missing from the ledger";
	if (entry && entry->requested > block->size)
		return "a live block is smaller than what was asked for";
	totals->blocks++;
	totals->granted += block->size;
	totals->requested += entry ? entry->requested : 0;
	return NULL;
}

static const char *check_extents(struct arena *arena, struct totals *totals)
{
	const char *broken = NULL;

	for (u64 offset = 0; offset < arena->size && !broken; cond_resched()) {
		struct alloclab_extent extent = heap_extent(arena->heap, offset);

		if (extent.offset != offset || !extent.size || extent.size > arena->size - offset)
			return "the extents leave a gap or overlap";
		if (extent.kind == ALLOCLAB_EXTENT_LIVE)
			broken = check_live_block(arena, &extent, totals);
		offset += extent.size;
	}
	return broken;
}

/* Each live block has an entry, so any more are of blocks that are not live. */
static const char *check_ledger(struct arena *arena, const struct totals *totals)
{
	if (arena->ledger.count != totals->blocks)
		return "the ledger holds a block that is not live";
	if (arena->stats.now.requested_bytes != totals->requested)
		return "the ledger's sizes do not add up to the statistics";
	if (arena->stats.peak_live_bytes < totals->requested)
		return "more bytes are live than at the peak";
	return NULL;
}

static const char *check_totals(struct arena *arena, const struct totals *totals)
{
	struct alloclab_stats stats;

	stats_gather(arena, &stats);
	if (totals->blocks != stats.live_blocks || totals->granted != stats.now.granted_bytes)
		return "the live blocks do not add up to the statistics";
	return arena_has_ledger(arena) ? check_ledger(arena, totals) : NULL;
}

/* The totals can be compared only if `still`: if no fast path is changing them. */
static const char *first_broken(struct arena *arena, bool still)
{
	const char *broken = heap_check(arena->heap);
	struct totals totals = { 0 };

	if (broken || arena_is_collected(arena))
		return broken;
	broken = check_extents(arena, &totals);
	return broken || !still ? broken : check_totals(arena, &totals);
}

/**
 * arena_check() - test every invariant
 * @arena: the arena
 * @why: receives the first invariant that is broken, or ""
 *
 * Return: true if all hold.
 */
bool arena_check(struct arena *arena, char *why)
{
	struct heap *heap = arena->heap;
	bool has_fast_path = arena->fast != &percpu_off;
	const char *broken;

	lock_at_length(&arena->lock);
	arena->origin = (struct alloclab_origin){ .pid = env_pid() };
	/* The lock does not stop the fast paths. Once stopped they miss, and wait for the lock. */
	broken = first_broken(arena, !has_fast_path || heap->ops->stop(heap));
	if (has_fast_path)
		heap->ops->resume(heap);
	explain_why(why, "%s", broken ? broken : "");
	unlock_at_length(&arena->lock);
	return !broken;
}
