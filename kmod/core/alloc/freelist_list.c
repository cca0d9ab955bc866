// SPDX-License-Identifier: GPL-2.0
/* The list behind the free-list allocator, in any order: changing, searching and making it. */
#include "core/alloc/freelist.h"

void insert_hole(struct freelist *list, struct span hole, u32 after)
{
	address_index_add(&list->index, hole);
	if (list->order->insert && !list->corrupt)
		list->order->insert(list, hole, after);
}

u32 remove_hole(struct freelist *list, struct span hole)
{
	address_index_remove(&list->index, hole.at);
	return list->order->remove && !list->corrupt ? list->order->remove(list, hole) : NO_LINK;
}

struct span next_hole(struct freelist *list, struct span hole)
{
	u64 searched = 0;

	return list->corrupt ? NO_SPAN : list->order->next(list, hole, &any_hole, &searched);
}

struct span lowest_hole_from(struct freelist *list, u64 at)
{
	u64 searched = 0;

	return address_index_find(heap_of(list), &list->index, at, &any_hole, &searched);
}

/* ---- Searching ---- */

/* A plain walk that gets to the end has looked at each hole once. */
static struct span search_end(struct hole_search *search)
{
	search->searched = count_holes(search->list);
	return NO_SPAN;
}

static inline struct span search_step(struct hole_search *search, struct span hole)
{
	struct freelist *list = search->list;

	hole = list->order->next(list, hole, &search->query, &search->searched);
	/* A search that began at the rover goes on from the head, until it has seen them all. */
	if (!hole.size && list->rover && search->searched <= count_holes(list))
		hole = list->order->next(list, NO_SPAN, &search->query, &search->searched);
	if (!hole.size || search->searched > count_holes(list) || list->corrupt)
		return search_end(search);
	return hole;
}

struct span search_first(struct hole_search *search)
{
	struct freelist *list = search->list;

	if (list->corrupt)
		return search_end(search);
	if (!list->rover)
		return search_step(search, NO_SPAN);
	search->searched = 1;
	return linked_hole(&list->map, list->rover);
}

struct span search_next(struct hole_search *search, struct span hole)
{
	struct freelist *list = search->list;
	struct heap *heap = heap_of(list);

	/* Only best and worst fit go on past a hole that fits, and only to find a better one. */
	if (hole_fits(hole, &search->query)) {
		if (heap->spec.value[FREELIST_FIT] == FIT_WORST)
			search->query.larger_than = hole.size;
		else if (hole.size == search->query.size || list->order == &by_size)
			return search_end(search);
	}
	heap_work(heap, 1);
	return search_step(search, hole);
}

/* ---- By address, the index is the list ---- */

static struct span address_next(struct freelist *list, struct span hole,
				const struct hole_query *query, u64 *searched)
{
	return address_index_find(heap_of(list), &list->index, span_end(hole), query, searched);
}

static const struct list_order by_address = { .next = address_next };

/* For the index: the first hole that starts in [from, end). */
static struct span first_hole(struct address_index *index, u64 from, u64 end)
{
	const struct block_map *map = &container_of(index, struct freelist, index)->map;
	const unsigned long *starts = map->starts.level[0], *live = map->live.level[0];

	for (; from < end; from = bitmap_next_word(from)) {
		u64 holes = starts[from / 64] & ~live[from / 64] & bitmap_word_mask(from, end);

		if (holes)
			return block_at(map, ALIGN_DOWN(from, 64) + __ffs64(holes));
	}
	return NO_SPAN;
}

/* ---- Setting up ---- */

static const struct list_order *order_of(const struct spec *spec)
{
	if (spec->value[FREELIST_ORDER] == ORDER_SIZE)
		return &by_size;
	if (spec->value[FREELIST_ORDER] != ORDER_ADDR)
		return &by_arrival;
	/* Best fit by address takes the hole that comes first by size, so use that index. */
	if (spec->value[FREELIST_FIT] == FIT_BEST && spec->value[SPEC_ALIGN] >= by_size.link_bytes)
		return &by_size;
	return &by_address;
}

/* If the smallest hole cannot hold its links, a table has this many bytes for each granule. */
static u64 outside_link_bytes(const struct spec *spec)
{
	u32 bytes = order_of(spec)->link_bytes;

	return bytes > spec->value[SPEC_ALIGN] ? bytes : 0;
}

u64 freelist_max_size(const struct spec *spec)
{
	return max_arena_size(align_shift(spec));
}

u64 freelist_state_bytes(const struct spec *spec, u64 size)
{
	u64 granules = granules_in(size, align_shift(spec));

	return sizeof(struct freelist) + block_map_bytes(granules) + address_index_bytes(granules) +
	       granules * outside_link_bytes(spec);
}

int freelist_setup(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	u32 shift = align_shift(&heap->spec);
	u64 granules = granules_in(heap->size, shift), outside = outside_link_bytes(&heap->spec);
	void *memory = block_map_init(&list->map, list + 1, granules, shift);

	if (address_index_init(&list->index, memory, granules, first_hole))
		return -ENOMEM;
	list->order = order_of(&heap->spec);
	list->links = outside ? memory + address_index_bytes(granules) : heap->memory;
	list->link_shift = ilog2(outside ? outside : heap->spec.value[SPEC_ALIGN]);
	list->header = DIV_ROUND_UP(heap->spec.value[FREELIST_HEADER], 1ULL << shift);
	list->lowest_used = granules;
	if (granules)
		insert_hole(list, block_at(&list->map, 0), NO_LINK);
	return 0;
}

void freelist_teardown(struct heap *heap)
{
	address_index_destroy(&freelist_of(heap)->index);
}
