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
#include "view/text/picture.h"

#define MAX_ROWS 4
/* So many stay apart: free neighbours that were not coalesced are worth seeing. */
#define SHORT_RUN 6

/* An extent, or a long run of like ones, such as a slab's free slots. */
struct box {
	struct alloclab_extent extent; /* the first */
	u64 count;
	u64 bytes;
	struct short_text label;
	unsigned int width; /* with its left wall */
};

static bool alike(const struct alloclab_extent *a, const struct alloclab_extent *b)
{
	return a->kind != ALLOCLAB_EXTENT_LIVE && a->kind == b->kind &&
	       a->group_kind == b->group_kind &&
	       (a->group_kind != ALLOCLAB_GROUP_CLASS || a->group == b->group);
}

static u64 run_at(const struct picture *picture, size_t first)
{
	const struct alloclab_extent *extents = picture->extents.items;
	size_t end = first + 1;

	while (end < picture->extents.count && alike(&extents[first], &extents[end]))
		end++;
	return end - first > SHORT_RUN ? end - first : 1;
}

static struct short_text label_of(const struct picture *picture, const struct box *box)
{
	const char *name = picture_name(picture, &box->extent), *gap = *name ? " " : "";
	struct numeral size = numeral_size(box->extent.size);
	u64 bytes[FILL_END];

	extent_fills(&box->extent, bytes);
	if (box->count > 1 && box->bytes == box->count * box->extent.size)
		return short_printf("%llux%s", box->count, size.text);
	if (box->count > 1)
		return short_printf("%s in %llu blocks", SIZE(box->bytes), box->count);
	if (bytes[FILL_METADATA])
		return short_printf("%s", "");
	if (bytes[FILL_WASTED])
		return short_printf("%.16s%s%s/%s", name, gap, SIZE(bytes[FILL_USED]), size.text);
	return short_printf("%.16s%s%s", name, gap, size.text);
}

static struct box box_at(const struct picture *picture, size_t index)
{
	struct box box = { picture->extents.items[index], run_at(picture, index) };
	const struct alloclab_extent *last = &picture->extents.items[index + box.count - 1];

	box.bytes = last->offset + last->size - box.extent.offset;
	box.label = label_of(picture, &box);
	box.width = 2 + strlen(box.label.text);
	if (box.extent.kind != ALLOCLAB_EXTENT_METADATA)
		box.width =
			max(box.width, 1 + strlen(short_printf("%llu", box.extent.offset).text));
	return box;
}

static void widen(struct box *boxes, size_t count, unsigned int extra)
{
	u64 bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += boxes[i].bytes;
	for (size_t i = 0; i < count && bytes; i++) {
		unsigned int share = extra * boxes[i].bytes / bytes;

		boxes[i].width += share;
		extra -= share;
		bytes -= boxes[i].bytes;
	}
}

static void fill_box(struct terminal *terminal, const struct box *box)
{
	unsigned int inside = box->width - 1, wasted = 0;
	u64 bytes[FILL_END];

	extent_fills(&box->extent, bytes);
	if (bytes[FILL_WASTED])
		wasted = max(1U, inside * bytes[FILL_WASTED] / box->extent.size);
	put(terminal, "|");
	put_fill(terminal, fill_of(&box->extent), inside - wasted);
	put_fill(terminal, FILL_WASTED, wasted);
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
	put(terminal, "%llu\n", last->extent.offset + last->bytes);

	for (box = boxes; box <= last; box++)
		fill_box(terminal, box);
	put(terminal, "|\n");

	for (box = boxes, column = 0; box <= last; column += box++->width) {
		bool focused = holds(box->extent.offset, box->bytes, picture->focus);

		put_at(terminal, column);
		put(terminal, "%c%s", focused ? '^' : ' ', box->label.text);
	}
	end_line(terminal);
}

bool draw_boxes(struct picture *picture)
{
	unsigned int columns =
		picture->terminal.width - strlen(short_printf("%llu", picture->size).text);
	size_t starts[MAX_ROWS + 1] = { 0 }, rows = 1;
	unsigned int taken[MAX_ROWS] = { 0 };
	VECTOR(struct box) boxes = { 0 };
	size_t next = 0;

	while (next < picture->extents.count) {
		struct box box = box_at(picture, next);

		if (taken[rows - 1] && taken[rows - 1] + box.width > columns) {
			if (rows == MAX_ROWS)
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

		widen(first, count, columns - min(taken[row], columns));
		draw_row(picture, first, count);
	}
	free(boxes.items);
	return next == picture->extents.count;
}
