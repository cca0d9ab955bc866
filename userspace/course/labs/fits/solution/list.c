// SPDX-License-Identifier: GPL-2.0
/*
 * A free-list allocator. Every block, live or free, starts with a header of two words:
 *
 *   [ size, with the header ][ if free: the next free block, or NONE ][ payload ... ]
 *
 * The free blocks are on one list, sorted by address.
 */
#include "alloclab_plugin.h"

#define HEADER 16ULL
#define HEAD   META /* the word that holds the first free block's offset */

enum { FIRST_FIT, BEST_FIT };
static u64 policy;

/* Where a block's two header words are. */
static u64 size_at(u64 block)
{
	return block;
}

static u64 next_at(u64 block)
{
	return block + 8;
}

u64 my_metadata(u64 heap_size)
{
	return 8;
}

void my_init(u64 heap_size, u64 option)
{
	policy = option;
	store(HEAD, 0);
	store(size_at(0), heap_size / 16 * 16);
	store(next_at(0), NONE);
}

/*
 * A link is a word that holds a free block's offset: HEAD, or next_at() of the block before.
 * Returns the link to the block that the policy picks for `need` bytes, or NONE.
 */
static u64 find_fit(u64 need)
{
	// SOLUTION BEGIN
	u64 best = NONE, best_size = NONE;

	for (u64 link = HEAD, block; (block = load(link)) != NONE; link = next_at(block)) {
		u64 size = load(size_at(block));

		if (size < need || size >= best_size)
			continue;
		if (policy == FIRST_FIT || size == need)
			return link;
		best = link;
		best_size = size;
	}
	return best;
	// SKELETON: return NONE; /* TODO, steps 1 and 4 */
	// SOLUTION END
}

u64 my_alloc(u64 size)
{
	// SOLUTION BEGIN
	u64 need = HEADER + (size + 15) / 16 * 16, link = find_fit(need);
	u64 block, spare, after;

	if (link == NONE)
		return NONE;
	block = load(link);
	spare = load(size_at(block)) - need;
	after = load(next_at(block));
	if (spare) {
		store(size_at(block + need), spare);
		store(next_at(block + need), after);
		after = block + need;
	}
	store(link, after);
	store(size_at(block), need);
	return block + HEADER;
	// SKELETON: return NONE; /* TODO, step 1 */
	// SOLUTION END
}

/* If a free block ends just where the next free block starts, makes them one. */
static void merge_with_next(u64 block)
{
	// SOLUTION BEGIN
	u64 size = load(size_at(block)), next = load(next_at(block));

	if (block + size != next)
		return;
	store(size_at(block), size + load(size_at(next)));
	store(next_at(block), load(next_at(next)));
	// SKELETON: /* TODO, step 3 */
	// SOLUTION END
}

void my_free(u64 offset)
{
	// SOLUTION BEGIN
	u64 block = offset - HEADER, before = NONE, link = HEAD, after;

	while ((after = load(link)) < block) {
		before = after;
		link = next_at(before);
	}
	store(next_at(block), after);
	store(link, block);
	merge_with_next(block);
	if (before != NONE)
		merge_with_next(before);
	// SKELETON: /* TODO, steps 2 and 3 */
	// SOLUTION END
}
