/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Blocks of any size, laid end to end, in two bits for each granule and no header.
 *
 *   blocks   [ live    ][ free ][ live ][ free          ]
 *   starts    1  0  0    1  0    1  0    1  0  0  0  0    1     the last bit ends the last block
 *   live      1  0  0    0  0    1  0    0  0  0  0  0
 *
 * A block's size is the distance to the next start. The bits lie outside the arena, so nothing
 * that a client writes can change which bytes are live.
 */
#ifndef ALLOCLAB_TILING_H
#define ALLOCLAB_TILING_H

#include "core/alloc/span.h"

/* For an allocator whose granule is its alignment. */
static inline u32 align_shift(const struct spec *spec)
{
	return __ffs64(spec->value[SPEC_ALIGN]);
}

static inline u64 tiling_max_size(const struct spec *spec)
{
	return min((MAX_GRANULES + 1) << align_shift(spec), ALLOCLAB_MAX_ARENA);
}

struct tiling {
	struct bitset starts;
	struct bitset live;
	u64 granules;
	u32 shift; /* a granule is 2^shift bytes */
};

static inline u64 tiling_bytes(u64 size, u32 shift)
{
	return 2 * bitset_bytes(granules_in(size, shift));
}

/* Makes one free block over zeroed memory, and returns the word after its tiling_bytes(). */
static inline u64 *tiling_init(struct tiling *tiling, u64 *memory, u64 size, u32 shift)
{
	tiling->granules = granules_in(size, shift);
	tiling->shift = shift;
	memory = bitset_init(&tiling->starts, memory, tiling->granules);
	memory = bitset_init(&tiling->live, memory, tiling->granules);
	bitset_add(&tiling->starts, 0);
	bitset_add(&tiling->starts, tiling->granules);
	return memory;
}

/* The block that starts at `at`. */
static inline struct span tiling_block(const struct tiling *tiling, u64 at)
{
	return (struct span){ at, bitset_next(&tiling->starts, at + 1) - at };
}

static inline struct span tiling_block_around(const struct tiling *tiling, u64 granule)
{
	return tiling_block(tiling, bitset_prev(&tiling->starts, granule));
}

/* These two take any number. */
static inline bool tiling_is_hole(const struct tiling *tiling, u64 at)
{
	return at < tiling->granules && bitset_has(&tiling->starts, at) &&
	       !bitset_has(&tiling->live, at);
}

static inline bool tiling_is_live(const struct tiling *tiling, u64 offset)
{
	u64 at = offset >> tiling->shift;

	return at << tiling->shift == offset && at < tiling->granules &&
	       bitset_has(&tiling->live, at);
}

/* The end of the highest live block. */
static inline u64 tiling_top(const struct tiling *tiling)
{
	u64 at = bitset_prev(&tiling->live, tiling->granules);

	return at == BITSET_NONE ? 0 : span_end(tiling_block(tiling, at));
}

/* Describes the block that holds `offset`. One that is not live is of the kind `unused`. */
static inline void tiling_extent(const struct heap *heap, const struct tiling *tiling, u64 offset,
				 u32 unused, struct alloclab_extent *extent)
{
	struct span block;

	if (describe_tail(heap, tiling->granules << tiling->shift, offset, extent))
		return;
	block = tiling_block_around(tiling, offset >> tiling->shift);
	describe_span(extent, block, tiling->shift,
		      bitset_has(&tiling->live, block.at) ? ALLOCLAB_EXTENT_LIVE : unused);
}

static inline const char *tiling_check(const struct tiling *tiling)
{
	if (bitset_count(&tiling->starts) == BITSET_NONE ||
	    bitset_count(&tiling->live) == BITSET_NONE)
		return "a bitmap's summary disagrees with its words";
	if (!bitset_has(&tiling->starts, 0) || !bitset_has(&tiling->starts, tiling->granules))
		return "the blocks do not cover the arena";
	for (u64 at = bitset_next(&tiling->live, 0); at != BITSET_NONE;
	     at = bitset_next(&tiling->live, at + 1)) {
		if (at >= tiling->granules || !bitset_has(&tiling->starts, at))
			return "a live bit is not at the start of a block";
		cond_resched();
	}
	return NULL;
}

#endif
