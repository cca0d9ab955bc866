// SPDX-License-Identifier: GPL-2.0
/*
 * The buddy tree, an order to a line, with each order's free list beside it:
 *
 *   128 /------------------\   free: -
 *    64 /-----------\[.....]   free: 64
 *    32 [a####][....]          free: 32
 *
 * The tree is not stored anywhere. A node is split exactly when it is not one block, so the
 * extents tell its shape. If it has too many leaves or levels, the part around the focus is drawn.
 */
#include "view/text/picture.h"

#define MARGIN	   6
#define MAX_LEVELS 9
#define LIST_WIDTH 22
#define LEAF_WIDTH 3 /* at least */

struct span {
	u64 offset;
	u64 size;
};

/* A guard cuts a block into several extents, so the order is a surer guide than the size. */
static u64 block_size(const struct picture *picture, const struct alloclab_extent *extent)
{
	for (size_t i = 0; i < picture->groups.count; i++) {
		const struct alloclab_group *order = &picture->groups.items[i];

		if (order->group_kind == ALLOCLAB_GROUP_ORDER &&
		    extent->group_kind == ALLOCLAB_GROUP_ORDER && order->group == extent->group)
			return order->block_size;
	}
	return 0;
}

/* Returns how many leaves `span` has, or more than `most` if they do not fit in `leaves`. */
static size_t find_leaves(const struct picture *picture, struct span span, struct span *leaves,
			  size_t most)
{
	size_t count = 0;

	for (u64 at = span.offset; at < min(span.offset + span.size, picture->size);) {
		u64 size = block_size(picture, &picture->extents.items[picture_find(picture, at)]);

		/* The arena's tail may be too small for any leaf. */
		if (!size || at + size > picture->size)
			break;
		if (count == most)
			return most + 1;
		leaves[count++] = (struct span){ at, size };
		at += size;
	}
	return count;
}

static void draw_leaf(struct picture *picture, struct span leaf, unsigned int width)
{
	struct terminal *terminal = &picture->terminal;
	const struct alloclab_extent *extent =
		&picture->extents.items[picture_find(picture, leaf.offset)];
	const struct alloclab_extent *end = picture->extents.items + picture->extents.count;
	unsigned int wall = terminal->column + width - 1;
	const char *name;

	while (extent->kind == ALLOCLAB_EXTENT_METADATA && extent + 1 < end)
		extent++;
	name = picture_name(picture, extent);
	/* Part of a name would be some other block's. */
	put(terminal, "[%s", strlen(name) <= width - 2 ? name : "");
	put_fill(terminal, fill_of(extent), wall - terminal->column);
	put(terminal, "]");
}

/* The nodes of one size. A leaf no larger than that is such a node, or lies beneath one. */
static void draw_level(struct picture *picture, u64 size, const struct span *leaves, size_t count,
		       unsigned int width)
{
	struct terminal *terminal = &picture->terminal;

	for (size_t first = 0, end; first < count; first = end) {
		u64 node = ALIGN_DOWN(leaves[first].offset, size);

		for (end = first + 1; end < count && leaves[end].offset < node + size; end++)
			;
		/* An arena of an odd size has several roots, with nothing above them. */
		if (leaves[first].size > size || node + size > picture->size)
			continue;
		put_at(terminal, MARGIN + first * width);
		if (leaves[first].size == size) {
			draw_leaf(picture, leaves[first], width);
			continue;
		}
		put(terminal, "/");
		put_repeated(terminal, '-', (end - first) * width - 2);
		put(terminal, "\\");
	}
}

static void draw_free_list(struct picture *picture, const struct alloclab_group *order)
{
	u64 left = order->free_blocks;

	put(&picture->terminal, left ? "free:" : "free: -");
	for (size_t i = 0; i < picture->extents.count && left; i++) {
		const struct alloclab_extent *extent = &picture->extents.items[i];

		if (extent->kind == ALLOCLAB_EXTENT_FREE &&
		    block_size(picture, extent) == order->block_size &&
		    !put_item(&picture->terminal, short_printf(" %llu", extent->offset).text,
			      left--))
			break;
	}
}

static bool has_free_above(const struct alloclab_group *order, u64 size)
{
	return order->group_kind == ALLOCLAB_GROUP_ORDER && order->free_blocks &&
	       order->block_size > size;
}

void draw_orders(struct picture *picture, const char *title, u64 above)
{
	struct terminal *terminal = &picture->terminal;
	u64 left = 0;

	for (size_t i = 0; i < picture->groups.count; i++)
		left += has_free_above(&picture->groups.items[i], above);
	put(terminal, "%s%s", title, left ? "" : " nothing");
	for (size_t i = 0; i < picture->groups.count; i++) {
		const struct alloclab_group *order = &picture->groups.items[i];
		struct short_text item =
			short_printf(" %llux%s", order->free_blocks, SIZE(order->block_size));

		if (has_free_above(order, above) && !put_item(terminal, item.text, left--))
			break;
	}
	end_line(terminal);
}

void draw_tree(struct picture *picture)
{
	struct terminal *terminal = &picture->terminal;
	unsigned int columns = terminal->width - MARGIN - LIST_WIDTH, width;
	struct span leaves[TERMINAL_MAX_WIDTH / LEAF_WIDTH];
	struct span shown = { 0, roundup_pow_of_two(picture->size) };
	u64 focus = picture->focus < picture->size ? picture->focus : 0, smallest;
	size_t count;

	for (;; shown.size /= 2) {
		shown.offset = ALIGN_DOWN(focus, shown.size);
		count = find_leaves(picture, shown, leaves, columns / LEAF_WIDTH);
		if (count > columns / LEAF_WIDTH)
			continue;
		smallest = shown.size;
		for (size_t i = 0; i < count; i++)
			smallest = min(smallest, leaves[i].size);
		if (shown.size >> MAX_LEVELS < smallest)
			break;
	}
	width = columns / max(count, 1U);
	if (shown.size < picture->size)
		put(terminal, "the tree of the %s at %llu:\n", SIZE(shown.size), shown.offset);

	for (size_t i = picture->groups.count; i--;) {
		const struct alloclab_group *order = &picture->groups.items[i];
		bool in_tree = order->block_size >= smallest && order->block_size <= shown.size;

		if (order->group_kind != ALLOCLAB_GROUP_ORDER || order->block_size > shown.size ||
		    (!in_tree && !order->free_blocks))
			continue;
		put(terminal, "%*s ", MARGIN - 1, SIZE(order->block_size));
		if (in_tree)
			draw_level(picture, order->block_size, leaves, count, width);
		put_at(terminal, MARGIN + columns + 2);
		draw_free_list(picture, order);
		end_line(terminal);
	}
	if (shown.size < picture->size)
		draw_orders(picture, "free in higher orders:", shown.size);
}
