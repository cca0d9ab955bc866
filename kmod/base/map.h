/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from 64-bit keys to values of a fixed size, with linear probing.
 *
 * Growing is a separate step that the caller takes, since the kernel may not allocate where it
 * inserts. Any key but U64_MAX may be used. A pointer to a value lasts until the next change.
 */
#ifndef ALLOCLAB_MAP_H
#define ALLOCLAB_MAP_H

#include "base/env.h"

struct map {
	u64 *cells; /* each is a key plus one, or 0 if vacant, then the value */
	u64 capacity;
	u64 count;
	u32 stride; /* words in a cell */
	u32 shift;
};

/* An empty map, which holds no memory until it grows. */
#define MAP_OF(value_type) ((struct map){ .stride = 1 + (sizeof(value_type) + 7) / 8 })

static inline bool map_is_full(const struct map *map)
{
	return map->count >= map->capacity / 2;
}

/* Doubles the capacity. Returns 0 or -ENOMEM. */
int map_grow(struct map *map);
/* Leaves room for twice the entries, so an empty map holds no memory. Returns 0 or -ENOMEM. */
int map_shrink(struct map *map);
void map_destroy(struct map *map);

static inline u64 map_hash(u64 key)
{
	return (key ^ key >> 17) * 0x9e3779b97f4a7c15ULL;
}

static inline u64 map_home(const struct map *map, u64 key)
{
	return map_hash(key) >> map->shift;
}

/* Only a hint, so it needs no lock: even a stale address does no harm. */
static inline void map_prefetch(const struct map *map, u64 key)
{
	u64 at = map_hash(key) >> READ_ONCE(map->shift);
	unsigned long cell = (unsigned long)READ_ONCE(map->cells) + at * map->stride * sizeof(u64);

	/* A probe or a removal goes on to the next cell. */
	__builtin_prefetch((void *)cell);
	__builtin_prefetch((void *)(cell + map->stride * sizeof(u64)));
}

/* The cell that holds `key`, or the vacant one where it belongs. */
static inline u64 *map_probe(const struct map *map, u64 key)
{
	for (u64 at = map_home(map, key);; at = (at + 1) & (map->capacity - 1)) {
		u64 *cell = map->cells + at * map->stride;

		if (*cell == key + 1 || !*cell)
			return cell;
	}
}

static inline void *map_find(const struct map *map, u64 key)
{
	u64 *cell = map->count ? map_probe(map, key) : NULL;

	return cell && *cell ? cell + 1 : NULL;
}

/* The value of `key`, zeroed if it is new. The map must not be full. */
static inline void *map_insert(struct map *map, u64 key)
{
	u64 *cell = map_probe(map, key);

	map->count += !*cell;
	*cell = key + 1;
	return cell + 1;
}

/* Removes the entry whose value map_find() or map_insert() returned. */
void map_remove(struct map *map, void *value);

/* Each entry in turn, in no particular order, from *cursor == 0; NULL at the end. */
void *map_next(const struct map *map, u64 *cursor, u64 *key);

#endif
