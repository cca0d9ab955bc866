/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pointer calls with an allocator compiled into them, for an arena that has no lock to take,
 * no ledger and no events. They keep the counts of a request that succeeds. One that does not has
 * changed nothing, and is put again in the ordinary way, which works out why.
 */
#ifndef ALLOCLAB_DIRECT_H
#define ALLOCLAB_DIRECT_H

#include "core/arena.h"

struct direct {
	void *(*alloc)(struct arena *arena, u64 size);
	void *(*realloc)(struct arena *arena, void *block, u64 size);
	enum alloclab_status (*free)(struct arena *arena, void *block);
};

/* NULL unless the arena's heap is a segfit of an alignment that has them. */
const struct direct *segfit_direct(const struct heap *heap);

static __always_inline void *direct_granted(struct arena *arena, struct block block, u64 old_size)
{
	struct alloclab_stats *stats = &arena->books.stats;

	stats->now.granted_bytes += block.size - old_size;
	if (unlikely(block.offset + block.size > stats->highest_byte))
		stats->highest_byte = block.offset + block.size;
	return arena->memory + block.offset;
}

static __always_inline void *direct_allocated(struct arena *arena, struct block block)
{
	arena->books.stats.allocs++;
	arena->books.stats.live_blocks++;
	return direct_granted(arena, block, 0);
}

static __always_inline void *direct_reallocated(struct arena *arena, struct block block,
						u64 old_size)
{
	arena->books.stats.reallocs++;
	return direct_granted(arena, block, old_size);
}

static __always_inline void direct_freed(struct arena *arena, u64 size)
{
	arena->books.stats.frees++;
	arena->books.stats.live_blocks--;
	arena->books.stats.now.granted_bytes -= size;
}

#endif
