// SPDX-License-Identifier: GPL-2.0
/*
 * The free-list allocator: one list of holes, searched for one that fits.
 *
 *   head --> [ hole 48 ] ----------> [ hole 16 ] ------> [ hole 400      ]
 *   arena    [         ][   live    ][         ][ live  ][               ]
 *
 * The fit policy says which hole to take. The block is cut from one end of it, and the rest keeps
 * its place in the list. A freed block merges with the holes beside it, and joins the list.
 *
 * Two things differ from the lecture. A block's size, and whether it is live, are kept outside the
 * arena in a block map, where no client can overwrite them. So `header=` only reserves bytes in
 * front of each payload, and nothing is written to them. And only order=lifo and order=fifo are
 * really linked lists (freelist_linked.c). A sorted list is kept by an index, which gives the same
 * holes in the same order, but can skip those that would not be chosen.
 *
 * Sizes and places are counted in granules, of the SPEC's `align` bytes each. A span is a run of
 * them, { at, size }, and one of size 0 means none.
 *
 * Invariants: each hole is on the list once; with coalescing, no two holes touch.
 * Costs: `searched` counts the holes that a walk of the list looks at, which for best and worst
 * fit is all of them. An index gives that count in O(log n) time. A free is O(log n) at worst.
 */
#include "core/alloc/freelist.h"

static const struct setting settings[] = {
	[FREELIST_FIT] = { "fit", "which of the holes that fit to take",
			   CHOICES("first", "next", "best", "worst") },
	[FREELIST_ORDER] = { "order", "how the list is kept",
			     CHOICES("addr", "lifo", "fifo", "size") },
	[FREELIST_COALESCE] = { "coalesce", "merge a freed block with its free neighbours", OFF_ON,
				.preset = true },
	[FREELIST_HEADER] = { "header", "bytes in front of each payload", .most = 1 << 20 },
	[FREELIST_SPLIT] = { "split", "which end of a hole becomes the block",
			     CHOICES("low", "high") },
	{ NULL },
};

/* ---- Choosing a hole ---- */

/*
 * All four fits are one walk. It starts at the head of the list; but for next fit it starts at the
 * rover, which is where the last walk stopped, and goes once round.
 */
static struct span choose_hole(struct heap *heap, const struct hole_query *query)
{
	struct hole_search search = { freelist_of(heap), *query };
	u64 fit = heap->spec.value[FREELIST_FIT];
	struct span hole, chosen = NO_SPAN;

	for_each_hole(hole, &search) {
		if (!hole_fits(hole, query))
			continue;
		if (fit == FIT_FIRST || fit == FIT_NEXT) {
			chosen = hole;
			break;
		}
		if (!chosen.size || (fit == FIT_BEST && hole.size < chosen.size) ||
		    (fit == FIT_WORST && hole.size > chosen.size))
			chosen = hole;
	}
	count_searched(heap, search.searched);
	return chosen;
}

/* The block lies as near to one end of the hole as the alignment of its payload allows. */
static struct span place_in(struct heap *heap, struct span hole, const struct hole_query *query)
{
	u64 payload;

	if (heap->spec.value[FREELIST_SPLIT] == SPLIT_LOW)
		payload = ALIGN(hole.at + query->header, query->align);
	else
		payload = ALIGN_DOWN(span_end(hole) - query->size + query->header, query->align);
	return (struct span){ payload - query->header, query->size };
}

/* ---- Splitting and merging ---- */

/*
 * Cuts a block out of a hole. What is left on either side takes the hole's place in the list.
 *
 *   [ hole               ]   becomes   [ low ][ block ][ high ]
 */
static void carve(struct heap *heap, struct span hole, struct span block)
{
	struct freelist *list = freelist_of(heap);
	struct span low = { hole.at, block.at - hole.at };
	struct span high = { span_end(block), span_end(hole) - span_end(block) };
	u32 previous;

	/* The rover moves on to what is left of its hole, or else to the next one. */
	if (list->rover == link_to(hole)) {
		struct span rest = high.size ? high : low;

		list->rover = link_to(rest.size ? rest : next_hole(list, hole));
	}

	previous = remove_hole(list, hole);
	if (low.size)
		hole = split_block(heap, &list->map, hole, low.size);
	if (high.size) {
		split_block(heap, &list->map, hole, block.size);
		insert_hole(list, high, previous);
	}
	if (low.size)
		insert_hole(list, low, previous);
}

