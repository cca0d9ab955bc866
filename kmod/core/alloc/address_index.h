/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An index of holes by address. It gives the answer and the length of a first-fit walk without
 * taking the walk, so a million small holes do not hold the arena's lock for a million steps.
 *
 * A tree divides the arena into regions, 16 to a parent and 256 granules to a leaf. Each region
 * counts the holes that start in it, and has a `max_size` that none of them exceeds. A search skips
 * a region whose max_size is too small, and adds its count. Removing a hole leaves max_size alone;
 * a search that then visits the region in vain lowers it, so that happens only once. A search with
 * an alignment also skips a region whose hint says that too little of any hole is usable.
 */
#ifndef ALLOCLAB_ADDRESS_INDEX_H
#define ALLOCLAB_ADDRESS_INDEX_H

#include "core/alloc/align_hint.h"

#define INDEX_LEVELS 7

struct region {
	u32 holes;
	u32 max_size;
};

/* A region's hints, by the logarithm of their alignment, so that several can be kept. */
struct hints {
	u16 by_align[8];
};

struct address_index;

/* The owner's first hole that starts in [from, end), a range within one leaf; or NO_SPAN. */
typedef struct span first_hole_fn(struct address_index *index, u64 from, u64 end);

struct address_index {
	struct region *level[INDEX_LEVELS]; /* the leaves first */
	first_hole_fn *first_hole;
	struct hints *hints; /* apart from the rest, since only aligned searches touch them */
	u32 granules;
	u16 root;    /* its level */
	bool hinted; /* some search has left a hint */
};

u64 address_index_bytes(u64 granules);
/* Lays an empty index over address_index_bytes() of zeroed memory. Returns 0 or -ENOMEM. */
int address_index_init(struct address_index *index, void *memory, u64 granules,
		       first_hole_fn *first_hole);
void address_index_destroy(struct address_index *index);

/* The metadata that hints add, for a heap of so many granules: none until one has been left. */
u64 address_index_hint_bytes(const struct address_index *index, u64 granules);

void address_index_add(struct address_index *index, struct span hole);
void address_index_remove(struct address_index *index, u64 at);

static inline u64 address_index_holes(const struct address_index *index)
{
	return index->level[index->root]->holes;
}

/*
 * The lowest hole that fits and starts at `from` or above, or NO_SPAN. Adds to *searched the holes
 * that a walk from there would have looked at.
 */
struct span address_index_find(struct heap *heap, struct address_index *index, u64 from,
			       const struct hole_query *query, u64 *searched);

/* The size of the largest hole that starts at `from` or above, and below `top`. */
u64 address_index_largest(struct heap *heap, struct address_index *index, u64 from, u64 top);

/* Whether the counts, sizes and hints are true of the owner's holes, of which it has `holes`. */
bool address_index_check(struct address_index *index, u64 holes, u64 header);

#endif
