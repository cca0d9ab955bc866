/* SPDX-License-Identifier: GPL-2.0 */
/* A memory access. Loads and stores are alike here: both bring their lines into the cache. */
#ifndef ALLOCLAB_CACHE_ACCESS_H
#define ALLOCLAB_CACHE_ACCESS_H

#include "base/map.h"

#define ACCESS_MAX_SIZE 4096

struct access {
	u64 address;
	u32 size;      /* from 1; the last byte's address must not wrap */
	bool prefetch; /* made by the level above, not by the program, and so not counted */
};

static inline u64 access_first_block(const struct access *access, u32 line_shift)
{
	return access->address >> line_shift;
}

static inline u64 access_last_block(const struct access *access, u32 line_shift)
{
	return (access->address + access->size - 1) >> line_shift;
}

static inline u64 access_blocks(const struct access *access, u32 line_shift)
{
	return access_last_block(access, line_shift) - access_first_block(access, line_shift) + 1;
}

/* Tables of blocks outgrow our own CPU's cache, so they are fetched this many accesses ahead. */
#define LOOKAHEAD 12

static __always_inline void look_ahead(const struct map *map, u64 key)
{
	if (map->count)
		__builtin_prefetch(map->cells + map_home(map, key) * map->stride);
}

#endif
