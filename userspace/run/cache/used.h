/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The set of blocks that have ever been used, which tells a cold miss from the others.
 *
 * A program's addresses lie in a few regions, and each region gets a flat bitmap, whose pages cost
 * nothing until they are touched. Regions that find their slot taken share a hash table of words.
 */
#ifndef ALLOCLAB_CACHE_USED_H
#define ALLOCLAB_CACHE_USED_H

#include "run/cache/access.h"
#include "util/memory.h"

#define REGION_BLOCKS (1ULL << 24)
#define REGION_SLOTS  64

struct used_region {
	u64 number;
	unsigned long *bits;
};

struct used_blocks {
	struct used_region regions[REGION_SLOTS];
	struct map words;
};

#define NO_USED_BLOCKS ((struct used_blocks){ .words = MAP_OF(u64) })

/* The word that holds the block's bit, if its region has a bitmap; else NULL. */
static __always_inline unsigned long *used_flat_word(const struct used_blocks *used, u64 block)
{
	const struct used_region *region = &used->regions[block / REGION_BLOCKS % REGION_SLOTS];

	if (likely(region->bits && region->number == block / REGION_BLOCKS))
		return region->bits + block % REGION_BLOCKS / 64;
	return NULL;
}

unsigned long *used_make_word(struct used_blocks *used, u64 block);
void used_destroy(struct used_blocks *used);

/* Returns whether the block is new. */
static __always_inline bool used_add(struct used_blocks *used, u64 block)
{
	unsigned long *word = used_flat_word(used, block) ?: used_make_word(used, block);
	bool first = !test_bit(block % 64, word);

	__set_bit(block % 64, word);
	return first;
}

static __always_inline void used_look_ahead(const struct used_blocks *used, u64 block)
{
	unsigned long *word = used_flat_word(used, block);

	if (word)
		__builtin_prefetch(word);
	else
		look_ahead(&used->words, block / 64);
}

#endif
