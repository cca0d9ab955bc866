// SPDX-License-Identifier: GPL-2.0
/* Making a block map, looking at it and checking it. */
#include "core/alloc/block_map.h"

void *block_map_init(struct block_map *map, void *memory, u64 granules, u32 shift)
{
	map->granules = granules;
	map->shift = shift;
	memory = bitset_init(&map->starts, memory, granules);
	memory = bitset_init(&map->live, memory, granules);
	bitset_add(&map->starts, 0);
	bitset_add(&map->starts, granules);
	return memory;
}

u64 block_map_top(const struct block_map *map)
{
	u64 at = bitset_prev(&map->live, map->granules);

	return at == BITSET_NONE ? 0 : span_end(block_at(map, at));
}

u64 block_map_count_holes(const struct block_map *map)
{
	return bitset_count(&map->starts) - 1 - bitset_count(&map->live);
}

const char *block_map_check(const struct block_map *map, bool coalesced)
{
	u64 live_bits = bitset_count(&map->live), live_blocks = 0, used = 0;

	if (live_bits == BITSET_NONE || bitset_count(&map->starts) == BITSET_NONE)
		return "a bitmap's summary disagrees with its words";
	if (!bitset_has(&map->starts, 0) || !bitset_has(&map->starts, map->granules))
		return "the blocks do not cover the arena";
	for (u64 at = 0; at < map->granules; cond_resched()) {
		struct span block = block_at(map, at);

		at = span_end(block);
		if (!is_hole(map, block.at)) {
			live_blocks++;
			used += block.size;
		} else if (coalesced && is_hole(map, at)) {
			return "two holes touch, and were not merged";
		}
	}
	if (live_blocks != live_bits)
		return "a live bit is not at the start of a block";
	return used == map->used ? NULL : "the count of used bytes disagrees with the blocks";
}
