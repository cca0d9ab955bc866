// SPDX-License-Identifier: GPL-2.0
/*
 * The map of a small heap, drawn as on a blackboard:
 *
 *   0         32   64    128        256
 *   |######~~~|....|.....|..........|
 *   ^a 20/32   32   64    128
 *
 * Each box is wide enough for its labels, and what is left of the line is shared out by size.
 */
#include <string.h>

#include "view/picture.h"

#define MOST_ROWS 4

struct box {
	struct alloclab_extent extent;
	u64 count; /* of like extents side by side, such as a slab's free slots */
	struct word label;
	unsigned int width; /* with its left wall */
};

static bool alike(const struct alloclab_extent *a, const struct alloclab_extent *b)
{
	return a->kind != ALLOCLAB_EXTENT_LIVE && a->kind == b->kind && a->size == b->size &&
	       a->group_kind == b->group_kind && a->group == b->group;
}

/* Short runs stay apart: two free neighbours that were not coalesced are worth seeing. */
static u64 run_at(const struct picture *picture, size_t first)
{
	const struct alloclab_extent *extents = picture->extents.items;
	size_t end = first + 1;

	while (end < picture->extents.count && alike(&extents[first], &extents[end]))
		end++;
	return end - first > 4 ? end - first : 1;
}

static struct word label_of(const struct picture *picture, const struct box *box)
{
	const char *name = picture_name(picture, &box->extent), *gap = *name ? " " : "";
	struct word size = size_word(box->extent.size);
	u64 bytes[INK_END];

	extent_inks(&box->extent, bytes);
	if (box->count > 1)
		return word_of("%llux%s", box->count, size.text);
	if (bytes[INK_METADATA])
		return word_of("%s", "");
	if (bytes[INK_WASTED])
		return word_of("%.16s%s%s/%s", name, gap, size_word(bytes[INK_USED]).text,
			       size.text);
	return word_of("%.16s%s%s", name, gap, size.text);
}

static struct box box_at(const struct picture *picture, size_t index)
{
	struct box box = { picture->extents.items[index], run_at(picture, index) };

	box.label = label_of(picture, &box);
	box.width = 2 + strlen(box.label.text);
	if (box.extent.kind != ALLOCLAB_EXTENT_METADATA)
		box.width = larger(box.width, 1 + strlen(word_of("%llu", box.extent.offset).text));
	return box;
}

static u64 box_bytes(const struct box *box)
{
	return box->extent.size * box->count;
}

static void widen(struct box *boxes, size_t count, unsigned int spare)
{
	u64 bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += box_bytes(&boxes[i]);
	for (size_t i = 0; i < count && bytes; i++) {
		unsigned int share = spare * box_bytes(&boxes[i]) / bytes;

		boxes[i].width += share;
		spare -= share;
		bytes -= box_bytes(&boxes[i]);
	}
}

static void fill_box(struct terminal *terminal, const struct box *box)
{
	unsigned int inside = box->width - 1, wasted = 0;
	u64 bytes[INK_END];

	extent_inks(&box->extent, bytes);
	if (bytes[INK_WASTED])
		wasted = larger(1, inside * bytes[INK_WASTED] / box->extent.size);
	put(terminal, "|");
	put_ink(terminal, ink_of(&box->extent), inside - wasted);
	put_ink(terminal, INK_WASTED, wasted);
}

static void draw_row(struct picture *picture, const struct box *boxes, size_t count)
{
	struct terminal *terminal = &picture->terminal;
	const struct box *last = &boxes[count - 1], *box;
	unsigned int column = 0;

	for (box = boxes; box <= last; column += box++->width) {
		put_at(terminal, column);
		if (box->extent.kind != ALLOCLAB_EXTENT_METADATA)
			put(terminal, "%llu", box->extent.offset);
	}
	put_at(terminal, column);
	put(terminal, "%llu", last->extent.offset + box_bytes(last));
	end_line(terminal);

	for (box = boxes; box <= last; box++)
		fill_box(terminal, box);
	put(terminal, "|");
	end_line(terminal);

	for (box = boxes, column = 0; box <= last; column += box++->width) {
		bool focused = holds(box->extent.offset, box_bytes(box), picture->focus);

		put_at(terminal, column);
		put(terminal, "%c%s", focused ? '^' : ' ', box->label.text);
	}
	end_line(terminal);
}

bool draw_boxes(struct picture *picture)
{
	unsigned int room = picture->terminal.width - strlen(word_of("%llu", picture->size).text);
	size_t starts[MOST_ROWS + 1] = { 0 }, rows = 1;
	unsigned int taken[MOST_ROWS] = { 0 };
	VECTOR(struct box) boxes = { 0 };
	size_t next = 0;

	while (next < picture->extents.count) {
		struct box box = box_at(picture, next);

		if (taken[rows - 1] && taken[rows - 1] + box.width > room) {
			if (rows == MOST_ROWS)
				break;
			rows++;
		}
		*vector_push(&boxes) = box;
		taken[rows - 1] += box.width;
		starts[rows] = boxes.count;
		next += box.count;
	}
	for (size_t row = 0; row < rows && boxes.count && next == picture->extents.count; row++) {
		struct box *first = boxes.items + starts[row];
		size_t count = starts[row + 1] - starts[row];

		widen(first, count, room - smaller(taken[row], room));
		draw_row(picture, first, count);
	}
	free(boxes.items);
	return next == picture->extents.count;
}
