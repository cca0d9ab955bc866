// SPDX-License-Identifier: GPL-2.0
/*
 * The guard: a layer over any manual allocator that makes misuse of a block show.
 *
 *   live    [ cc cc cc cc | payload              | cc cc cc cc cc ]
 *   freed   [ cc cc cc cc | 6b 6b 6b 6b 6b 6b 6b | cc cc cc cc cc ]
 *
 * Red zones lie on both sides of the bytes that were asked for, and an overflow changes them. A
 * freed block is poisoned and waits in a quarantine, first in first out, so that a write through a
 * stale pointer changes the poison and not someone else's block. A realloc always moves.
 *
 * The guard keeps nothing in the arena but those patterns. The ledger says which payloads are live,
 * how large they are and who asked for them.
 *
 * Invariant: each live block of the heap beneath has a payload in the ledger, or is in quarantine.
 * Costs: two red zones a block, and a free takes time in proportion to the block's size.
 */
#include "core/layer/guard.h"

/* The ring of freed blocks grows with the arena, within these limits. */
#define MOST_HELD_BLOCKS 4096ULL
#define LEAST_REMEMBERED 32ULL

/* Each free also looks at the latest blocks in quarantine, which is where stale pointers point. */
#define RECENT_BLOCKS 4ULL
#define RECENT_BYTES  (16 << 10)

/* The front red zone is the block's alignment, so its payload is at one of a few places. */
static bool find_payload(struct heap *heap, const struct alloclab_extent *outer,
			 struct guarded *block)
{
	for (u64 front = guard_of(heap)->zone; front < outer->size; front *= 2) {
		const struct ledger_entry *entry =
			map_find(&heap->arena->ledger, outer->offset + front);

		if (entry) {
			*block = (struct guarded){ .outer = { outer->offset, outer->size },
						   .payload = outer->offset + front,
						   .requested = entry->requested,
						   .allocated = entry->origin };
			return true;
		}
	}
	return false;
}

bool guard_find_live(struct heap *heap, u64 offset, struct guarded *block)
{
	struct alloclab_extent outer = heap_extent(heap->inner, offset);

	return outer.kind == ALLOCLAB_EXTENT_LIVE && find_payload(heap, &outer, block);
}

/* ---- The quarantine ---- */

static void report_later(struct guard *guard, enum alloclab_status status)
{
	if (!guard->pending)
		guard->pending = status;
}

static void release_oldest(struct heap *heap, u32 op)
{
	struct guard *guard = guard_of(heap);
	const struct guarded *block = guard_freed(guard, guard->released++);
	u64 size = 0;

	heap_work(heap, 1 + block->outer.size / 64);
	report_later(guard, guard_inspect(heap, block, true, op));
	guard->held_bytes -= block->outer.size;
	arena_event(heap->arena, DRAIN, .offset = block->outer.offset, .size = block->outer.size,
		    .other = block->outer.size);
	report_later(guard, heap_free(heap->inner, block->outer.offset, &size));
}

static void scan_recent(struct heap *heap)
{
	struct guard *guard = guard_of(heap);
	u64 blocks = min(guard->frees - guard->released, RECENT_BLOCKS);

	for (u64 age = 1; age <= blocks; age++) {
		const struct guarded *block = guard_freed(guard, guard->frees - age);
		enum alloclab_status status;

		if (block->outer.size > RECENT_BYTES)
			continue;
		status = guard_inspect(heap, block, true, ALLOCLAB_FREE);
		if (status)
			guard_paint(heap, block, true);
		report_later(guard, status);
	}
}

/* The newest block is always held, however large. */
static void hold(struct heap *heap, const struct guarded *block)
{
	struct guard *guard = guard_of(heap);

	while (guard->released < guard->frees &&
	       (guard->frees - guard->released == guard->capacity ||
		guard->held_bytes + block->outer.size > quarantine_limit(heap)))
		release_oldest(heap, ALLOCLAB_FREE);
	guard_paint(heap, block, true);
	*guard_freed(guard, guard->frees++) = *block;
	guard->held_bytes += block->outer.size;
}

/* ---- Requests ---- */

/* Gives up the quarantine, twice as much of it at each try, before it gives up the request. */
static enum alloclab_status take_outer(struct heap *heap, const struct alloc_request *request,
				       struct block *outer)
{
	struct guard *guard = guard_of(heap);

	for (u64 batch = 1;; batch *= 2) {
		enum alloclab_status status = heap_alloc(heap->inner, request, outer);

		if (status != ALLOCLAB_NO_MEMORY || guard->released == guard->frees)
			return status;
		for (u64 i = 0; i < batch && guard->released < guard->frees; i++)
			release_oldest(heap, ALLOCLAB_ALLOC);
	}
}

