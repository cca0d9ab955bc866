// SPDX-License-Identifier: GPL-2.0
/*
 * A bitmap allocator. The heap is cut into chunks of 64 bytes, and holds nothing but payloads.
 * The metadata is two bitmaps, each with a bit for each chunk:
 *
 *   used   1 1 1 0 0 1 1 1     the chunk belongs to a live block
 *   last   0 0 1 0 0 1 0 1     it is that block's last, so that a free knows where to stop
 */
#include "alloclab_plugin.h"

#define CHUNK 64ULL

static u64 chunks;
static u64 used, last; /* where each bitmap starts */

static u64 bitmap_bytes(u64 heap_size)
{
	return (heap_size / CHUNK / 64 + 1) * 8;
}

u64 my_metadata(u64 heap_size)
{
	return 2 * bitmap_bytes(heap_size);
}

void my_init(u64 heap_size, u64 option)
{
	chunks = heap_size / CHUNK;
	used = META;
	last = META + bitmap_bytes(heap_size);
}

/* Where the word that holds a chunk's bit is. The bit is number chunk % 64 in it. */
static u64 word_of(u64 bitmap, u64 chunk)
{
	return bitmap + chunk / 64 * 8;
}

static void set_bit(u64 bitmap, u64 chunk, bool value)
{
	// SOLUTION BEGIN
	u64 word = load(word_of(bitmap, chunk)), mask = 1ULL << chunk % 64;

	store(word_of(bitmap, chunk), value ? word | mask : word & ~mask);
	// SKELETON: /* TODO, step 5 */
	// SOLUTION END
}

/* The first chunk, from this one on, whose bit has `value`; or `chunks` if there is none. */
static u64 find_bit(u64 bitmap, u64 chunk, bool value)
{
	// SOLUTION BEGIN
	for (; chunk < chunks; chunk = (chunk / 64 + 1) * 64) {
		u64 word = load(word_of(bitmap, chunk));
		u64 hits = (value ? word : ~word) >> chunk % 64;

		if (hits) {
			chunk += __builtin_ctzll(hits);
			break;
		}
	}
	return chunk < chunks ? chunk : chunks;
	// SKELETON: return chunks; /* TODO, steps 5 and 6 */
	// SOLUTION END
}

u64 my_alloc(u64 size)
{
	// SOLUTION BEGIN
	u64 need = (size + CHUNK - 1) / CHUNK, start, end = 0;

	do {
		start = find_bit(used, end, false);
		if (start == chunks)
			return NONE;
		end = find_bit(used, start, true);
	} while (end - start < need);
	for (u64 chunk = start; chunk < start + need; chunk++)
		set_bit(used, chunk, true);
	set_bit(last, start + need - 1, true);
	return start * CHUNK;
	// SKELETON: return NONE; /* TODO, step 5 */
	// SOLUTION END
}

void my_free(u64 offset)
{
	// SOLUTION BEGIN
	u64 final = find_bit(last, offset / CHUNK, true);

	set_bit(last, final, false);
	for (u64 chunk = offset / CHUNK; chunk <= final; chunk++)
		set_bit(used, chunk, false);
	// SKELETON: /* TODO, step 5 */
	// SOLUTION END
}
