// SPDX-License-Identifier: GPL-2.0
/*
 * The free-list allocator: one list of holes, searched for one that fits.
 *
 *   head --> [ hole 48 ] ----------> [ hole 16 ] ------> [ hole 400      ]
 *   arena    [         ][h| live    ][         ][h| live][               ]
 *
 * The fit policy says which hole to take. The block is cut from one end of it, and the rest keeps
 * its place in the list. A freed block merges with the holes beside it, and joins the list.
 *
 * Invariants: the list holds each hole of the tiling once; with coalescing, no two holes touch.
 * Costs: `searched` counts the holes that a walk of the list looks at, which for best and worst
 * fit is all of them. Only the lifo and fifo lists are really walked; the sorted ones have an index
 * that gives the same hole and the same count in O(log n). A free is O(log n) at worst.
 */
#include "core/alloc/freelist.h"

#include "core/alloc/allocators.h"

enum { FIT, ORDER, COALESCE, HEADER, SPLIT };
enum { FIT_FIRST, FIT_NEXT, FIT_BEST, FIT_WORST };
enum { ORDER_ADDR, ORDER_LIFO, ORDER_FIFO, ORDER_SIZE };
enum { SPLIT_LOW, SPLIT_HIGH };

static const struct setting settings[] = {
	[FIT] = { "fit", "which of the holes that fit to take",
		  CHOICES("first", "next", "best", "worst") },
	[ORDER] = { "order", "how the list is kept", CHOICES("addr", "lifo", "fifo", "size") },
	[COALESCE] = { "coalesce", "merge a freed block with its free neighbours", OFF_ON,
		       .preset = true },
	[HEADER] = { "header", "bytes in front of each payload", .most = 1 << 20 },
	[SPLIT] = { "split", "which end of a hole becomes the block", CHOICES("low", "high") },
	{ NULL },
};

static struct freelist *freelist_of(struct heap *heap)
{
	return (struct freelist *)heap->state;
}

static u64 header_bytes(const struct freelist *list)
{
	return (u64)list->header << list->tiling.shift;
}

/* ---- Setting up ---- */

static const struct list_order *order_of(const struct spec *spec)
{
	if (spec->value[ORDER] == ORDER_SIZE)
		return &by_size;
	if (spec->value[ORDER] != ORDER_ADDR)
		return &by_arrival;
	/* Best fit by address takes the hole that comes first by size, so use that index. */
	if (spec->value[FIT] == FIT_BEST && spec->value[SPEC_ALIGN] >= by_size.link_bytes)
		return &by_size;
	return &by_address;
}

/* A granule's bytes in the table of links, which is needed if the smallest hole has no room. */
static u64 outside_link_bytes(const struct spec *spec)
{
	u32 bytes = order_of(spec)->link_bytes;

	return bytes > spec->value[SPEC_ALIGN] ? roundup_pow_of_two(bytes) : 0;
}

static u64 freelist_state_bytes(const struct spec *spec, u64 size)
{
	u64 granules = granules_in(size, align_shift(spec));

	return sizeof(struct freelist) + tiling_bytes(size, align_shift(spec)) +
	       census_bytes(granules) + granules * outside_link_bytes(spec);
}

static struct span first_hole(struct census *census, u64 from, u64 end)
{
	const struct tiling *tiling = &container_of(census, struct freelist, census)->tiling;
	const unsigned long *starts = tiling->starts.level[0], *live = tiling->live.level[0];

	for (; from < end; from = bitmap_next_word(from)) {
		u64 holes = starts[from / 64] & ~live[from / 64] & bitmap_word_mask(from, end);

		if (holes)
			return tiling_block(tiling, ALIGN_DOWN(from, 64) + __ffs64(holes));
	}
	return NO_SPAN;
}

static void list_insert(struct freelist *list, struct span hole, u32 after)
{
	census_add(&list->census, hole);
	if (!list->damaged)
		list->order->insert(list, hole, after);
}

static u32 list_remove(struct freelist *list, struct span hole)
{
	census_remove(&list->census, hole);
	return list->damaged ? NO_LINK : list->order->remove(list, hole);
}

