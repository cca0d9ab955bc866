/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's own record of the payloads that a plug-in has handed out, to the 8-byte word. */
#ifndef ALLOCLAB_PLUGIN_LIVE_H
#define ALLOCLAB_PLUGIN_LIVE_H

#include "base/bitset.h"
#include "core/heap.h"

#define PLUGIN_WORD 8ULL

struct live {
	struct bitset firsts; /* each payload's first word */
	struct bitset lasts;
	u64 bytes;
	u64 largest_gap; /* below the highest payload; U64_MAX until it is looked for again */
};

u64 live_bytes(u64 heap_size);
/* `memory` is live_bytes() of zeroes. */
void live_init(struct live *live, u64 *memory, u64 heap_size);

/* A block's offset and size are whole words. */
void live_add(struct live *live, struct block block);
void live_remove(struct live *live, struct block block);

/* The first payload that ends above `offset`; if there is none, its offset is ALLOCLAB_NONE. */
struct block live_from(const struct live *live, u64 offset);
/* Where the gap that holds `offset` begins. */
u64 live_gap_start(const struct live *live, u64 offset);
void live_gaps(struct heap *heap, struct live *live, struct gaps *gaps);
/* The broken invariant, or NULL. */
const char *live_check(const struct live *live);

#endif
