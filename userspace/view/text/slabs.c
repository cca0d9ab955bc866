// SPDX-License-Identifier: GPL-2.0
/*
 * Each class's slabs with their bitmaps, lowest slot first, 1 in use:
 *
 *   class 16: 4 of 8 slots in use, in 1 slab
 *         0  11011000  partial
 */
#include "view/text/picture.h"

#define MARGIN 10

/* A slot that a cache or a guard holds is in use, as far as the slab knows. */
static bool slot_in_use(const struct picture *picture, u64 offset)
{
	return picture->extents.items[picture_find(picture, offset)].kind != ALLOCLAB_EXTENT_FREE;
}

static const char *fullness(u64 used, u64 slots)
{
	if (used == slots)
		return "full";
	return used ? "partial" : "empty";
}

static void draw_slab(struct picture *picture, const struct alloclab_group *class, u64 offset)
{
	struct terminal *terminal = &picture->terminal;
	u64 slots = class->slab_size / class->block_size, used = 0;
	u64 shown = min(slots, (u64)(terminal->width - MARGIN - 16) / 9 * 8);

	put(terminal, "%*llu ", MARGIN - 2, offset);
	for (u64 slot = 0; slot < slots; slot++) {
		bool in_use = slot_in_use(picture, offset + slot * class->block_size);

		used += in_use;
		if (slot < shown)
			put(terminal, "%s%d", slot % 8 ? "" : " ", in_use);
	}
	put(terminal, "%s  %s\n", shown < slots ? " ..." : "", fullness(used, slots));
}

/* Draws the first `most` slabs, and the one with the focus. */
static void draw_class(struct picture *picture, const struct alloclab_group *class, u64 most)
{
	u64 drawn = 0;

	put(&picture->terminal, "class %s: %llu of %llu slots in use, in %llu slab%s",
	    SIZE(class->group), class->live_blocks, class->live_blocks + class->free_blocks,
	    class->slabs, PLURAL(class->slabs));
	if (class->slabs > most && most)
		put(&picture->terminal, ", among them");
	end_line(&picture->terminal);
	for (size_t i = 0; i < picture->extents.count; i++) {
		const struct alloclab_extent *first = &picture->extents.items[i];

		if (first->group_kind != ALLOCLAB_GROUP_CLASS || first->group != class->group)
			continue;
		if (drawn++ < most || holds(first->offset, class->slab_size, picture->focus))
			draw_slab(picture, class, first->offset);
		/* Skip the rest of this slab. */
		i = picture_find(picture, first->offset + class->slab_size - 1);
	}
}

static bool has_slabs(const struct alloclab_group *group)
{
	return group->group_kind == ALLOCLAB_GROUP_CLASS && group->slabs;
}

void draw_slabs(struct picture *picture)
{
	u64 classes = 0;

	for (size_t i = 0; i < picture->groups.count; i++)
		classes += has_slabs(&picture->groups.items[i]);
	for (size_t i = 0; i < picture->groups.count; i++) {
		if (has_slabs(&picture->groups.items[i]))
			draw_class(picture, &picture->groups.items[i],
				   min(4U, PICTURE_ROWS * 3 / 4 / classes));
	}
	if (picture_has(picture, ALLOCLAB_GROUP_ORDER))
		draw_orders(picture, "free beneath the slabs:", 0);
}