static int freelist_setup(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	u64 outside = outside_link_bytes(&heap->spec);
	u32 shift = align_shift(&heap->spec);
	u64 *memory = tiling_init(&list->tiling, (u64 *)(list + 1), heap->size, shift);

	if (census_init(&list->census, memory, list->tiling.granules, first_hole))
		return -ENOMEM;
	list->order = order_of(&heap->spec);
	list->links = outside ? (u8 *)memory + census_bytes(list->tiling.granules) : heap->memory;
	list->link_shift = outside ? __ffs64(outside) : shift;
	list->header = ALIGN(heap->spec.value[HEADER], 1ULL << shift) >> shift;
	list->lowest = list->tiling.granules;
	if (list->tiling.granules)
		list_insert(list, tiling_block(&list->tiling, 0), NO_LINK);
	return 0;
}

static void freelist_teardown(struct heap *heap)
{
	census_destroy(&freelist_of(heap)->census);
}

/* ---- Choosing a hole ---- */

/* Where the block lies in a hole that has room for it. */
static struct span place_in(struct heap *heap, struct span hole, const struct want *want)
{
	u64 payload;

	if (heap->spec.value[SPLIT] == SPLIT_LOW)
		payload = ALIGN(hole.at + want->header, want->align);
	else
		payload = ALIGN_DOWN(span_end(hole) - want->size + want->header, want->align);
	return (struct span){ payload - want->header, want->size };
}

/* All four fits are one walk. They differ in where it starts, and in when it may stop. */
static struct span choose_hole(struct heap *heap, struct want want)
{
	struct freelist *list = freelist_of(heap);
	struct span hole = linked_hole(list, list->rover), chosen = NO_SPAN;
	u64 fit = heap->spec.value[FIT], holes = census_holes(&list->census);
	u64 searched = hole.size != 0;
	bool wrap = hole.size != 0;

	while (searched <= holes && !list->damaged) {
		if (is_wanted(hole, &want)) {
			if (fit == FIT_FIRST || fit == FIT_NEXT) {
				count_searched(heap, searched);
				return hole;
			}
			if (fit == FIT_WORST)
				want.least = hole.size + 1;
			if (fit == FIT_WORST || !chosen.size || hole.size < chosen.size)
				chosen = hole;
			if (fit == FIT_BEST && (hole.size == want.size || list->order == &by_size))
				break; /* no later hole can be better */
		}
		if (hole.size)
			heap_work(heap, 1);
		hole = list->order->next(list, hole, &want, &searched);
		if (!hole.size && !wrap)
			break;
		wrap &= hole.size != 0;
	}
	count_searched(heap, holes);
	return chosen;
}

/* ---- Splitting and merging ---- */

static void split(struct heap *heap, struct span whole, u64 at)
{
	struct tiling *tiling = &freelist_of(heap)->tiling;
	u32 shift = tiling->shift;

	bitset_add(&tiling->starts, at);
	count_split(heap, whole.at << shift, whole.size << shift, (at - whole.at) << shift);
}

static struct span merge(struct heap *heap, struct span low, struct span high)
{
	struct tiling *tiling = &freelist_of(heap)->tiling;
	struct span whole = { low.at, low.size + high.size };
	u32 shift = tiling->shift;

	bitset_remove(&tiling->starts, high.at);
	count_merge(heap, whole.at << shift, whole.size << shift, low.size << shift);
	return whole;
}

/* Makes `block` live. What is left of the hole, on either side, keeps its place in the list. */
static void carve(struct heap *heap, struct span hole, struct span block)
{
	struct freelist *list = freelist_of(heap);
	struct span low = { hole.at, block.at - hole.at };
	struct span high = { span_end(block), span_end(hole) - span_end(block) };
	u64 searched = 0;
	u32 after;

	if (list->rover == link_to(hole) && (low.size || high.size))
		list->rover = link_to(high.size ? high : low);
	else if (list->rover == link_to(hole))
		list->rover = link_to(list->order->next(list, hole, &any_hole, &searched));

	after = list_remove(list, hole);
	if (low.size)
		split(heap, hole, block.at);
	if (high.size)
		split(heap, (struct span){ block.at, block.size + high.size }, high.at);
	bitset_add(&list->tiling.live, block.at);
	list->used += block.size;
	list->lowest = min(list->lowest, block.at);
	if (high.size)
		list_insert(list, high, after);
	if (low.size)
		list_insert(list, low, after);
}

