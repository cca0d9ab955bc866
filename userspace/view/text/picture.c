// SPDX-License-Identifier: GPL-2.0
/* A picture's copy of the heap: taking it, and looking things up in it. */
#include "view/text/picture.h"

static const struct alloclab_extent free_space = { .kind = ALLOCLAB_EXTENT_FREE };

struct picture picture_of(struct alloclab *lab, FILE *out, u64 focus)
{
	return (struct picture){ terminal_of(out), .lab = lab, .size = alloclab_info(lab)->size,
				 .focus = focus };
}

/* Adds an extent from where the last one ends. */
static void extend(struct picture *picture, struct alloclab_extent extent, u64 end)
{
	if (end <= picture->covered)
		return;
	extent.offset = picture->covered;
	extent.size = end - picture->covered;
	*vector_push(&picture->extents) = extent;
	picture->covered = end;
}

/* Other programs may change a kernel arena between two pieces of a walk, so they may not meet. */
void picture_add(struct picture *picture, const struct alloclab_extent *extent)
{
	extend(picture, free_space, min(extent->offset, picture->size));
	extend(picture, *extent, min(extent->offset + extent->size, picture->size));
}

void picture_finish(struct picture *picture)
{
	extend(picture, free_space, picture->size);
}

static int keep_extent(const union alloclab_record *record, void *arg)
{
	struct alloclab_extent extent = record->extent;
	struct picture *picture = arg;

	/* An object's header and slots are no waste. */
	if (alloclab_info(picture->lab)->collected)
		extent.requested = extent.size;
	picture_add(picture, &extent);
	return 0;
}

static int keep_group(const union alloclab_record *record, void *arg)
{
	struct picture *picture = arg;

	*vector_push(&picture->groups) = record->group;
	return 0;
}

int picture_load(struct picture *picture)
{
	int error = alloclab_each(picture->lab, ALLOCLAB_WALK_EXTENTS, keep_extent, picture);

	picture_finish(picture);
	return error ?: alloclab_each(picture->lab, ALLOCLAB_WALK_GROUPS, keep_group, picture);
}

void picture_destroy(struct picture *picture)
{
	free(picture->extents.items);
	free(picture->groups.items);
}

size_t picture_find(const struct picture *picture, u64 offset)
{
	const struct alloclab_extent *low = picture->extents.items;

	/* A binary search: the answer is always among the `left` extents from `low` on. */
	for (size_t left = picture->extents.count; left > 1; left -= left / 2) {
		if (low[left / 2].offset <= offset)
			low += left / 2;
	}
	return low - picture->extents.items;
}

bool picture_has(const struct picture *picture, u32 group_kind)
{
	for (size_t i = 0; i < picture->groups.count; i++) {
		if (picture->groups.items[i].group_kind == group_kind)
			return true;
	}
	for (size_t i = 0; i < picture->extents.count; i++) {
		if (picture->extents.items[i].group_kind == group_kind)
			return true;
	}
	return false;
}

const char *picture_name(const struct picture *picture, const struct alloclab_extent *extent)
{
	if (extent->kind != ALLOCLAB_EXTENT_LIVE || !picture->names.block)
		return "";
	return picture->names.block(picture->names.arg, extent) ?: "";
}

void extent_fills(const struct alloclab_extent *extent, u64 bytes[FILL_END])
{
	memset(bytes, 0, FILL_END * sizeof(*bytes));
	bytes[fill_of(extent)] = extent->size;
	/* Without a ledger, `requested` is 0. */
	if (extent->kind == ALLOCLAB_EXTENT_LIVE && extent->requested &&
	    extent->requested < extent->size) {
		bytes[FILL_USED] = extent->requested;
		bytes[FILL_WASTED] = extent->size - extent->requested;
	}
}
