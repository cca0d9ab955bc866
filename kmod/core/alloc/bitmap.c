// SPDX-License-Identifier: GPL-2.0
/*
 * The bitmap allocator: the arena is cut into chunks, and a block is the lowest run of free ones.
 *
 *   used     1 1 1 0 0 1 1 1 1 0 0 0 0 0
 *   starts   1 0 0 0 0 1 0 1 0 0 0 0 0 0     tells neighbouring blocks apart
 *
 * A free clears the block's bits, which is all that it takes to merge it with the free runs beside
 * it. Nothing is kept in the arena.
 *
 * Invariants: each run of used chunks begins with a start, and each start is a used chunk.
 * Costs: `searched` counts the free runs that a scan from chunk 0 would look at. The scan is not
 * really made: an index of the free runs gives the same run and the same count in O(log n). Marking
 * a block takes a step for each 64 chunks. On average, each block wastes half a chunk.
 */
#include "core/alloc/allocators.h"
#include "core/alloc/address_index.h"

enum { CHUNK, ROUND };
enum { ROUND_EXACT, ROUND_POW2 };

static const struct setting settings[] = {
	[CHUNK] = { "chunk", "bytes that one bit stands for", .least = 1, .most = 1 << 30,
		    .pow2 = true, .preset = 1024 },
	[ROUND] = { "round", "how many chunks a request takes", CHOICES("exact", "pow2") },
	{ NULL },
};

struct bitmap {
	struct bitset used;
	struct bitset starts;
	struct address_index index;
	u64 chunks;
	u64 used_chunks;
	u32 shift;
};

static struct bitmap *bitmap_of(struct heap *heap)
{
	return (struct bitmap *)heap->state;
}

/* ---- Reading the bits ---- */

/* The free chunks from `at` up to the next used one. */
static inline struct span run_from(const struct bitmap *map, u64 at)
{
	return (struct span){ at, min(bitset_next(&map->used, at), map->chunks) - at };
}

/* The free chunks from the last used one up to `end`. */
static inline struct span run_up_to(const struct bitmap *map, u64 end)
{
	u64 at = end ? bitset_prev(&map->used, end - 1) + 1 : 0; /* BITSET_NONE gives 0 */

	return (struct span){ at, end - at };
}

/* A block ends at the last used chunk before the next block. */
static struct span block_from(const struct bitmap *map, u64 at)
{
	u64 next = min(bitset_next(&map->starts, at + 1), map->chunks);

	return (struct span){ at, run_up_to(map, next).at - at };
}

/* For the index: the first free run that starts in [from, end). */
static struct span first_run(struct address_index *index, u64 from, u64 end)
{
	const struct bitmap *map = container_of(index, struct bitmap, index);
	const unsigned long *used = map->used.level[0];

	if (from && !test_bit(from - 1, used))
		from = find_next_bit(used, end, from);
	from = find_next_zero_bit(used, end, from);
	return from < end ? run_from(map, from) : NO_SPAN;
}

/* ---- Setting up ---- */

static u64 bitmap_max_size(const struct spec *spec)
{
	return max_arena_size(ilog2(spec->value[CHUNK]));
}

static u64 bitmap_state_bytes(const struct spec *spec, u64 size)
{
	u64 chunks = granules_in(size, ilog2(spec->value[CHUNK]));

	return sizeof(struct bitmap) + 2 * bitset_bytes(chunks) + address_index_bytes(chunks);
}

static int bitmap_setup(struct heap *heap)
{
	struct bitmap *map = bitmap_of(heap);
	void *memory = map + 1;

	map->shift = ilog2(heap->spec.value[CHUNK]);
	map->chunks = granules_in(heap->size, map->shift);
	memory = bitset_init(&map->used, memory, map->chunks);
	memory = bitset_init(&map->starts, memory, map->chunks);
	if (address_index_init(&map->index, memory, map->chunks, first_run))
		return -ENOMEM;
	if (map->chunks)
		address_index_add(&map->index, run_from(map, 0));
	return 0;
}

static void bitmap_teardown(struct heap *heap)
{
	address_index_destroy(&bitmap_of(heap)->index);
}

/* ---- Requests ---- */

/* Sets or clears the bits of `span`, which parts the free runs on its two sides, or joins them. */
static void mark(struct heap *heap, struct span span, bool used)
{
	struct bitmap *map = bitmap_of(heap);
	struct span low = run_up_to(map, span.at), high = run_from(map, span_end(span));

	for (u64 at = span.at, next; at < span_end(span); at = next) {
		next = heap_piece(heap, at, span_end(span));
		if (used)
			bitset_add_range(&map->used, at, next);
		else
			bitset_remove_range(&map->used, at, next);
	}
	if (used) {
		map->used_chunks += span.size;
		address_index_remove(&map->index, low.at);
		if (low.size)
			address_index_add(&map->index, low);
		if (high.size)
			address_index_add(&map->index, high);
	} else {
		map->used_chunks -= span.size;
		address_index_add(&map->index, (struct span){ low.at, span_end(high) - low.at });
		if (low.size)
			address_index_remove(&map->index, low.at);
		if (high.size)
			address_index_remove(&map->index, high.at);
	}
}

static u64 chunks_for(struct heap *heap, u64 size)
{
	u64 chunks = granules_for(size, bitmap_of(heap)->shift);

	return heap->spec.value[ROUND] == ROUND_POW2 ? roundup_pow_of_two(chunks) : chunks;
}

