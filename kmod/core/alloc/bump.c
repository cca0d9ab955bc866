// SPDX-License-Identifier: GPL-2.0
/*
 * The bump allocator: each block starts where the last one ended, and nothing is ever reused.
 *
 *   [ live ][ dead   ][ live ][ free                    ]
 *                             ^ next
 *
 * Placing a block needs only `next`. The tiling is there so that a bad free can be refused.
 *
 * Invariant: everything from `next` on is one free block.
 * Costs: O(1) and no search; but the footprint is the sum of all that was ever asked for.
 */
#include "core/alloc/allocators.h"
#include "core/alloc/tiling.h"

struct bump {
	struct tiling tiling;
	u64 next; /* a granule */
	u64 live_bytes;
};

static struct bump *bump_of(struct heap *heap)
{
	return (struct bump *)heap->state;
}

static u64 bump_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct bump) + tiling_bytes(size, align_shift(spec));
}

static int bump_setup(struct heap *heap)
{
	struct bump *bump = bump_of(heap);

	tiling_init(&bump->tiling, (u64 *)(bump + 1), heap->size, align_shift(&heap->spec));
	return 0;
}

static enum alloclab_status bump_alloc(struct heap *heap, const struct alloc_request *request,
				       struct block *block)
{
	struct bump *bump = bump_of(heap);
	u32 shift = bump->tiling.shift;
	struct span span = { ALIGN(bump->next, request->align >> shift),
			     granules_for(request->size, shift) };

	if (span_end(span) > bump->tiling.granules)
		return ALLOCLAB_NO_MEMORY;
	bump->next = span_end(span);
	bitset_add(&bump->tiling.starts, span.at);
	bitset_add(&bump->tiling.starts, bump->next);
	bitset_add(&bump->tiling.live, span.at);
	*block = (struct block){ span.at << shift, span.size << shift };
	bump->live_bytes += block->size;
	return ALLOCLAB_OK;
}

static enum alloclab_status bump_free(struct heap *heap, u64 offset, u64 *size)
{
	struct tiling *tiling = &bump_of(heap)->tiling;

	if (!tiling_is_live(tiling, offset))
		return ALLOCLAB_INVALID_FREE;
	bitset_remove(&tiling->live, offset >> tiling->shift);
	*size = tiling_block(tiling, offset >> tiling->shift).size << tiling->shift;
	bump_of(heap)->live_bytes -= *size;
	return ALLOCLAB_OK;
}

/* Any block can shrink, and its end then dies. Only the newest can grow. */
static bool bump_resize(struct heap *heap, struct block *block, u64 size)
{
	struct bump *bump = bump_of(heap);
	u32 shift = bump->tiling.shift;
	u64 old_end = (block->offset + block->size) >> shift;
	u64 end = granules_for(block->offset + size, shift);

	if (end > old_end) {
		if (old_end != bump->next || end > bump->tiling.granules)
			return false;
		bitset_remove(&bump->tiling.starts, old_end);
		bump->next = end;
	}
	bitset_add(&bump->tiling.starts, end);
	bump->live_bytes += (end - old_end) << shift;
	block->size = (end << shift) - block->offset;
	return true;
}

static void bump_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct bump *bump = bump_of(heap);
	bool reached = offset >> bump->tiling.shift < bump->next;

	tiling_extent(heap, &bump->tiling, offset,
		      reached ? ALLOCLAB_EXTENT_DEAD : ALLOCLAB_EXTENT_FREE, extent);
}

/* All that is not live is dead, and no request can have any of it. */
static void bump_gaps(struct heap *heap, struct gaps *gaps)
{
	struct bump *bump = bump_of(heap);

	gaps->top = bump->next << bump->tiling.shift;
	gaps->cached_or_dead = gaps->top - bump->live_bytes;
}

static bool bump_walk(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct bump *bump = bump_of(heap);

	if (*cursor || bump->next == bump->tiling.granules)
		return false;
	bump_extent(heap, bump->next << bump->tiling.shift, &record->extent);
	*cursor = 1;
	return true;
}

static const char *bump_check(struct heap *heap)
{
	struct bump *bump = bump_of(heap);
	struct tiling *tiling = &bump->tiling;
	const char *broken = tiling_check(tiling);
	u64 live = 0;

	if (broken)
		return broken;
	if (bump->next != tiling->granules &&
	    (!tiling_is_hole(tiling, bump->next) ||
	     span_end(tiling_block(tiling, bump->next)) != tiling->granules))
		return "the space above the bump pointer is not one free block";
	for (u64 at = 0; (at = bitset_next(&tiling->live, at)) != BITSET_NONE; at++, cond_resched())
		live += tiling_block(tiling, at).size << tiling->shift;
	return live == bump->live_bytes ? NULL : "the count of live bytes differs from the blocks";
}

const struct allocator bump_allocator = {
	.name = "bump",
	.summary = "the next byte; a free reclaims nothing",
	.max_size = tiling_max_size,
	.state_bytes = bump_state_bytes,
	.setup = bump_setup,
	.alloc = bump_alloc,
	.free = bump_free,
	.resize = bump_resize,
	.extent = bump_extent,
	.gaps = bump_gaps,
	.walk[ALLOCLAB_WALK_FREELIST] = bump_walk,
	.check = bump_check,
};
