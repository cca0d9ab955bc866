/* SPDX-License-Identifier: GPL-2.0 */
/* Runs of granules, the units in which an allocator measures, and their records for the walks. */
#ifndef ALLOCLAB_SPAN_H
#define ALLOCLAB_SPAN_H

#include "base/bitset.h"
#include "core/heap.h"

/* Granules are numbered in 32 bits, which keeps links small, and one number is kept for "none". */
#define MAX_GRANULES ((u64)U32_MAX)

/* A run of granules. A free one is a hole. A size of 0 means none. */
struct span {
	u64 at;
	u64 size;
};

#define NO_SPAN ((struct span){ 0, 0 })

static inline u64 span_end(struct span span)
{
	return span.at + span.size;
}

/* The bytes of a span whose granules are 2^shift bytes each. */
static inline struct block span_bytes(struct span span, u32 shift)
{
	return (struct block){ span.at << shift, span.size << shift };
}

/* The whole granules in so many bytes, and the granules that it takes to hold them. */
static inline u64 granules_in(u64 bytes, u32 shift)
{
	return min(bytes >> shift, MAX_GRANULES);
}

static inline u64 granules_for(u64 bytes, u32 shift)
{
	return ((bytes - 1) >> shift) + 1;
}

/* For an allocator whose granule is the SPEC's `align`. */
static inline u32 align_shift(const struct spec *spec)
{
	return ilog2(spec->value[SPEC_ALIGN]);
}

/* The largest arena whose granules can be numbered. */
static inline u64 max_arena_size(u32 shift)
{
	return min((MAX_GRANULES + 1) << shift, ALLOCLAB_MAX_ARENA);
}

/*
 * What a search for a hole asks of it, in granules.
 *
 *   hole   [ gap     ][ header | payload ...      ]
 *                     <---------- usable --------->     the payload starts at an aligned place
 */
struct hole_query {
	u64 size; /* with the header */
	u64 header;
	u64 align;
	u64 larger_than; /* a search for the largest hole raises this as it goes */
};

static const struct hole_query any_hole = { .size = 1, .align = 1 };

static inline u64 usable_size(struct span hole, const struct hole_query *query)
{
	u64 at = ALIGN(hole.at + query->header, query->align) - query->header;

	return span_end(hole) - min(at, span_end(hole));
}

static inline u64 min_hole_size(const struct hole_query *query)
{
	return max(query->size, query->larger_than + 1);
}

static inline bool hole_fits(struct span hole, const struct hole_query *query)
{
	return hole.size > query->larger_than && usable_size(hole, query) >= query->size;
}

static inline void describe_span(struct alloclab_extent *extent, struct span span, u32 shift,
				 u32 kind)
{
	extent->offset = span.at << shift;
	extent->size = span.size << shift;
	extent->kind = kind;
}

/* Describes the bytes from `usable` on, which make no whole block, if `offset` is one of them. */
static inline bool describe_tail(const struct heap *heap, u64 usable, u64 offset,
				 struct alloclab_extent *extent)
{
	if (offset < usable)
		return false;
	describe_span(extent, (struct span){ usable, heap->size - usable }, 0,
		      ALLOCLAB_EXTENT_UNUSABLE);
	return true;
}

/* A step of ALLOCLAB_WALK_BITMAP over the first `bits` of a set. The cursor counts words. */
static inline bool describe_word(const struct bitset *set, u64 bits, u64 unit, u64 *cursor,
				 struct alloclab_bits *word)
{
	if (*cursor >= DIV_ROUND_UP(bits, 64))
		return false;
	word->offset = *cursor * 64 * unit;
	word->unit = unit;
	word->count = min(bits - *cursor * 64, 64ULL);
	word->bits = set->level[0][(*cursor)++];
	word->group_kind = ALLOCLAB_GROUP_CHUNK;
	return true;
}

#endif
