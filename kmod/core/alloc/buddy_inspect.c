// SPDX-License-Identifier: GPL-2.0
/* Looking at a buddy heap without changing it: its blocks, its lists and bitmaps, and its check. */
#include "core/alloc/buddy.h"

static bool is_block(const struct buddy *buddy, const struct order *order, u64 offset)
{
	return is_live(buddy, order, offset) || is_free(buddy, order, offset);
}

static u64 free_blocks(const struct order *order)
{
	return order->others + (order->lowest != ALLOCLAB_NONE);
}

static void describe(struct buddy *buddy, const struct order *order, u64 offset,
		     struct alloclab_extent *extent)
{
	extent->offset = offset;
	extent->size = order->size;
	extent->kind = is_live(buddy, order, offset) ? ALLOCLAB_EXTENT_LIVE : ALLOCLAB_EXTENT_FREE;
	extent->group_kind = ALLOCLAB_GROUP_ORDER;
	extent->group = order - buddy->order;
}

void buddy_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct buddy *buddy = buddy_of(heap);
	const struct order *order = buddy->order;

	if (offset >= buddy->usable) {
		extent->offset = buddy->usable;
		extent->size = heap->size - buddy->usable;
		extent->kind = ALLOCLAB_EXTENT_UNUSABLE;
		return;
	}
	while (order[1].size && !is_block(buddy, order, ALIGN_DOWN(offset, order->size)))
		order++;
	describe(buddy, order, ALIGN_DOWN(offset, order->size), extent);
}

/* The root of an order, if the arena has one, comes after all the larger ones. */
static u64 root_offset(const struct buddy *buddy, const struct order *root)
{
	return ALIGN_DOWN(buddy->usable, 2 * root->size);
}

/* Steps down past the free blocks that end a root, counting them by order. Returns its top. */
static u64 skip_free_tail(const struct buddy *buddy, const struct order *root, u16 *skipped)
{
	u64 start = root_offset(buddy, root), top = start + root->size;

	while (top > start) {
		const struct order *order = &buddy->order[__ffs64(top) - buddy->order[0].shift];

		while (order > buddy->order && !is_block(buddy, order, top - order->size))
			order--;
		if (!is_free(buddy, order, top - order->size))
			break;
		skipped[order - buddy->order]++;
		top -= order->size;
	}
	return top;
}

/* Each root fills from its own start, and the smallest is used first, though it lies highest. */
void buddy_gaps(struct heap *heap, struct gaps *gaps)
{
	struct buddy *buddy = buddy_of(heap);
	u16 above_top[BUDDY_MAX_ORDERS] = { 0 };
	u64 below_tops = 0;

	for (const struct order *root = buddy->order; root->size; root++) {
		u64 start = root_offset(buddy, root);
		u64 top =
			buddy->usable & root->size ? skip_free_tail(buddy, root, above_top) : start;

		below_tops += top - start;
		if (top > start)
			gaps->top = max(gaps->top, top);
	}
	gaps->slack = gaps->top - below_tops;
	for (const struct order *order = buddy->order; order->size; order++) {
		u64 blocks = free_blocks(order) - above_top[order - buddy->order];

		gaps->free_bytes += blocks * order->size;
		if (blocks)
			gaps->largest = order->size;
	}
}

u64 buddy_reach(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 bytes = 0;

	for (const struct order *root = buddy->order; root->size; root++)
		if (heap->arena->top_in_part[root->shift])
			bytes += heap->arena->top_in_part[root->shift] - root_offset(buddy, root);
	return bytes;
}

u64 buddy_needs(struct heap *heap, u64 size)
{
	return heap->ops->granted(&heap->spec, size);
}

/* The order that a node belongs to, or the end of the orders. */
static const struct order *order_of(const struct buddy *buddy, u64 node)
{
	const struct order *order = buddy->order;

	while (order->size && node >= order[1].first_node)
		order++;
	return order;
}

