// SPDX-License-Identifier: GPL-2.0
/* The hash table's slower operations. */
#include "base/map.h"

#define FIRST_CAPACITY 64

static u64 cell_bytes(const struct map *map)
{
	return map->stride * sizeof(u64);
}

void map_destroy(struct map *map)
{
	env_free(map->cells, map->capacity * cell_bytes(map));
	*map = (struct map){ .stride = map->stride };
}

static int rehash(struct map *map, u64 capacity)
{
	struct map fresh = { .capacity = capacity, .count = map->count, .stride = map->stride };

	fresh.shift = 64 - ilog2(fresh.capacity);
	fresh.cells = env_alloc(fresh.capacity * cell_bytes(map));
	if (!fresh.cells)
		return -ENOMEM;
	for (u64 at = 0; at < map->capacity; at++) {
		const u64 *cell = map->cells + at * map->stride;

		if (*cell)
			memcpy(map_probe(&fresh, *cell - 1), cell, cell_bytes(map));
		if (at % 1024 == 0)
			cond_resched();
	}
	map_destroy(map);
	*map = fresh;
	return 0;
}

int map_grow(struct map *map)
{
	return rehash(map, max_t(u64, 2 * map->capacity, FIRST_CAPACITY));
}

int map_shrink(struct map *map)
{
	u64 capacity = roundup_pow_of_two(max_t(u64, 4 * map->count, FIRST_CAPACITY));

	if (map->count)
		return capacity < map->capacity ? rehash(map, capacity) : 0;
	map_destroy(map);
	return 0;
}

/* A probe stops at a vacant cell, so later entries that had to pass this one move back into it. */
void map_remove(struct map *map, void *value)
{
	u64 mask = map->capacity - 1;
	u64 *hole = (u64 *)value - 1;
	u64 at = map_home(map, *hole - 1);

	while (map->cells + at * map->stride != hole)
		at = (at + 1) & mask;
	for (u64 gap = 1;; gap++) {
		u64 *cell;

		at = (at + 1) & mask;
		cell = map->cells + at * map->stride;
		if (!*cell)
			break;
		if (((at - map_home(map, *cell - 1)) & mask) >= gap) {
			for (u32 i = 0; i < map->stride; i++)
				WRITE_ONCE(hole[i], cell[i]);
			hole = cell;
			gap = 0;
		}
	}
	/* WRITE_ONCE() keeps these few words from becoming a call to memset(). */
	for (u32 i = 0; i < map->stride; i++)
		WRITE_ONCE(hole[i], 0);
	map->count--;
}

void *map_next(const struct map *map, u64 *cursor, u64 *key)
{
	while (*cursor < map->capacity) {
		u64 *cell = map->cells + (*cursor)++ * map->stride;

		if (*cell) {
			*key = *cell - 1;
			return cell + 1;
		}
	}
	return NULL;
}
