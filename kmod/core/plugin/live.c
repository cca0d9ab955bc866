// SPDX-License-Identifier: GPL-2.0
/* Keeping the adapter's block map, in which all that lies between two payloads is one hole. */
#include "core/plugin/live.h"

/* A part of a word at the heap's end is never a payload's, and belongs to the last hole. */
u64 live_bytes(u64 heap_size)
{
	return block_map_bytes(DIV_ROUND_UP(heap_size, PLUGIN_WORD));
}

void live_init(struct live *live, void *memory, u64 heap_size)
{
	block_map_init(&live->map, memory, DIV_ROUND_UP(heap_size, PLUGIN_WORD),
		       ilog2(PLUGIN_WORD));
}

struct block live_from(const struct live *live, u64 offset)
{
	u64 at = bitset_next(&live->map.live, block_start(&live->map, offset / PLUGIN_WORD));

	if (at == BITSET_NONE)
		return (struct block){ ALLOCLAB_NONE, 0 };
	return span_bytes(block_at(&live->map, at), live->map.shift);
}

/* Finding the largest gap takes a walk, so it is remembered until that very gap goes. */
static void gap_gone(struct live *live, u64 size)
{
	if (size && size == live->largest_gap)
		live->largest_gap = U64_MAX;
}

static void gap_made(struct live *live, u64 size)
{
	live->largest_gap = max(live->largest_gap, size);
}

void live_add(struct live *live, struct block block)
{
	struct span span = { block.offset / PLUGIN_WORD, block.size / PLUGIN_WORD };
	struct span hole = block_at(&live->map, block_start(&live->map, span.at));

	if (span_end(hole) == live->map.granules)
		gap_made(live, span.at - hole.at);
	else
		gap_gone(live, hole.size);
	block_map_add(&live->map, span);
}

void live_remove(struct live *live, struct block block)
{
	struct span span = { block.offset / PLUGIN_WORD, block.size / PLUGIN_WORD };
	struct span low = hole_before(&live->map, span), high = hole_after(&live->map, span);

	mark_free(&live->map, span);
	if (low.size)
		block_map_join(&live->map, span.at);
	if (high.size)
		block_map_join(&live->map, high.at);
	if (span_end(span) + high.size == live->map.granules)
		gap_gone(live, low.size);
	else
		gap_made(live, low.size + span.size + high.size);
}

static u64 find_largest_gap(struct heap *heap, const struct block_map *map)
{
	u64 largest = 0, end = 0, at;

	while ((at = bitset_next(&map->live, end)) != BITSET_NONE) {
		heap_work(heap, 1);
		largest = max(largest, at - end);
		end = span_end(block_at(map, at));
	}
	return largest;
}

void live_gaps(struct heap *heap, struct live *live, struct gaps *gaps)
{
	if (live->largest_gap == U64_MAX)
		live->largest_gap = find_largest_gap(heap, &live->map);
	gaps->top = block_map_top(&live->map) * PLUGIN_WORD;
	gaps->free_bytes = gaps->top - live->map.used * PLUGIN_WORD;
	gaps->largest = live->largest_gap * PLUGIN_WORD;
}

const char *live_check(struct heap *heap, const struct live *live)
{
	const char *broken = block_map_check(&live->map, true);

	if (!broken && live->largest_gap != U64_MAX &&
	    live->largest_gap != find_largest_gap(heap, &live->map))
		return "the adapter's largest gap is not the largest";
	return broken;
}
