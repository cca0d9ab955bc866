// SPDX-License-Identifier: GPL-2.0
/*
 * The pool allocator: slots of one size, and a stack of the freed ones threaded through them.
 *
 *   top ---------------------.
 *              .-----------. v
 *   [ live ][ free ][ live ][ free ][ live ][ never used           ]
 *                                           ^ fresh
 *
 * The slot freed last is reused first, while it is still in the CPU's cache. Fresh slots are taken
 * only when the stack is empty, so a new pool has no list to build.
 *
 * Invariant: each slot below `fresh` is live or is on the stack. A client can overwrite a link, so
 * one is believed only if the set of live slots, which lies outside the arena, agrees.
 * Costs: O(1), no search, and one bit a slot.
 */
#include "core/alloc/allocators.h"
#include "core/alloc/span.h"

/* A walk's cursor has room for two numbers of this many bits: a slot, and the steps taken. */
#define SLOT_BITS 28
#define MAX_SLOTS ((1ULL << SLOT_BITS) - 2)

enum { POOL_SIZE };

static const struct setting settings[] = {
	[POOL_SIZE] = { "size", "bytes in each object", .least = 1, .most = 1 << 30, .preset = 64 },
	{ NULL },
};

/* Slots may have any alignment. */
struct link {
	u32 slot;
} __attribute__((__packed__));

struct pool {
	struct bitset live;
	u64 slot_size;
	u64 slots;
	u64 fresh;
	u64 stacked;
	u64 top; /* if any are stacked */
};

static struct pool *pool_of(struct heap *heap)
{
	return (struct pool *)heap->state;
}

static u64 pool_slot_size(const struct spec *spec)
{
	return ALIGN(max_t(u64, spec->value[POOL_SIZE], sizeof(struct link)),
		     spec->value[SPEC_ALIGN]);
}

static void pool_pad(struct spec *spec, u64 bytes)
{
	spec->value[POOL_SIZE] = pool_slot_size(spec) + bytes;
}

static u64 pool_max_size(const struct spec *spec)
{
	return min(MAX_SLOTS * pool_slot_size(spec), ALLOCLAB_MAX_ARENA);
}

static u64 pool_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct pool) + bitset_bytes(size / pool_slot_size(spec));
}

static int pool_setup(struct heap *heap)
{
	struct pool *pool = pool_of(heap);

	pool->slot_size = pool_slot_size(&heap->spec);
	pool->slots = heap->size / pool->slot_size;
	bitset_init(&pool->live, pool + 1, pool->slots);
	return 0;
}

static volatile struct link *link_in(struct heap *heap, u64 slot)
{
	return (struct link *)(heap->memory + slot * pool_of(heap)->slot_size);
}

static bool is_freed(const struct pool *pool, u64 slot)
{
	return slot < pool->fresh && !bitset_has(&pool->live, slot);
}

static enum alloclab_status pool_alloc(struct heap *heap, const struct alloc_request *request,
				       struct block *block)
{
	struct pool *pool = pool_of(heap);
	u64 slot = pool->stacked ? pool->top : pool->fresh;

	if (request->size > pool->slot_size || !IS_ALIGNED(pool->slot_size, request->align))
		return ALLOCLAB_INVALID_ARGUMENT;
	if (pool->stacked) {
		if (!is_freed(pool, slot))
			return ALLOCLAB_CORRUPT;
		pool->top = link_in(heap, slot)->slot;
		pool->stacked--;
	} else if (slot < pool->slots) {
		pool->fresh++;
	} else {
		return ALLOCLAB_NO_MEMORY;
	}
	count_searched(heap, 1);
	bitset_add(&pool->live, slot);
	*block = (struct block){ slot * pool->slot_size, pool->slot_size };
	return ALLOCLAB_OK;
}

static enum alloclab_status pool_free(struct heap *heap, u64 offset, u64 *size)
{
	struct pool *pool = pool_of(heap);
	u64 slot = offset / pool->slot_size;

	if (offset % pool->slot_size || !bitset_has(&pool->live, slot))
		return ALLOCLAB_INVALID_FREE;
	bitset_remove(&pool->live, slot);
	link_in(heap, slot)->slot = pool->top;
	pool->top = slot;
	pool->stacked++;
	*size = pool->slot_size;
	return ALLOCLAB_OK;
}

