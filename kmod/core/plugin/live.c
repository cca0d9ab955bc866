// SPDX-License-Identifier: GPL-2.0
/* Live payloads as two sets of words, where each starts and where each ends. None overlap. */
#include "core/plugin/live.h"

u64 live_bytes(u64 heap_size)
{
	return 2 * bitset_bytes(heap_size / PLUGIN_WORD);
}

void live_init(struct live *live, u64 *memory, u64 heap_size)
{
	memory = bitset_init(&live->firsts, memory, heap_size / PLUGIN_WORD);
	bitset_init(&live->lasts, memory, heap_size / PLUGIN_WORD);
}

struct block live_from(const struct live *live, u64 offset)
{
	u64 last = bitset_next(&live->lasts, offset / PLUGIN_WORD), first;

	if (last == BITSET_NONE)
		return (struct block){ ALLOCLAB_NONE, 0 };
	first = bitset_prev(&live->firsts, last);
	return (struct block){ first * PLUGIN_WORD, (last + 1 - first) * PLUGIN_WORD };
}

u64 live_gap_start(const struct live *live, u64 offset)
{
	u64 last = bitset_prev(&live->lasts, offset / PLUGIN_WORD);

	return last == BITSET_NONE ? 0 : (last + 1) * PLUGIN_WORD;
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
	u64 low = live_gap_start(live, block.offset), high = live_from(live, block.offset).offset;

	if (high == ALLOCLAB_NONE)
		gap_made(live, block.offset - low);
	else
		gap_gone(live, high - low);
	bitset_add(&live->firsts, block.offset / PLUGIN_WORD);
	bitset_add(&live->lasts, (block.offset + block.size) / PLUGIN_WORD - 1);
	live->bytes += block.size;
}

void live_remove(struct live *live, struct block block)
{
	u64 low, high;

	bitset_remove(&live->firsts, block.offset / PLUGIN_WORD);
	bitset_remove(&live->lasts, (block.offset + block.size) / PLUGIN_WORD - 1);
	live->bytes -= block.size;
	low = live_gap_start(live, block.offset);
	high = live_from(live, block.offset).offset;
	if (high == ALLOCLAB_NONE)
		gap_gone(live, block.offset - low);
	else
		gap_made(live, high - low);
}

void live_gaps(struct heap *heap, struct live *live, struct gaps *gaps)
{
	gaps->top = live_gap_start(live, live->lasts.bits * PLUGIN_WORD);
	if (live->largest_gap == U64_MAX) {
		live->largest_gap = 0;
		for (u64 at = 0; at < gaps->top;) {
			struct block next = live_from(live, at);

			heap_work(heap, 1);
			gap_made(live, next.offset - at);
			at = next.offset + next.size;
		}
	}
	gaps->free_bytes = gaps->top - live->bytes;
	gaps->largest = live->largest_gap;
}

const char *live_check(const struct live *live)
{
	u64 payloads = bitset_count(&live->lasts), bytes = 0, largest_gap = 0;

	if (payloads == BITSET_NONE || payloads != bitset_count(&live->firsts))
		return "the adapter's payloads do not each have a start and an end";
	for (u64 at = 0; payloads--; cond_resched()) {
		struct block next = live_from(live, at);

		if (next.offset != bitset_next(&live->firsts, at / PLUGIN_WORD) * PLUGIN_WORD)
			return "two of the adapter's payloads overlap";
		bytes += next.size;
		largest_gap = max(largest_gap, next.offset - at);
		at = next.offset + next.size;
	}
	if (bytes != live->bytes)
		return "the adapter's count of bytes differs from its payloads";
	if (live->largest_gap != U64_MAX && live->largest_gap != largest_gap)
		return "the adapter's largest gap is not the largest";
	return NULL;
}
