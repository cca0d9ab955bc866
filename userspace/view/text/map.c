// SPDX-License-Identifier: GPL-2.0
/* The heap by address: as labelled boxes if they fit, and otherwise to scale, in cells. */
#include "view/text/picture.h"

#define MAP_ROWS (PICTURE_ROWS / 2)
#define MARGIN	 7U /* at least */

static bool is_empty(const struct alloclab_extent *extent)
{
	return extent->kind == ALLOCLAB_EXTENT_FREE || extent->kind == ALLOCLAB_EXTENT_UNUSABLE;
}

/* Each extent's fills lie in the order of the enum: what was asked for, then what is wasted. */
static enum fill cell_fill(const struct picture *picture, u64 start, u64 end)
{
	u64 total[FILL_END] = { 0 }, bytes[FILL_END];
	enum fill most = FILL_FREE;

	for (size_t i = picture_find(picture, start); i < picture->extents.count; i++) {
		u64 at = picture->extents.items[i].offset;

		if (at >= end)
			break;
		extent_fills(&picture->extents.items[i], bytes);
		for (enum fill fill = 0; fill < FILL_END; at += bytes[fill++]) {
			if (at < end && at + bytes[fill] > start)
				total[fill] += min(at + bytes[fill], end) - max(at, start);
		}
	}
	for (enum fill fill = 0; fill < FILL_END; fill++) {
		if (total[fill] > total[most])
			most = fill;
	}
	/* One small block can pin a whole region, so it must not vanish. */
	return total[FILL_USED] && 4 * total[FILL_FREE] > end - start ? FILL_MIXED : most;
}

static void draw_row(struct picture *picture, u64 start, u64 cell, unsigned int cells, int margin)
{
	struct terminal *terminal = &picture->terminal;
	u64 end = min(start + cell * cells, picture->size);

	put(terminal, "%*s |", margin, SIZE(start));
	for (u64 at = start; at < end; at += cell)
		put_fill(terminal, cell_fill(picture, at, min(at + cell, end)), 1);
	put(terminal, "|\n");
	if (holds(start, end - start, picture->focus)) {
		put_at(terminal, margin + 2 + (picture->focus - start) / cell);
		put(terminal, "^\n");
	}
}

/* Lists the rows of `bytes` each that hold anything. Returns MAP_ROWS + 1 if there are too many. */
static size_t busy_rows(const struct picture *picture, u64 bytes, u64 rows[MAP_ROWS])
{
	size_t count = 0;
	u64 row = 0;

	for (size_t i = 0; i < picture->extents.count; i++) {
		const struct alloclab_extent *extent = &picture->extents.items[i];

		if (is_empty(extent) && !holds(extent->offset, 1, picture->focus))
			continue;
		row = max(row, extent->offset / bytes);
		for (; row * bytes < extent->offset + (is_empty(extent) ? 1 : extent->size);
		     row++) {
			if (count == MAP_ROWS)
				return count + 1;
			rows[count++] = row * bytes;
		}
	}
	return count;
}

static void draw_to_scale(struct picture *picture)
{
	struct terminal *terminal = &picture->terminal;
	u64 widest_margin = max(MARGIN, strlen(short_printf("%llu", picture->size).text));
	/* A multiple of 16 keeps the rows' offsets round. */
	unsigned int cells = ALIGN_DOWN(terminal->width - widest_margin - 3, 16);
	u64 rows[MAP_ROWS], cell = 8;
	int margin = MARGIN;
	size_t count;

	while ((count = busy_rows(picture, cell * cells, rows)) > MAP_ROWS)
		cell *= 2;
	for (size_t i = 0; i < count; i++)
		margin = max_t(int, margin, strlen(SIZE(rows[i])));
	for (size_t i = 0; i < count; i++)
		draw_row(picture, rows[i], cell, cells, margin);
	put(terminal, "each cell is %s bytes", SIZE(cell));
	if (count * cell * cells < picture->size)
		put(terminal, "; empty rows are left out");
	end_line(terminal);
}

void draw_map(struct picture *picture)
{
	if (!draw_boxes(picture))
		draw_to_scale(picture);
}