/* The cursor is a node, here and in the next walk. */
bool buddy_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);

	for (const struct order *order = order_of(buddy, *cursor); order->size; order++) {
		u64 node = node_at(order, order->lowest);

		if (order->lowest == ALLOCLAB_NONE)
			continue;
		if (node < *cursor)
			node = bitset_next(&buddy->others, *cursor);
		if (node < order[1].first_node) {
			describe(buddy, order, node_offset(order, node), &record->extent);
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
	const struct order *order = order_of(buddy, *cursor);
	struct alloclab_bits *bits = &record->bits;

	if (!order->size)
		return false;
	bits->offset = node_offset(order, *cursor);
	bits->unit = order->size;
	bits->group_kind = ALLOCLAB_GROUP_ORDER;
	bits->group = order - buddy->order;
	bits->count = min_t(u64, 64, (buddy->usable - bits->offset) >> order->shift);
	for (u64 at = 0; at < bits->count;) {
		struct alloclab_extent block = heap_extent(heap, bits->offset + at * order->size);
		u64 end = max(at + 1, (block.offset + block.size - bits->offset) >> order->shift);

		if (block.kind == ALLOCLAB_EXTENT_LIVE || block.size < order->size)
			bits->bits |= bitmap_word_mask(at, min_t(u64, end, bits->count));
		at = end;
	}
	*cursor = bits->count == 64 ? *cursor + 64 : order[1].first_node;
	return true;
}

bool buddy_next_group(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct buddy *buddy = buddy_of(heap);

	if (*cursor >= buddy->orders)
		return false;
	record->group.group_kind = ALLOCLAB_GROUP_ORDER;
	record->group.group = *cursor;
	record->group.block_size = buddy->order[*cursor].size;
	record->group.free_blocks = free_blocks(&buddy->order[(*cursor)++]);
	return true;
}

/* ---- The check ---- */

/* No bit was ever set above a root's reach. */
static bool holds_a_live_block(struct heap *heap, const struct order *order, u64 offset)
{
	const struct buddy *buddy = buddy_of(heap);
	u64 end = min(offset + order->size, reach_at(heap, offset));

	for (const struct order *down = buddy->order; down < order; down++)
		if (find_next_bit(buddy->live, node_at(down, end), node_at(down, offset)) <
		    node_at(down, end))
			return true;
	return false;
}

static const char *check_block(struct heap *heap, const struct order *order, u64 offset)
{
	const struct buddy *buddy = buddy_of(heap);
	bool among_others = bitset_has(&buddy->others, node_at(order, offset));

	if (offset & (order->size - 1) || !is_block(buddy, order, offset))
		return "buddy: some bytes are in no block, or in two";
	for (const struct order *up = order + 1; up->size && !(offset & (up->size - 1)); up++)
		if (is_block(buddy, up, offset))
			return "buddy: a block lies inside another";
	if (holds_a_live_block(heap, order, offset))
		return "buddy: a block lies inside another";
	if (!is_free(buddy, order, offset))
		return NULL;
	if (is_live(buddy, order, offset))
		return "buddy: a block is both free and live";
	if (is_free(buddy, order, offset ^ order->size))
		return "buddy: two free buddies have not merged";
	if (among_others && offset <= order->lowest)
		return "buddy: an order's lowest free block is not below its others";
	return NULL;
}

const char *buddy_check(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 found[BUDDY_MAX_ORDERS] = { 0 }, others = 0;

	for (u64 offset = 0; offset < buddy->usable;) {
		struct alloclab_extent block = heap_extent(heap, offset);
		const char *broken = check_block(heap, &buddy->order[block.group], offset);

		if (broken)
			return broken;
		found[block.group] += block.kind == ALLOCLAB_EXTENT_FREE;
		offset += block.size;
		cond_resched();
	}
	for (u32 index = 0; index < buddy->orders; index++) {
		if (found[index] != free_blocks(&buddy->order[index]))
			return "buddy: an order's count of free blocks is wrong";
		others += buddy->order[index].others;
	}
	if (bitset_count(&buddy->others) != others)
		return "buddy: the free sets differ from the free blocks";
	return NULL;
}