/* The hole that starts at `at`, if there is one. */
static struct span hole_at(const struct freelist *list, u64 at)
{
	return tiling_is_hole(&list->tiling, at) ? tiling_block(&list->tiling, at) : NO_SPAN;
}

/* Lists a block that is no longer live, as one hole with its free neighbours. */
static void release(struct heap *heap, struct span block)
{
	struct freelist *list = freelist_of(heap);
	struct span low = NO_SPAN, high = NO_SPAN;

	list->used -= block.size;
	if (heap->spec.value[COALESCE]) {
		if (block.at)
			low = hole_at(list, bitset_prev(&list->tiling.starts, block.at - 1));
		high = hole_at(list, span_end(block));
	}
	if (low.size) {
		list_remove(list, low);
		block = merge(heap, low, block);
	}
	if (high.size) {
		list_remove(list, high);
		block = merge(heap, block, high);
		if (list->rover == link_to(high))
			list->rover = link_to(block);
	}
	list_insert(list, block, heap->spec.value[ORDER] == ORDER_FIFO ? list->tail : NO_LINK);
}

/* ---- Requests ---- */

static enum alloclab_status freelist_alloc(struct heap *heap, const struct alloc_request *request,
					   struct block *block)
{
	struct freelist *list = freelist_of(heap);
	u32 shift = list->tiling.shift;
	u64 granules = list->header + granules_for(request->size, shift);
	struct want want = { granules, list->header, request->align >> shift, .least = granules };
	struct span hole = choose_hole(heap, want), taken;

	if (list->damaged)
		return ALLOCLAB_CORRUPT;
	if (!hole.size)
		return ALLOCLAB_NO_MEMORY;
	if (heap->spec.value[FIT] == FIT_NEXT)
		list->rover = link_to(hole);
	taken = place_in(heap, hole, &want);
	carve(heap, hole, taken);
	block->offset = (taken.at + list->header) << shift;
	block->size = (taken.size - list->header) << shift;
	return ALLOCLAB_OK;
}

static enum alloclab_status freelist_free(struct heap *heap, u64 offset, u64 *size)
{
	struct freelist *list = freelist_of(heap);
	u32 shift = list->tiling.shift;
	u64 start = offset - header_bytes(list);
	bool was_damaged = list->damaged;
	struct span block;

	if (!tiling_is_live(&list->tiling, start))
		return ALLOCLAB_INVALID_FREE;
	block = tiling_block(&list->tiling, start >> shift);
	bitset_remove(&list->tiling.live, block.at);
	release(heap, block);
	*size = (block.size - list->header) << shift;
	return list->damaged && !was_damaged ? ALLOCLAB_CORRUPT : ALLOCLAB_OK;
}

/* A block shrinks by freeing its end, and grows into the hole that follows it. */
static bool freelist_resize(struct heap *heap, struct block *block, u64 size)
{
	struct freelist *list = freelist_of(heap);
	u32 shift = list->tiling.shift;
	struct span old = tiling_block(&list->tiling, (block->offset >> shift) - list->header);
	u64 end = old.at + list->header + granules_for(size, shift);

	if (end < span_end(old)) {
		split(heap, old, end);
		release(heap, (struct span){ end, span_end(old) - end });
	} else if (end > span_end(old)) {
		struct span hole = hole_at(list, span_end(old));
		struct span extra = { hole.at, end - hole.at };

		if (end > span_end(hole) || list->damaged)
			return false;
		carve(heap, hole, extra);
		bitset_remove(&list->tiling.live, extra.at);
		merge(heap, old, extra);
	}
	block->size = (end << shift) - block->offset;
	return true;
}

/* ---- Looking ---- */

static void freelist_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct freelist *list = freelist_of(heap);
	u64 header = header_bytes(list);

	tiling_extent(heap, &list->tiling, offset, ALLOCLAB_EXTENT_FREE, extent);
	if (extent->kind != ALLOCLAB_EXTENT_LIVE)
		return;
	if (offset < extent->offset + header) {
		extent->kind = ALLOCLAB_EXTENT_METADATA;
		extent->size = header;
	} else {
		extent->offset += header;
		extent->size -= header;
	}
}