static bool pool_resize(struct heap *heap, struct block *block, u64 size)
{
	return size <= block->size;
}

static void pool_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct pool *pool = pool_of(heap);
	u64 slot = offset / pool->slot_size;

	if (describe_tail(heap, pool->slots * pool->slot_size, offset, extent))
		return;
	extent->offset = min(slot, pool->fresh) * pool->slot_size;
	extent->size = (slot < pool->fresh ? 1 : pool->slots - pool->fresh) * pool->slot_size;
	extent->kind = bitset_has(&pool->live, slot) ? ALLOCLAB_EXTENT_LIVE : ALLOCLAB_EXTENT_FREE;
}

static void pool_gaps(struct heap *heap, struct gaps *gaps)
{
	struct pool *pool = pool_of(heap);
	u64 top = bitset_prev(&pool->live, pool->slots) + 1; /* BITSET_NONE gives 0 */

	gaps->top = top * pool->slot_size;
	gaps->free_bytes = (top - (pool->fresh - pool->stacked)) * pool->slot_size;
	gaps->largest = min(gaps->free_bytes, pool->slot_size);
}

static u64 pool_needs(struct heap *heap, u64 size)
{
	return pool_of(heap)->slot_size;
}

/* The stack from its top, and then the fresh slots as one block. */
static bool pool_walk(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct pool *pool = pool_of(heap);
	u64 steps = *cursor >> SLOT_BITS, slot = *cursor & GENMASK_ULL(SLOT_BITS - 1, 0);

	if (steps < pool->stacked) {
		if (steps && !is_freed(pool, slot))
			return false;
		slot = steps ? link_in(heap, slot)->slot : pool->top;
		if (!is_freed(pool, slot))
			return false;
	} else if (steps == pool->stacked && pool->fresh < pool->slots) {
		slot = pool->fresh;
	} else {
		return false;
	}
	pool_extent(heap, slot * pool->slot_size, &record->extent);
	*cursor = (steps + 1) << SLOT_BITS | slot;
	return true;
}

static bool pool_walk_bitmap(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct pool *pool = pool_of(heap);

	return describe_word(&pool->live, pool->fresh, pool->slot_size, cursor, &record->bits);
}

/* Goes `depth` slots down the stack, or as far as `stop_at` or a bad link. */
static u64 slot_at_depth(struct heap *heap, u64 depth, u64 stop_at, u64 *reached)
{
	u64 slot = pool_of(heap)->top;

	for (*reached = 0; *reached < depth && slot != stop_at; ++*reached) {
		if (!is_freed(pool_of(heap), slot))
			break;
		slot = link_in(heap, slot)->slot;
		cond_resched();
	}
	return slot;
}

static const char *pool_check(struct heap *heap)
{
	struct pool *pool = pool_of(heap);
	u64 live = bitset_count(&pool->live), last, depth;

	if (live == BITSET_NONE || live + pool->stacked != pool->fresh ||
	    bitset_next(&pool->live, pool->fresh) != BITSET_NONE)
		return "a slot is neither live, freed nor fresh";
	if (!pool->stacked)
		return NULL;
	/* If the links form a cycle, the last slot is also met sooner. */
	last = slot_at_depth(heap, pool->stacked - 1, BITSET_NONE, &depth);
	slot_at_depth(heap, pool->stacked - 1, last, &depth);
	if (!is_freed(pool, last) || depth != pool->stacked - 1)
		return "a link of the free list was overwritten";
	return NULL;
}

const struct allocator pool_allocator = {
	.name = "pool",
	.summary = "one object size; last freed, first reused",
	.settings = settings,
	.pad = pool_pad,
	.max_size = pool_max_size,
	.state_bytes = pool_state_bytes,
	.setup = pool_setup,
	.alloc = pool_alloc,
	.free = pool_free,
	.resize = pool_resize,
	.extent = pool_extent,
	.gaps = pool_gaps,
	.needs = pool_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = pool_walk,
	.walk[ALLOCLAB_WALK_BITMAP] = pool_walk_bitmap,
	.check = pool_check,
};
