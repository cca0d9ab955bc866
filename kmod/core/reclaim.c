// SPDX-License-Identifier: GPL-2.0
/* Freeing the blocks that a client leaves behind. The ledger says which are its own. */
#include "core/serve.h"

/* Frees the block at `offset` if it is the owner's, and returns where the next extent starts. */
static u64 reclaim_extent(struct arena *arena, u64 offset, u64 owner)
{
	struct alloclab_extent extent = heap_extent(arena->heap, offset);
	const struct ledger_entry *entry = map_find(&arena->books.ledger, extent.offset);
	struct block block = { extent.offset, 0 };

	if (entry && entry->owner == owner) {
		ledger_leave_peak(arena);
		arena->books.origin = (struct alloclab_origin){ .pid = entry->origin.pid };
		arena->heap->ops->free(arena->heap, block.offset, &block.size);
	}
	if (block.size) {
		note_returned(&arena->books, block, true);
		books_event(&arena->books, RECLAIM, .offset = block.offset, .size = block.size);
	}
	return extent.offset + extent.size;
}

void arena_reclaim(struct arena *arena, u64 owner)
{
	if (!arena->books.has_ledger || arena_is_collected(arena))
		return;
	for (u64 offset = 0; offset < arena->size;) {
		lock_briefly(&arena->books.lock);
		offset = reclaim_extent(arena, offset, owner);
		unlock_briefly(&arena->books.lock);
		env_yield();
	}
}
