/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a search for a hole wants, and what it leaves behind for the next one.
 *
 *   hole   [ gap     ][ header | payload ...      ]
 *                     <---------- room ----------->     the payload starts at an aligned place
 *
 * Aligned blocks leave gaps that are large enough for the next such block, but have no room for it.
 * An index by size cannot tell, and each search would pass all those gaps again. So a search that
 * has passed a group of holes leaves a hint of the most room in any of them. A hint changes no
 * result and no count, and whatever adds a hole to the group clears it.
 */
#ifndef ALLOCLAB_WANT_H
#define ALLOCLAB_WANT_H

#include "core/alloc/span.h"

/* All in granules. */
struct want {
	u64 size; /* with the header */
	u64 header;
	u64 align; /* of the payload */
	u64 least; /* no smaller hole is of interest; at least `size` */
};

static const struct want any_hole = { .size = 1, .align = 1, .least = 1 };

static inline u64 room_in(struct span hole, const struct want *want)
{
	u64 at = ALIGN(hole.at + want->header, want->align) - want->header;

	return span_end(hole) - min(at, span_end(hole));
}

static inline bool is_wanted(struct span hole, const struct want *want)
{
	return hole.size >= want->least && room_in(hole, want) >= want->size;
}

/* A hint holds the room plus one, above the logarithm of the alignment that it was measured at. */
#define NO_HINT		0
#define HINT_ALIGN_BITS 6

static inline u32 make_hint(u64 room, u64 align)
{
	if (room >= U32_MAX >> HINT_ALIGN_BITS)
		return NO_HINT;
	return (room + 1) << HINT_ALIGN_BITS | __ffs64(align);
}

static inline u64 hint_align(u32 hint)
{
	return 1ULL << (hint & GENMASK_ULL(HINT_ALIGN_BITS - 1, 0));
}

/* The most room that there can be, or U64_MAX. A larger alignment never leaves more. */
static inline u64 hint_room(u32 hint, u64 align)
{
	return hint_align(hint) <= align ? (hint >> HINT_ALIGN_BITS) - 1ULL : U64_MAX;
}

/* Whether a hint is true of a hole. */
static inline bool hint_covers(u32 hint, struct span hole, u64 header)
{
	struct want want = { .header = header, .align = hint_align(hint) };

	return room_in(hole, &want) <= hint_room(hint, want.align);
}

#endif
