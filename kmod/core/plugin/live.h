/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's own record of the payloads that a plug-in has handed out: a block map, in words. */
#ifndef ALLOCLAB_PLUGIN_LIVE_H
#define ALLOCLAB_PLUGIN_LIVE_H

#include "core/alloc/block_map.h"
#include "core/plugin/memory.h"

struct live {
	struct block_map map;
	u64 largest_gap; /* in words, below the highest payload; U64_MAX while it is unknown */
};

u64 live_bytes(u64 heap_size);
/* `memory` is live_bytes() of zeroes. */
void live_init(struct live *live, void *memory, u64 heap_size);

/* A block's offset and size are whole words. */
void live_add(struct live *live, struct block block);
void live_remove(struct live *live, struct block block);

static inline bool live_holds(const struct live *live, u64 offset)
{
	return bitset_has(&live->map.live, block_start(&live->map, offset / PLUGIN_WORD));
}

/* The first payload that ends above `offset`; if there is none, its offset is ALLOCLAB_NONE. */
struct block live_from(const struct live *live, u64 offset);
void live_gaps(struct heap *heap, struct live *live, struct gaps *gaps);
/* The broken invariant, or NULL. */
const char *live_check(struct heap *heap, const struct live *live);

#endif
