// SPDX-License-Identifier: GPL-2.0
/*
 * Taking back what a client leaves behind: its blocks, and the space that it took in the tables.
 *
 * The ledger says whose a block is, but cannot list one owner's. So each owner marks the small
 * regions in which it takes blocks, and only those are searched. That costs a free nothing, leaves
 * the ledger's entries small, and frees the blocks in order of address.
 */
#include "core/stats.h"

#define REGION_ORDER 6 /* a block can start at 64 places in a region */

static u64 owner_bytes(u64 regions)
{
	return sizeof(struct owner) + bitset_bytes(regions);
}

/* For a manual arena with a ledger. Returns NULL if there is no memory. */
struct owner *owner_create(const struct arena *arena)
{
	u32 shift = __ffs64(arena->spec.value[SPEC_ALIGN]) + REGION_ORDER;
	/* Enough for a search that starts after the last region. */
	u64 regions = (arena->size >> shift) + 2;
	struct owner *owner = env_alloc(owner_bytes(regions));

	if (!owner)
		return NULL;
	owner->shift = shift;
	bitset_init(&owner->regions, owner + 1, regions);
	return owner;
}

static void reclaim_block(struct arena *arena, u64 offset, u32 pid)
{
	struct block block = { offset, 0 };

	stats_leave_peak(arena);
	arena->origin = (struct alloclab_origin){ .pid = pid };
	heap_free(arena->heap, offset, &block.size);
	if (!block.size)
		return;
	stats_remove_block(arena, block);
	arena_event(arena, RECLAIM, .offset = offset, .size = block.size);
}

/* Frees the owner's first block in [offset, end), and returns where to look for the next. */
static u64 reclaim_first(struct arena *arena, const struct owner *owner, u64 offset, u64 end)
{
	u64 align = arena->spec.value[SPEC_ALIGN];

	for (; offset < end; offset += align) {
		const struct ledger_entry *entry = map_find(&arena->ledger, offset);

		if (entry && entry->owner == owner) {
			u64 next = offset + max(ALIGN_DOWN(entry->requested, align), align);

			reclaim_block(arena, offset, entry->origin.pid);
			return next;
		}
	}
	return end;
}

/* Frees each block that the ledger gives to `owner`, and then the owner itself. */
void arena_reclaim(struct arena *arena, struct owner *owner)
{
	for (u64 region = 0; (region = bitset_next(&owner->regions, region)) != BITSET_NONE;) {
		u64 offset = region++ << owner->shift, end = region << owner->shift;

		while (offset < end) {
			lock_briefly(&arena->lock);
			offset = reclaim_first(arena, owner, offset, end);
			unlock_briefly(&arena->lock);
			cond_resched();
		}
	}
	env_free(owner, owner_bytes(owner->regions.bits));
}

/* Gives back the unused space in the ledger, or among a collector's roots. */
void arena_trim(struct arena *arena)
{
	lock_at_length(&arena->lock);
	ledger_trim(arena);
	if (arena->heap->ops->trim)
		arena->heap->ops->trim(arena->heap);
	unlock_at_length(&arena->lock);
}

/* Empties the cache of a CPU that has gone offline, or of ALL_CPUS. */
void arena_drain(struct arena *arena, int cpu)
{
	might_sleep();
	for_each_heap(heap, arena->heap)
		if (heap->ops->drain)
			heap->ops->drain(heap, cpu);
}
