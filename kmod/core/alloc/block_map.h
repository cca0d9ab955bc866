/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The block map: where each block of an arena starts, and whether it is live or is a hole.
 *
 *   blocks   [ live    ][ hole ][ live ][ hole          ]
 *   starts    1  0  0    1  0    1  0    1  0  0  0  0    1     the last bit ends the last block
 *   live      1  0  0    0  0    1  0    0  0  0  0  0
 *
 * It answers what the lecture's boundary tags do: a block's size is the distance to the next start,
 * and its lower neighbour is at the previous start. But its two bits for each granule lie outside
 * the arena, so nothing that a client writes can change which bytes are live.
 *
 * Places and sizes are in granules, but an `offset` is in bytes.
 */
#ifndef ALLOCLAB_BLOCK_MAP_H
#define ALLOCLAB_BLOCK_MAP_H

#include "core/alloc/span.h"

struct block_map {
	struct bitset starts;
	struct bitset live;
	u64 granules;
	u64 used;  /* granules in live blocks */
	u32 shift; /* a granule is 2^shift bytes */
};

static inline u64 block_map_bytes(u64 granules)
{
	return 2 * bitset_bytes(granules);
}

/* Makes a map of one hole in block_map_bytes() of zeroed memory, and returns what follows them. */
void *block_map_init(struct block_map *map, void *memory, u64 granules, u32 shift);
/* The end of the highest live block, or 0. */
u64 block_map_top(const struct block_map *map);
u64 block_map_count_holes(const struct block_map *map);
/* The invariant that is broken, or NULL. If the map is `coalesced`, no two holes may touch. */
const char *block_map_check(const struct block_map *map, bool coalesced);

/* ---- Finding blocks ---- */

/* Some block must start at `at`. */
static inline struct span block_at(const struct block_map *map, u64 at)
{
	return (struct span){ at, bitset_next(&map->starts, at + 1) - at };
}

static inline u64 block_start(const struct block_map *map, u64 granule)
{
	return bitset_prev(&map->starts, granule);
}

/* These three take any number, even one that a client made up. */
static inline bool is_hole(const struct block_map *map, u64 at)
{
	return at < map->granules && bitset_has(&map->starts, at) && !bitset_has(&map->live, at);
}

static inline struct span hole_at(const struct block_map *map, u64 at)
{
	return is_hole(map, at) ? block_at(map, at) : NO_SPAN;
}

static inline struct span live_block_at(const struct block_map *map, u64 offset)
{
	u64 at = offset >> map->shift;

	if (at << map->shift != offset || at >= map->granules || !bitset_has(&map->live, at))
		return NO_SPAN;
	return block_at(map, at);
}

/* The hole that touches a block on that side, or NO_SPAN. */
static inline struct span hole_before(const struct block_map *map, struct span block)
{
	u64 at = block.at ? block_start(map, block.at - 1) : 0;

	return bitset_has(&map->live, at) ? NO_SPAN : (struct span){ at, block.at - at };
}

static inline struct span hole_after(const struct block_map *map, struct span block)
{
	u64 at = span_end(block);

	return at == map->granules || bitset_has(&map->live, at) ? NO_SPAN : block_at(map, at);
}

/* Describes the block that holds `offset`. */
static inline void block_map_extent(const struct heap *heap, const struct block_map *map,
				    u64 offset, struct alloclab_extent *extent)
{
	struct span block;

	if (describe_tail(heap, map->granules << map->shift, offset, extent))
		return;
	block = block_at(map, block_start(map, offset >> map->shift));
	describe_span(extent, block, map->shift,
		      bitset_has(&map->live, block.at) ? ALLOCLAB_EXTENT_LIVE :
							 ALLOCLAB_EXTENT_FREE);
}

/* ---- Changing them ---- */

static inline void mark_live(struct block_map *map, struct span block)
{
	bitset_add(&map->live, block.at);
	map->used += block.size;
}

static inline void mark_free(struct block_map *map, struct span block)
{
	bitset_remove(&map->live, block.at);
	map->used -= block.size;
}

static inline void mark_resized(struct block_map *map, struct span old, struct span new)
{
	map->used += new.size - old.size;
}

/* Makes a live block out of any part of a hole. */
static inline void block_map_add(struct block_map *map, struct span block)
{
	bitset_add(&map->starts, block.at);
	bitset_add(&map->starts, span_end(block));
	mark_live(map, block);
}

/* Makes the block that starts at `at` a part of the one before it. */
static inline void block_map_join(struct block_map *map, u64 at)
{
	bitset_remove(&map->starts, at);
}

/* These two also count the split or the merge. They return the upper part, and the whole. */
static inline struct span split_block(struct heap *heap, struct block_map *map, struct span whole,
				      u64 low_size)
{
	bitset_add(&map->starts, whole.at + low_size);
	count_split(heap, whole.at << map->shift, whole.size << map->shift, low_size << map->shift);
	return (struct span){ whole.at + low_size, whole.size - low_size };
}

static inline struct span merge_blocks(struct heap *heap, struct block_map *map, struct span low,
				       struct span high)
{
	struct span whole = { low.at, low.size + high.size };

	block_map_join(map, high.at);
	count_merge(heap, whole.at << map->shift, whole.size << map->shift, low.size << map->shift);
	return whole;
}

/* ---- Links, for lists that run through the holes ---- */

/* A link names a hole by its first granule plus one, so that zeroed memory links to nothing. */
#define NO_LINK 0

static inline u32 link_to(struct span hole)
{
	return hole.size ? hole.at + 1 : NO_LINK;
}

/* `link` is NO_LINK, or is known to name a hole. */
static inline struct span linked_hole(const struct block_map *map, u32 link)
{
	return link ? block_at(map, link - 1) : NO_SPAN;
}

/*
 * A client with a stale pointer can overwrite a link at any moment. So it is read just once, and
 * unless the map says that it names a hole, it counts as NO_LINK and *corrupt is set.
 */
static inline u32 read_link(const struct block_map *map, const u32 *place, bool *corrupt)
{
	u32 link = READ_ONCE(*place);

	if (!link || is_hole(map, link - 1))
		return link;
	*corrupt = true;
	return NO_LINK;
}

#endif
