// SPDX-License-Identifier: GPL-2.0
/* An allocator for real programs' traces: waste as little as you can, as cheaply as you can. */
#include "alloclab_plugin.h"

static u64 heap_end;
static u64 top; /* nothing from here up is in use */

// SOLUTION BEGIN
/*
 * Segregated fits with boundary tags. A block starts 8 bytes below a multiple of 16:
 *
 *   live   [ size, flags ][ payload ...              ]
 *   free   [ size, flags ][ next ][ prev ] ... [ size ]
 *
 * No two free blocks touch, and none touches the top.
 */
#define LIVE	   1ULL
#define BELOW_FREE 2ULL /* so the word below this header is that block's size */
#define FLAGS	   15ULL
#define SMALLEST   32ULL
#define BINS	   56
#define LOOKS	   8 /* at blocks of a bin that may be too small */

static u32 bins[BINS]; /* each list's first block, or 0 */

/* One bin for each size below 256, then four for each doubling. */
static u32 bin_for(u64 size)
{
	u32 high = 63 - __builtin_clzll(size);
	u64 bin = size < 256 ? size / 16 - 2 : 4 * (high - 8) + 14 + (size >> (high - 2) & 3);

	return bin < BINS ? bin : BINS - 1;
}

static void unlist(u64 block, u64 size)
{
	u64 next = load(block + 8), prev;

	/* A first block's prev is never read, which saves a store when a block becomes first. */
	if (bins[bin_for(size)] == block) {
		bins[bin_for(size)] = next;
		return;
	}
	prev = load(block + 16);
	store(prev + 8, next);
	if (next)
		store(next + 16, prev);
}

/* Frees a range that has no free block below it. */
static void release(u64 block, u64 size)
{
	u64 above;
	u32 *bin;

	if (block + size == top) {
		top = block;
		return;
	}
	above = load(block + size);
	if (!(above & LIVE)) {
		unlist(block + size, above & ~FLAGS);
		size += above & ~FLAGS;
	} else if (!(above & BELOW_FREE)) {
		store(block + size, above | BELOW_FREE);
	}
	bin = &bins[bin_for(size)];
	store(block, size);
	store(block + size - 8, size);
	store(block + 8, *bin);
	if (*bin)
		store(*bin + 16, block);
	*bin = block;
}

/* Makes `need` bytes of an unlisted block live, and frees the rest. Returns the payload. */
static u64 carve(u64 block, u64 size, u64 need, u64 flags)
{
	if (size - need >= SMALLEST) {
		release(block + need, size - need);
		size = need;
	} else if (block + size != top) {
		store(block + size, load(block + size) & ~BELOW_FREE);
	}
	store(block, size | flags);
	return block + 8;
}

static u64 block_size(u64 payload)
{
	return payload + 8 < SMALLEST ? SMALLEST : (payload + 8 + 15) & ~FLAGS;
}

void my_init(u64 heap_size, u64 option)
{
	heap_end = heap_size < 1ULL << 32 ? heap_size : 1ULL << 32;
	top = 8;
}

u64 my_alloc(u64 size)
{
	u64 need = block_size(size);

	for (u32 bin = bin_for(need); bin < BINS; bin++) {
		u64 block = bins[bin];

		for (u32 looks = 0; block && looks < LOOKS; looks++, block = load(block + 8)) {
			u64 found = load(block);

			if (found >= need) {
				unlist(block, found);
				return carve(block, found, need, LIVE);
			}
		}
	}
	if (need > heap_end - top)
		return NONE;
	top += need;
	return carve(top - need, need, need, LIVE);
}

void my_free(u64 offset)
{
	u64 block = offset - 8, header = load(block), below = 0;

	if (header & BELOW_FREE) {
		below = load(block - 8);
		unlist(block - below, below);
	}
	release(block - below, (header & ~FLAGS) + below);
}

/* In place, or else NONE: the caller's copy costs just what ours would. */
u64 my_realloc(u64 offset, u64 size)
{
	u64 block = offset - 8, header = load(block), have = header & ~FLAGS;
	u64 need = block_size(size), above;

	if (need > have && block + have == top) {
		if (need > heap_end - block)
			return NONE;
		top = block + need;
		have = need;
	} else if (need > have) {
		above = load(block + have);
		if (above & LIVE || have + above < need)
			return NONE;
		unlist(block + have, above);
		have += above;
	}
	return carve(block, have, need, header & FLAGS);
}
// SKELETON: /* A start: correct, cheap, and as wasteful as can be. */
// SKELETON: void my_init(u64 heap_size, u64 option)
// SKELETON: {
// SKELETON: 	heap_end = heap_size / 16 * 16;
// SKELETON: }
// SKELETON:
// SKELETON: u64 my_alloc(u64 size)
// SKELETON: {
// SKELETON: 	u64 offset = top;
// SKELETON:
// SKELETON: 	if (size > heap_end - top)
// SKELETON: 		return NONE;
// SKELETON: 	top += (size + 15) / 16 * 16;
// SKELETON: 	return offset;
// SKELETON: }
// SKELETON:
// SKELETON: void my_free(u64 offset)
// SKELETON: {
// SKELETON: }
// SOLUTION END