/* The kernel has its own bitmap_alloc() and bitmap_free(). */
static enum alloclab_status chunks_alloc(struct heap *heap, const struct alloc_request *request,
					 struct block *block)
{
	struct bitmap *map = bitmap_of(heap);
	u64 chunks = chunks_for(heap, request->size), searched = 0;
	u64 align = granules_for(request->align, map->shift);
	struct hole_query query = { .size = chunks, .align = align };
	struct span run = address_index_find(heap, &map->index, 0, &query, &searched);
	struct span span = { ALIGN(run.at, align), chunks };

	count_searched(heap, searched);
	if (!run.size)
		return ALLOCLAB_NO_MEMORY;
	mark(heap, span, true);
	bitset_add(&map->starts, span.at);
	*block = span_bytes(span, map->shift);
	return ALLOCLAB_OK;
}

static enum alloclab_status chunks_free(struct heap *heap, u64 offset, u64 *size)
{
	struct bitmap *map = bitmap_of(heap);
	u64 at = offset >> map->shift;
	struct span span;

	if (at << map->shift != offset || !bitset_has(&map->starts, at))
		return ALLOCLAB_INVALID_FREE;
	span = block_from(map, at);
	bitset_remove(&map->starts, at);
	mark(heap, span, false);
	*size = span.size << map->shift;
	return ALLOCLAB_OK;
}

static bool chunks_resize(struct heap *heap, struct block *block, u64 size)
{
	struct bitmap *map = bitmap_of(heap);
	u64 old_end = (block->offset + block->size) >> map->shift;
	u64 end = (block->offset >> map->shift) + chunks_for(heap, size);

	if (end > span_end(run_from(map, old_end)))
		return false;
	if (end > old_end)
		mark(heap, (struct span){ old_end, end - old_end }, true);
	else if (end < old_end)
		mark(heap, (struct span){ end, old_end - end }, false);
	block->size = (end << map->shift) - block->offset;
	return true;
}

/* ---- Looking ---- */

static void bitmap_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct bitmap *map = bitmap_of(heap);
	u64 chunk = offset >> map->shift;

	if (describe_tail(heap, map->chunks << map->shift, offset, extent))
		return;
	extent->group_kind = ALLOCLAB_GROUP_CHUNK;
	if (bitset_has(&map->used, chunk))
		describe_span(extent, block_from(map, bitset_prev(&map->starts, chunk)), map->shift,
			      ALLOCLAB_EXTENT_LIVE);
	else
		describe_span(extent, run_from(map, run_up_to(map, chunk).at), map->shift,
			      ALLOCLAB_EXTENT_FREE);
}

static void bitmap_gaps(struct heap *heap, struct gaps *gaps)
{
	struct bitmap *map = bitmap_of(heap);
	u64 top = run_up_to(map, map->chunks).at;

	gaps->top = top << map->shift;
	gaps->free_bytes = (top - map->used_chunks) << map->shift;
	gaps->largest = address_index_largest(heap, &map->index, 0, top) << map->shift;
}

static void bitmap_stats(struct heap *heap, struct alloclab_stats *stats)
{
	struct bitmap *map = bitmap_of(heap);

	stats->metadata_bytes +=
		address_index_hint_bytes(&map->index, heap_reach(heap) >> map->shift);
}

static u64 bitmap_needs(struct heap *heap, u64 size)
{
	return chunks_for(heap, size) << bitmap_of(heap)->shift;
}

static bool bitmap_walk_runs(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct bitmap *map = bitmap_of(heap);
	u64 searched = 0;
	struct span run = address_index_find(heap, &map->index, *cursor, &any_hole, &searched);

	if (!run.size)
		return false;
	bitmap_extent(heap, run.at << map->shift, &record->extent);
	*cursor = span_end(run);
	return true;
}

static bool bitmap_walk_bits(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct bitmap *map = bitmap_of(heap);

	return describe_word(&map->used, map->chunks, 1ULL << map->shift, cursor, &record->bits);
}

static bool is_all_used(struct heap *heap, struct span span)
{
	for (u64 at = span.at, next; at < span_end(span); at = next) {
		next = heap_piece(heap, at, span_end(span));
		if (find_next_zero_bit(bitmap_of(heap)->used.level[0], next, at) < next)
			return false;
	}
	return true;
}

static const char *bitmap_check(struct heap *heap)
{
	struct bitmap *map = bitmap_of(heap);
	u64 runs = 0, used = 0;

	if (bitset_count(&map->used) != map->used_chunks ||
	    bitset_count(&map->starts) == BITSET_NONE)
		return "a bitmap disagrees with its summary or its count";
	for (u64 at = 0; at < map->chunks; cond_resched()) {
		struct span span = run_from(map, at);

		if (span.size) {
			if (bitset_next(&map->starts, at) < span_end(span))
				return "a block starts in a free chunk";
			runs++;
		} else {
			span = block_from(map, at);
			if (!bitset_has(&map->starts, at) || !is_all_used(heap, span))
				return "used chunks belong to no block";
			used += span.size;
		}
		at = span_end(span);
	}
	if (used != map->used_chunks)
		return "the count of used chunks disagrees with the bitmap";
	if (!address_index_check(&map->index, runs, 0))
		return "the index by address disagrees with the free runs";
	return NULL;
}

const struct allocator bitmap_allocator = {
	.name = "bitmap",
	.summary = "the lowest run of free chunks in a bitmap",
	.settings = settings,
	.max_size = bitmap_max_size,
	.state_bytes = bitmap_state_bytes,
	.setup = bitmap_setup,
	.teardown = bitmap_teardown,
	.alloc = chunks_alloc,
	.free = chunks_free,
	.resize = chunks_resize,
	.extent = bitmap_extent,
	.gaps = bitmap_gaps,
	.needs = bitmap_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = bitmap_walk_runs,
	.walk[ALLOCLAB_WALK_BITMAP] = bitmap_walk_bits,
	.stats = bitmap_stats,
	.check = bitmap_check,
};
