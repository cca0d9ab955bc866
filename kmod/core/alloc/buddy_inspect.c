// SPDX-License-Identifier: GPL-2.0
/* Looking at a buddy heap without changing it: its blocks, its lists and bitmaps, and its check. */
#include "core/alloc/buddy.h"

static bool is_block(const struct buddy *buddy, u64 offset, u32 order)
{
	return is_live(buddy, offset, order) || is_free(buddy, offset, order);
}

static void describe(struct buddy *buddy, u64 offset, u32 order, struct alloclab_extent *extent)
{
	extent->offset = offset;
	extent->size = block_size(buddy, order);
	extent->kind = is_live(buddy, offset, order) ? ALLOCLAB_EXTENT_LIVE : ALLOCLAB_EXTENT_FREE;
	extent->group_kind = ALLOCLAB_GROUP_ORDER;
	extent->group = order;
}

void buddy_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct buddy *buddy = buddy_of(heap);
	u32 order = 0;

	if (offset >= buddy->usable) {
		extent->offset = buddy->usable;
		extent->size = heap->size - buddy->usable;
		extent->kind = ALLOCLAB_EXTENT_UNUSABLE;
		return;
	}
	offset = ALIGN_DOWN(offset, block_size(buddy, 0));
	while (!is_block(buddy, offset, order) && order + 1 < buddy->nr_orders)
		offset &= ~block_size(buddy, order++);
	describe(buddy, offset, order, extent);
}

/* The root of an order, if the heap has one, comes after all the larger ones. */
static u64 root_offset(const struct buddy *buddy, u32 root)
{
	return ALIGN_DOWN(buddy->usable, 2 * block_size(buddy, root));
}

/* Steps down past the free blocks that end a root, counting them by order. Returns its top. */
static u64 skip_free_tail(const struct buddy *buddy, u32 root, u16 *skipped)
{
	u64 start = root_offset(buddy, root), top = start + block_size(buddy, root);

	while (top > start) {
		u32 order = __ffs64(top) - buddy->min_shift;

		while (order && !is_block(buddy, top - block_size(buddy, order), order))
			order--;
		if (!is_free(buddy, top - block_size(buddy, order), order))
			break;
		skipped[order]++;
		top -= block_size(buddy, order);
	}
	return top;
}

/* Each root fills from its own start, and the smallest is used first, though it lies highest. */
void buddy_gaps(struct heap *heap, struct gaps *gaps)
{
	struct buddy *buddy = buddy_of(heap);
	u16 above_top[BUDDY_MAX_ORDERS] = { 0 };
	u64 below_tops = 0;

	for (u32 root = 0; root < buddy->nr_orders; root++) {
		u64 start = root_offset(buddy, root), top = start;

		if (buddy->usable & block_size(buddy, root))
			top = skip_free_tail(buddy, root, above_top);
		below_tops += top - start;
		if (top > start)
			gaps->top = max(gaps->top, top);
	}
	gaps->slack = gaps->top - below_tops;
	for (u32 order = 0; order < buddy->nr_orders; order++) {
		u64 blocks = nr_free(buddy, order) - above_top[order];

		gaps->free_bytes += blocks * block_size(buddy, order);
		if (blocks)
			gaps->largest = block_size(buddy, order);
	}
}

u64 buddy_reach(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 bytes = 0;

	for (u32 root = 0; root < buddy->nr_orders; root++) {
		u64 top = heap->arena->top_in_part[buddy->area[root].shift];

		if (top)
			bytes += top - root_offset(buddy, root);
	}
	return bytes;
}

u64 buddy_needs(struct heap *heap, u64 size)
{
	return buddy_granted(&heap->spec, size);
}

/* The order that a node belongs to, or nr_orders. */
static u32 order_of(const struct buddy *buddy, u64 node)
{
	u32 order = 0;

	while (order < buddy->nr_orders && node >= buddy->area[order + 1].first_node)
		order++;
	return order;
}

