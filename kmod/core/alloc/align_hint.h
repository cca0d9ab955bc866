/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a search for an aligned block leaves behind for the next one.
 *
 * Aligned blocks leave gaps that are large enough for the next such block, but in the wrong place.
 * Their sizes do not show that, and each search would look at all those gaps again. So a search
 * that has found no fit in a group of holes leaves a hint: the largest usable_size() among them. A
 * hint changes no result and no count, and whatever adds a hole to the group clears it.
 */
#ifndef ALLOCLAB_ALIGN_HINT_H
#define ALLOCLAB_ALIGN_HINT_H

#include "core/alloc/span.h"

/* A hint holds that size plus one, above the logarithm of the alignment that it was measured at. */
#define NO_HINT		0
#define HINT_ALIGN_BITS 6

static inline u32 make_hint(u64 usable, u64 align)
{
	if (usable >= U32_MAX >> HINT_ALIGN_BITS)
		return NO_HINT;
	return (usable + 1) << HINT_ALIGN_BITS | __ffs64(align);
}

static inline u64 hint_align(u32 hint)
{
	return BIT_ULL(hint & GENMASK_ULL(HINT_ALIGN_BITS - 1, 0));
}

/* The most that can be usable, or U64_MAX if unknown. A larger alignment never gives more. */
static inline u64 hint_usable(u32 hint, u64 align)
{
	return hint_align(hint) <= align ? (hint >> HINT_ALIGN_BITS) - 1ULL : U64_MAX;
}

/* Whether a hint is true of a hole. */
static inline bool hint_covers(u32 hint, struct span hole, u64 header)
{
	struct hole_query query = { .header = header, .align = hint_align(hint) };

	return usable_size(hole, &query) <= hint_usable(hint, query.align);
}

#endif