static void freelist_gaps(struct heap *heap, struct gaps *gaps)
{
	struct freelist *list = freelist_of(heap);
	u64 top = tiling_top(&list->tiling), bottom = 0;
	u32 shift = list->tiling.shift;

	if (heap->spec.value[SPLIT] == SPLIT_HIGH && top)
		bottom = bitset_next(&list->tiling.live, 0);
	gaps->top = top << shift;
	gaps->slack = bottom << shift;
	gaps->free_bytes = (top - bottom - list->used) << shift;
	gaps->largest = census_largest(heap, &list->census, bottom, top) << shift;
}

/* With split=high the arena fills from its end down. */
static u64 freelist_reach(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	u64 highest = heap->arena->stats.highest_byte;

	if (heap->spec.value[SPLIT] == SPLIT_LOW || !highest)
		return highest;
	return highest - (list->lowest << list->tiling.shift);
}

static void freelist_stats(struct heap *heap, struct alloclab_stats *stats)
{
	struct freelist *list = freelist_of(heap);

	stats->metadata_bytes +=
		census_hint_bytes(&list->census, heap_reach(heap) >> list->tiling.shift);
}

static u64 freelist_needs(struct heap *heap, u64 size)
{
	return size + header_bytes(freelist_of(heap));
}

/* The cursor links to the last hole shown. If that has gone, only a list by address can go on. */
static bool freelist_walk(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct freelist *list = freelist_of(heap);
	struct span hole = hole_at(list, *cursor - 1);
	u64 searched = 0;

	if (heap->spec.value[ORDER] == ORDER_ADDR)
		hole = census_find(heap, &list->census, *cursor, &any_hole, &searched);
	else if (!list->damaged && (hole.size || !*cursor))
		hole = list->order->next(list, hole, &any_hole, &searched);
	else
		return false;
	if (!hole.size)
		return false;
	describe_span(&record->extent, hole, list->tiling.shift, ALLOCLAB_EXTENT_FREE);
	*cursor = link_to(hole);
	return true;
}

static bool list_is_whole(struct freelist *list)
{
	u64 holes = census_holes(&list->census), listed = 0, searched = 0;
	struct span hole = NO_SPAN;

	while (!list->damaged &&
	       (hole = list->order->next(list, hole, &any_hole, &searched)).size) {
		if (++listed > holes || listed != searched)
			return false;
		cond_resched();
	}
	return !list->damaged && listed == holes &&
	       (!list->order->check_hints || list->order->check_hints(list));
}

static const char *freelist_check(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	const char *broken = tiling_check(&list->tiling);
	u64 holes = 0, used = 0;

	if (broken)
		return broken;
	for (u64 at = 0; at < list->tiling.granules; cond_resched()) {
		struct span block = tiling_block(&list->tiling, at);

		at = span_end(block);
		if (!tiling_is_hole(&list->tiling, block.at)) {
			used += block.size;
			continue;
		}
		holes++;
		if (heap->spec.value[COALESCE] && tiling_is_hole(&list->tiling, at))
			return "two holes touch, and were not merged";
	}
	if (used != list->used)
		return "the count of used bytes disagrees with the blocks";
	if (!census_check(&list->census, holes, list->header))
		return "the index by address disagrees with the holes";
	if (list->rover && !tiling_is_hole(&list->tiling, list->rover - 1))
		return "next fit would resume where no hole is";
	return list_is_whole(list) ? NULL : "a link of the free list was overwritten";
}

const struct allocator freelist_allocator = {
	.name = "freelist",
	.summary = "one list of free blocks, searched for a fit",
	.settings = settings,
	.max_size = tiling_max_size,
	.state_bytes = freelist_state_bytes,
	.setup = freelist_setup,
	.teardown = freelist_teardown,
	.alloc = freelist_alloc,
	.free = freelist_free,
	.resize = freelist_resize,
	.extent = freelist_extent,
	.gaps = freelist_gaps,
	.reach = freelist_reach,
	.needs = freelist_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = freelist_walk,
	.stats = freelist_stats,
	.check = freelist_check,
};
