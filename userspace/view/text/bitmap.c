// SPDX-License-Identifier: GPL-2.0
/* A bitmap of chunks, lowest address first, in groups of eight bits. */
#include "view/text/picture.h"

#define MARGIN 8

struct bitmap {
	struct terminal *terminal;
	u64 per_line;
	u64 end; /* one past the last byte in use */
	u64 drawn;
	u64 left_out;
};

static void draw_bit(struct bitmap *bitmap, u64 offset, bool set)
{
	struct terminal *terminal = bitmap->terminal;

	if (bitmap->drawn % bitmap->per_line == 0) {
		if (bitmap->drawn >= bitmap->per_line * PICTURE_ROWS / 2 ||
		    (bitmap->drawn && offset >= bitmap->end)) {
			bitmap->left_out++;
			return;
		}
		end_line(terminal);
		put(terminal, "%*s", MARGIN - 1, SIZE(offset));
	}
	put(terminal, "%s%d", bitmap->drawn++ % 8 ? "" : " ", set);
}

static int visit(const union alloclab_record *record, void *arg)
{
	const struct alloclab_bits *bits = &record->bits;
	struct bitmap *bitmap = arg;

	if (bits->group_kind != ALLOCLAB_GROUP_CHUNK)
		return 0;
	if (!bitmap->drawn)
		put(bitmap->terminal,
		    "bitmap, a bit for each %s bytes, 1 in use:", SIZE(bits->unit));
	if (bitmap->left_out)
		bitmap->left_out += bits->count;
	else
		for (u32 i = 0; i < bits->count; i++)
			draw_bit(bitmap, bits->offset + i * bits->unit, bits->bits >> i & 1);
	return 0;
}

int draw_bitmap(struct picture *picture)
{
	struct terminal *terminal = &picture->terminal;
	struct bitmap bitmap = { terminal, (terminal->width - MARGIN) / 9 * 8 };
	int error;

	for (size_t i = 0; i < picture->extents.count; i++) {
		const struct alloclab_extent *extent = &picture->extents.items[i];

		if (extent->kind == ALLOCLAB_EXTENT_LIVE)
			bitmap.end = extent->offset + extent->size;
	}
	error = alloclab_each(picture->lab, ALLOCLAB_WALK_BITMAP, visit, &bitmap);
	if (bitmap.drawn)
		end_line(terminal);
	if (bitmap.left_out)
		put(terminal, "%*s(%llu more chunks)\n", MARGIN, "", bitmap.left_out);
	return error;
}