static enum alloclab_status guard_alloc(struct heap *heap, const struct alloc_request *request,
					struct block *block)
{
	u64 zone = guard_of(heap)->zone, front = max(zone, request->align);
	struct guarded taken = { .requested = request->size };
	struct alloc_request padded = *request;
	enum alloclab_status status;

	padded.size += front + zone;
	if (padded.size > heap->size)
		return ALLOCLAB_NO_MEMORY;
	status = take_outer(heap, &padded, &taken.outer);
	if (status)
		return status;
	taken.payload = taken.outer.offset + front;
	guard_paint(heap, &taken, false);
	count_reach(heap, outer_end(&taken));
	*block = (struct block){ taken.payload, request->size };
	return ALLOCLAB_OK;
}

/* A damaged block is freed all the same: the status tells of the damage. */
static enum alloclab_status guard_free(struct heap *heap, u64 offset, u64 *size)
{
	struct guard *guard = guard_of(heap);
	enum alloclab_status status;
	struct guarded block;

	if (!guard_find_live(heap, offset, &block) || block.payload != offset)
		return ALLOCLAB_INVALID_FREE;
	*size = payload_size(&block);
	scan_recent(heap);
	status = guard_inspect(heap, &block, false, ALLOCLAB_FREE);
	block.freed = heap->arena->origin;
	hold(heap, &block);
	if (!status) {
		status = guard->pending;
		guard->pending = ALLOCLAB_OK;
	}
	return status;
}

static void guard_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct guarded block;
	u64 end;

	heap->inner->ops->extent(heap->inner, offset, extent);
	if (extent->kind != ALLOCLAB_EXTENT_LIVE)
		return;
	if (!find_payload(heap, extent, &block)) {
		extent->kind = ALLOCLAB_EXTENT_QUARANTINE;
		return;
	}
	end = block.payload + payload_size(&block);
	if (offset < block.payload) {
		extent->kind = ALLOCLAB_EXTENT_METADATA;
		end = block.payload;
	} else if (offset < end) {
		extent->offset = block.payload;
	} else {
		extent->kind = ALLOCLAB_EXTENT_METADATA;
		extent->offset = end;
		end = outer_end(&block);
	}
	extent->size = end - extent->offset;
}

static void guard_gaps(struct heap *heap, struct gaps *gaps)
{
	heap_gaps(heap->inner, gaps);
	gaps->cached_or_dead += guard_of(heap)->held_bytes;
}

static u64 guard_needs(struct heap *heap, u64 size)
{
	return heap_needs(heap->inner, size + 2 * guard_of(heap)->zone);
}

/* ---- Setting up ---- */

static u64 zone_bytes(const struct spec *spec)
{
	return max(spec->value[SPEC_ALIGN], GUARD_ZONE);
}

static u32 reported_shift(const struct spec *spec)
{
	return __ffs64(min(spec->value[SPEC_ALIGN], GUARD_ZONE));
}

static u64 ring_capacity(u64 size)
{
	return clamp(size / 256, LEAST_REMEMBERED, MOST_HELD_BLOCKS);
}

static void guard_inner(const struct spec *spec, struct spec *inner)
{
	*inner = *spec;
	inner->value[SPEC_GUARD] = false;
	if (spec->allocator->pad)
		spec->allocator->pad(inner, 2 * zone_bytes(spec));
}

static u64 guard_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct guard) + ring_capacity(size) * sizeof(struct guarded) +
	       bitmap_words(size >> reported_shift(spec)) * sizeof(u64);
}

static int guard_setup(struct heap *heap)
{
	struct guard *guard = guard_of(heap);

	guard->zone = zone_bytes(&heap->spec);
	guard->shift = reported_shift(&heap->spec);
	guard->capacity = ring_capacity(heap->size);
	guard->freed = (struct guarded *)(guard + 1);
	guard->reported = (unsigned long *)(guard->freed + guard->capacity);
	return 0;
}

const struct allocator guard_layer = {
	.name = "guard",
	.inner = guard_inner,
	.state_bytes = guard_state_bytes,
	.setup = guard_setup,
	.alloc = guard_alloc,
	.free = guard_free,
	.misuse = guard_misuse,
	.extent = guard_extent,
	.gaps = guard_gaps,
	.needs = guard_needs,
	.walk[ALLOCLAB_WALK_FAULTS] = guard_next_fault,
	.check = guard_check,
};
