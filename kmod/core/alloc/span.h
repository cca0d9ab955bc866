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

static inline u64 granules_in(u64 bytes, u32 shift)
{
	return min(bytes >> shift, MAX_GRANULES);
}

static inline u64 granules_for(u64 bytes, u32 shift)
{
	return ((bytes - 1) >> shift) + 1;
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
	if (*cursor >= ALIGN(bits, 64) / 64)
		return false;
	word->offset = *cursor * 64 * unit;
	word->unit = unit;
	word->count = min_t(u64, bits - *cursor * 64, 64);
	word->bits = set->level[0][(*cursor)++];
	word->group_kind = ALLOCLAB_GROUP_CHUNK;
	return true;
}

#endif