/* Puts a block that is no longer live on the list, as one hole with its free neighbours. */
static void release(struct heap *heap, struct span block)
{
	struct freelist *list = freelist_of(heap);
	bool fifo = heap->spec.value[FREELIST_ORDER] == ORDER_FIFO;

	if (heap->spec.value[FREELIST_COALESCE]) {
		struct span low = hole_before(&list->map, block);
		struct span high = hole_after(&list->map, block);

		if (low.size) {
			remove_hole(list, low);
			block = merge_blocks(heap, &list->map, low, block);
		}
		if (high.size) {
			remove_hole(list, high);
			block = merge_blocks(heap, &list->map, block, high);
			if (list->rover == link_to(high))
				list->rover = link_to(block);
		}
	}
	/* It goes last for fifo, and first for lifo. A sorted list finds the place for itself. */
	insert_hole(list, block, fifo ? list->tail : NO_LINK);
}

/* ---- Requests ---- */

/* The bytes of a block that are the client's: all but the header. */
static struct block payload_of(const struct freelist *list, struct span block)
{
	struct span payload = { block.at + list->header, block.size - list->header };

	return span_bytes(payload, list->map.shift);
}

static enum alloclab_status freelist_alloc(struct heap *heap, const struct alloc_request *request,
					   struct block *payload)
{
	struct freelist *list = freelist_of(heap);
	struct hole_query query = {
		.size = list->header + granules_for(request->size, list->map.shift),
		.header = list->header,
		.align = request->align >> list->map.shift,
	};
	struct span hole = choose_hole(heap, &query), block;

	if (list->corrupt) /* a client has overwritten a link */
		return ALLOCLAB_CORRUPT;
	if (!hole.size)
		return ALLOCLAB_NO_MEMORY;
	if (heap->spec.value[FREELIST_FIT] == FIT_NEXT)
		list->rover = link_to(hole);

	block = place_in(heap, hole, &query);
	carve(heap, hole, block);
	mark_live(&list->map, block);
	list->lowest_used = min_t(u64, list->lowest_used, block.at);
	*payload = payload_of(list, block);
	return ALLOCLAB_OK;
}

static enum alloclab_status freelist_free(struct heap *heap, u64 offset, u64 *size)
{
	struct freelist *list = freelist_of(heap);
	struct span block = live_block_at(&list->map, offset - header_bytes(list));
	bool was_corrupt = list->corrupt;

	if (!block.size)
		return ALLOCLAB_INVALID_FREE;
	mark_free(&list->map, block);
	release(heap, block);
	*size = payload_of(list, block).size;
	/* The block is freed even so, and only the free that meets the bad link reports it. */
	return list->corrupt && !was_corrupt ? ALLOCLAB_CORRUPT : ALLOCLAB_OK;
}

/* A block grows into the hole that follows it, and shrinks by freeing its end. */
static bool freelist_resize(struct heap *heap, struct block *payload, u64 size)
{
	struct freelist *list = freelist_of(heap);
	struct span old = live_block_at(&list->map, payload->offset - header_bytes(list));
	struct span new = { old.at, list->header + granules_for(size, list->map.shift) };

	if (new.size > old.size) {
		struct span hole = hole_after(&list->map, old);
		struct span extra = { hole.at, new.size - old.size };

		if (hole.size < extra.size || list->corrupt)
			return false;
		carve(heap, hole, extra);
		merge_blocks(heap, &list->map, old, extra);
	}
	mark_resized(&list->map, old, new);
	if (new.size < old.size)
		release(heap, split_block(heap, &list->map, old, new.size));
	*payload = payload_of(list, new);
	return true;
}

const struct allocator freelist_allocator = {
	.name = "freelist",
	.summary = "one list of free blocks, searched for a fit",
	.settings = settings,
	.max_size = freelist_max_size,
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
	.walk[ALLOCLAB_WALK_FREELIST] = freelist_next_free,
	.stats = freelist_stats,
	.check = freelist_check,
};
