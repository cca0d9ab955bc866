// SPDX-License-Identifier: GPL-2.0
/*
 * The bump allocator: each block starts where the last one ended, and nothing is ever reused.
 *
 *   [ live ][ dead   ][ live ][ free                    ]
 *                             ^ next
 *
 * Placing a block needs only `next`. The block map remembers where each block starts and whether it
 * is live, so that a bad free can be refused and the heap can be drawn. Both count in granules, of
 * the SPEC's `align` bytes each.
 *
 * Invariant: everything from `next` on is one free block.
 * Costs: O(1) and no search; but the footprint is the sum of all that was ever asked for.
 */
#include "core/alloc/allocators.h"
#include "core/alloc/block_map.h"

struct bump {
	struct block_map map;
	u64 next;
};

static struct bump *bump_of(struct heap *heap)
{
	return (struct bump *)heap->state;
}

static u64 bump_max_size(const struct spec *spec)
{
	return max_arena_size(align_shift(spec));
}

static u64 bump_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct bump) + block_map_bytes(granules_in(size, align_shift(spec)));
}

static int bump_setup(struct heap *heap)
{
	struct bump *bump = bump_of(heap);
	u32 shift = align_shift(&heap->spec);

	block_map_init(&bump->map, bump + 1, granules_in(heap->size, shift), shift);
	return 0;
}

static enum alloclab_status bump_alloc(struct heap *heap, const struct alloc_request *request,
				       struct block *block)
{
	struct bump *bump = bump_of(heap);
	u32 shift = bump->map.shift;
	struct span span = {
		.at = ALIGN(bump->next, request->align >> shift),
		.size = granules_for(request->size, shift),
	};

	if (span_end(span) > bump->map.granules)
		return ALLOCLAB_NO_MEMORY;
	bump->next = span_end(span);
	block_map_add(&bump->map, span);
	*block = span_bytes(span, shift);
	return ALLOCLAB_OK;
}

static enum alloclab_status bump_free(struct heap *heap, u64 offset, u64 *size)
{
	struct block_map *map = &bump_of(heap)->map;
	struct span block = live_block_at(map, offset);

	if (!block.size)
		return ALLOCLAB_INVALID_FREE;
	mark_free(map, block);
	*size = block.size << map->shift;
	return ALLOCLAB_OK;
}

/* Any block can shrink, and its end then dies. Only the newest can grow. */
static bool bump_resize(struct heap *heap, struct block *block, u64 size)
{
	struct bump *bump = bump_of(heap);
	struct block_map *map = &bump->map;
	struct span old = live_block_at(map, block->offset);
	struct span new = { old.at, granules_for(size, map->shift) };

	if (new.size > old.size) {
		if (span_end(old) != bump->next || span_end(new) > map->granules)
			return false;
		block_map_join(map, bump->next);
		bump->next = span_end(new);
	}
	mark_free(map, old);
	block_map_add(map, new);
	*block = span_bytes(new, map->shift);
	return true;
}

static void bump_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct bump *bump = bump_of(heap);

	block_map_extent(heap, &bump->map, offset, extent);
	if (extent->kind == ALLOCLAB_EXTENT_FREE && offset < bump->next << bump->map.shift)
		extent->kind = ALLOCLAB_EXTENT_DEAD;
}

/* All that is not live is dead, and no request can have any of it. */
static void bump_gaps(struct heap *heap, struct gaps *gaps)
{
	struct bump *bump = bump_of(heap);

	gaps->top = bump->next << bump->map.shift;
	gaps->cached_or_dead = (bump->next - bump->map.used) << bump->map.shift;
}

/* The free list has one block at most. */
static bool bump_walk(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct bump *bump = bump_of(heap);

	if (*cursor || bump->next == bump->map.granules)
		return false;
	bump_extent(heap, bump->next << bump->map.shift, &record->extent);
	*cursor = 1;
	return true;
}

static const char *bump_check(struct heap *heap)
{
	struct bump *bump = bump_of(heap);
	const char *broken = block_map_check(&bump->map, false);

	if (!broken && hole_at(&bump->map, bump->next).size != bump->map.granules - bump->next)
		return "the space above the bump pointer is not one free block";
	return broken;
}

const struct allocator bump_allocator = {
	.name = "bump",
	.summary = "the next byte; a free reclaims nothing",
	.max_size = bump_max_size,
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
