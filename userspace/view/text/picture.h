/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a terminal picture share: one copy of the heap's extents, and where to draw. */
#ifndef ALLOCLAB_VIEW_PICTURE_H
#define ALLOCLAB_VIEW_PICTURE_H

#include "util/memory.h"
#include "view/text/terminal.h"
#include "view/text/view.h"

/* No part of a picture takes many more lines than this, however large the heap. */
#define PICTURE_ROWS 16

struct picture {
	struct terminal terminal;
	struct view_names names;
	struct alloclab *lab; /* NULL if there are only extents */
	u64 size;
	u64 focus;				/* the offset to point at, or ALLOCLAB_NONE */
	VECTOR(struct alloclab_extent) extents; /* by address, and covering every byte */
	u64 covered;				/* by the extents so far */
	VECTOR(struct alloclab_group) groups;
	size_t edges; /* that draw_objects() found */
};

/* ---- Looking things up (picture.c) ---- */

/* An empty picture, for picture_load() to fill in. */
struct picture picture_of(struct alloclab *lab, FILE *out, u64 focus);
/* Adds an extent after the others. A gap before it becomes free space, and an overlap is cut. */
void picture_add(struct picture *picture, const struct alloclab_extent *extent);
/* Ends the extents at the heap's size. */
void picture_finish(struct picture *picture);
/* Fills in the extents and the groups from the arena. */
int picture_load(struct picture *picture);
void picture_destroy(struct picture *picture);

/* The index of the extent that holds `offset`. */
size_t picture_find(const struct picture *picture, u64 offset);
bool picture_has(const struct picture *picture, u32 group_kind);
/* The user's name for a live block, or "". */
const char *picture_name(const struct picture *picture, const struct alloclab_extent *extent);

/* How many of an extent's bytes take each fill; only a live block takes more than one. */
void extent_fills(const struct alloclab_extent *extent, u64 bytes[FILL_END]);

static inline bool holds(u64 start, u64 size, u64 offset)
{
	return offset >= start && offset - start < size;
}

/* ---- The parts, one to a file. Those that make walks of their own can fail. ---- */

int draw_parts(struct picture *picture, unsigned int parts); /* loads the picture too */
void draw_map(struct picture *picture);
bool draw_boxes(struct picture *picture); /* false, drawing nothing, if there are too many */
void draw_tree(struct picture *picture);
/* A buddy's free blocks of more than `above` bytes, counted on one line. */
void draw_orders(struct picture *picture, const char *title, u64 above);
void draw_slabs(struct picture *picture);
int draw_lists(struct picture *picture);
int draw_bitmap(struct picture *picture);
int draw_objects(struct picture *picture);

#endif
