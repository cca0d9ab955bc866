// SPDX-License-Identifier: GPL-2.0
/* Looking at a buddy heap without changing it: its blocks, its lists and bitmaps, and its check. */
#include "core/alloc/buddy.h"

static bool is_block(const struct buddy *buddy, u64 node)
{
	return bits_test(buddy->live, node) || bitset_has(&buddy->free, node);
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
	while (order + 1 < buddy->orders && !is_block(buddy, node_at(buddy, order, offset)))
		order++;
	extent->size = order_size(buddy, order);
	extent->offset = align_down(offset, extent->size);
	extent->kind = bits_test(buddy->live, node_at(buddy, order, offset)) ?
			       ALLOCLAB_EXTENT_LIVE :
			       ALLOCLAB_EXTENT_FREE;
	extent->group_kind = ALLOCLAB_GROUP_ORDER;
	extent->group = order;
}

/* Steps down past the free blocks that end the arena, counting them by order. Returns the top. */
static u64 skip_free_tail(const struct buddy *buddy, u8 *skipped)
{
	u64 top = buddy->usable;

	while (top) {
		u32 order = lowest_bit(top) - buddy->min_shift;

		while (order && !is_block(buddy, node_at(buddy, order, top - 1)))
			order--;
		if (!bitset_has(&buddy->free, node_at(buddy, order, top - 1)))
			break;
		skipped[order]++;
		top -= order_size(buddy, order);
	}
	return top;
}

void buddy_gaps(struct heap *heap, struct gaps *gaps)
{
	struct buddy *buddy = buddy_of(heap);
	u8 above_top[BUDDY_MAX_ORDERS] = { 0 };

	gaps->top = skip_free_tail(buddy, above_top);
	for (u32 order = 0; order < buddy->orders; order++) {
		u64 blocks = buddy->order[order].free_blocks - above_top[order];

		gaps->free_bytes += blocks * order_size(buddy, order);
		if (blocks)
			gaps->largest = order_size(buddy, order);
	}
}

/* The cursor is a node, here and in the next walk. */
bool buddy_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);
	u64 node = bitset_next(&buddy->free, smaller(*cursor, buddy->free.bits));
	u32 order = 0;

	if (node == BITSET_NONE)
		return false;
	record->extent.offset = node_offset(buddy, node, &order);
	record->extent.size = order_size(buddy, order);
	record->extent.group_kind = ALLOCLAB_GROUP_ORDER;
	record->extent.group = order;
	*cursor = node + 1;
	return true;
}

/* A node is in use unless it is a free block or lies inside one. */
bool buddy_next_bits(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);
	struct alloclab_bits *bits = &record->bits;
	u32 order = 0;

	if (*cursor >= buddy->free.bits)
		return false;
	bits->offset = node_offset(buddy, *cursor, &order);
	bits->unit = order_size(buddy, order);
	bits->group_kind = ALLOCLAB_GROUP_ORDER;
	bits->group = order;
	bits->count =
		smaller(64, (buddy->usable - smaller(bits->offset, buddy->usable)) / bits->unit);
	for (u64 at = 0; at < bits->count;) {
		struct alloclab_extent block = heap_extent(heap, bits->offset + at * bits->unit);
		u64 end = larger(at + 1, (block.offset + block.size - bits->offset) / bits->unit);

		if (block.kind == ALLOCLAB_EXTENT_LIVE || block.size < bits->unit)
			bits->bits |= bits_mask(at, smaller(end, bits->count));
		at = end;
	}
	*cursor = bits->count == 64 ? *cursor + 64 : buddy->order[order + 1].first;
	return true;
}

bool buddy_next_group(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);

	if (*cursor >= buddy->orders)
		return false;
	record->group.group_kind = ALLOCLAB_GROUP_ORDER;
	record->group.group = *cursor;
	record->group.block_size = order_size(buddy, *cursor);
	record->group.free_blocks = buddy->order[(*cursor)++].free_blocks;
	return true;
}

const char *buddy_check(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 free_blocks[BUDDY_MAX_ORDERS] = { 0 };

	for (u64 offset = 0; offset < buddy->usable;) {
		struct alloclab_extent block = heap_extent(heap, offset);
		u64 node = node_at(buddy, block.group, offset);

		if (block.offset != offset || !is_block(buddy, node))
			return "buddy: some bytes are in no block, or in two";
		if (bitset_has(&buddy->free, node)) {
			if (block.kind == ALLOCLAB_EXTENT_LIVE)
				return "buddy: a block is both free and live";
			if (bitset_has(&buddy->free, node ^ 1))
				return "buddy: two free buddies have not merged";
			if (bitset_next(&buddy->free, node & ~1ULL) != node)
				return "buddy: the free set cannot find a free block";
			free_blocks[block.group]++;
		}
		for (u32 order = block.group + 1; order < buddy->orders; order++) {
			if (offset & (order_size(buddy, order) - 1))
				break;
			if (is_block(buddy, node_at(buddy, order, offset)))
				return "buddy: a block lies inside another";
		}
		offset += block.size;
		env_yield();
	}
	for (u32 order = 0; order < buddy->orders; order++)
		if (free_blocks[order] != buddy->order[order].free_blocks)
			return "buddy: an order's count of free blocks is wrong";
	return NULL;
}