/* The cursor is a node, here and in the next walk. */
bool buddy_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);

	for (u32 order = order_of(buddy, *cursor); order < buddy->nr_orders; order++) {
		u64 node = node_at(buddy, free_list_first(buddy, order), order);

		if (free_list_empty(buddy, order))
			continue;
		if (node < *cursor)
			node = bitset_next(&buddy->others, *cursor);
		if (node < buddy->area[order + 1].first_node) {
			describe(buddy, node_offset(buddy, node, order), order, &record->extent);
			*cursor = node + 1;
			return true;
		}
	}
	return false;
}

/* A node is in use unless it is a free block or lies inside one. */
bool buddy_next_bits(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);
	struct alloclab_bits *bits = &record->bits;
	u32 order = order_of(buddy, *cursor);
	u64 size = block_size(buddy, order);

	if (order == buddy->nr_orders)
		return false;
	bits->offset = node_offset(buddy, *cursor, order);
	bits->unit = size;
	bits->group_kind = ALLOCLAB_GROUP_ORDER;
	bits->group = order;
	bits->count = min((buddy->usable - bits->offset) / size, 64ULL);
	for (u64 at = 0, end; at < bits->count; at = end) {
		struct alloclab_extent block = heap_extent(heap, bits->offset + at * size);

		end = max(at + 1, (block.offset + block.size - bits->offset) / size);
		if (block.kind == ALLOCLAB_EXTENT_LIVE || block.size < size)
			bits->bits |= bitmap_word_mask(at, min_t(u64, end, bits->count));
	}
	*cursor = bits->count == 64 ? *cursor + 64 : buddy->area[order + 1].first_node;
	return true;
}

bool buddy_next_group(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);

	if (*cursor >= buddy->nr_orders)
		return false;
	record->group.group_kind = ALLOCLAB_GROUP_ORDER;
	record->group.group = *cursor;
	record->group.block_size = block_size(buddy, *cursor);
	record->group.free_blocks = nr_free(buddy, (*cursor)++);
	return true;
}

/* ---- The check ---- */

static bool is_nested(struct heap *heap, u64 offset, u32 order)
{
	const struct buddy *buddy = buddy_of(heap);
	/* No bit was ever set above a root's reach. */
	u64 end = min(offset + block_size(buddy, order), reach_at(heap, offset));

	for (u32 up = order + 1; up < buddy->nr_orders; up++)
		if (IS_ALIGNED(offset, block_size(buddy, up)) && is_block(buddy, offset, up))
			return true;
	for (u32 down = 0; down < order; down++) {
		u64 last = node_at(buddy, end, down);

		if (find_next_bit(buddy->live, last, node_at(buddy, offset, down)) < last)
			return true;
	}
	return false;
}

static const char *check_block(struct heap *heap, u64 offset, u32 order)
{
	const struct buddy *buddy = buddy_of(heap);

	if (!IS_ALIGNED(offset, block_size(buddy, order)) || !is_block(buddy, offset, order))
		return "buddy: some bytes are in no block, or in two";
	if (is_nested(heap, offset, order))
		return "buddy: a block lies inside another";
	if (!is_free(buddy, offset, order))
		return NULL;
	if (is_live(buddy, offset, order))
		return "buddy: a block is both free and live";
	if (is_free(buddy, offset ^ block_size(buddy, order), order))
		return "buddy: two free buddies have not merged";
	if (bitset_has(&buddy->others, node_at(buddy, offset, order)) &&
	    offset <= free_list_first(buddy, order))
		return "buddy: an order's lowest free block is not below its others";
	return NULL;
}

const char *buddy_check(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 found[BUDDY_MAX_ORDERS] = { 0 }, others = 0;

	for (u64 offset = 0; offset < buddy->usable; cond_resched()) {
		struct alloclab_extent block = heap_extent(heap, offset);
		const char *broken = check_block(heap, offset, block.group);

		if (broken)
			return broken;
		found[block.group] += block.kind == ALLOCLAB_EXTENT_FREE;
		offset += block.size;
	}
	for (u32 order = 0; order < buddy->nr_orders; order++) {
		if (found[order] != nr_free(buddy, order))
			return "buddy: an order's count of free blocks is wrong";
		others += buddy->area[order].nr_others;
	}
	if (bitset_count(&buddy->others) != others)
		return "buddy: the free sets differ from the free blocks";
	return NULL;
}
