// SPDX-License-Identifier: GPL-2.0
/*
 * Two tracing collectors. The heap is objects, side by side from offset 0:
 *
 *   [ header ][ slot 0 ][ slot 1 ] ... [ data ] ...      at least two words
 *
 * A slot holds the offset of an object's header, or NONE. A data word may hold anything.
 * The roots are words at META, each like a slot. After them is a spare word for each object.
 */
#include "alloclab_plugin.h"

/* A header is (words << 32) | (slots << 8) | flags. `words` counts the header too. */
#define MARKED	  1ULL
#define FORWARDED 2ULL
#define FREE	  4ULL

static u64 bytes_in(u64 header)
{
	return (header >> 32) * 8;
}

static u64 slots_in(u64 header)
{
	return (u32)header >> 8;
}

static u64 free_header(u64 bytes)
{
	return bytes / 8 << 32 | FREE;
}

/* Where a root is, and where an object's slot is. */
static u64 root_at(u64 index)
{
	return META + 8 * index;
}

static u64 slot_at(u64 object, u64 index)
{
	return object + 8 + 8 * index;
}

/* ---- Mark-sweep ---- */

// SOLUTION BEGIN
/* An object is marked as it is pushed, so it is pushed once. Returns the stack's new top. */
static u64 shade(u64 object, u64 top)
{
	u64 header = object == NONE ? MARKED : load(object);

	if (header & MARKED)
		return top;
	store(object, header | MARKED);
	store(top, object);
	return top + 8;
}

// SOLUTION END
/* Sets MARKED in each object that the roots reach. */
void my_mark(u64 roots)
{
	// SOLUTION BEGIN
	u64 bottom = root_at(roots), top = bottom;

	for (u64 i = 0; i < roots; i++)
		top = shade(load(root_at(i)), top);
	while (top > bottom) {
		u64 object = load(top -= 8), slots = slots_in(load(object));

		for (u64 i = 0; i < slots; i++)
			top = shade(load(slot_at(object, i)), top);
	}
	// SKELETON: /* TODO, steps 1 and 2 */
	// SOLUTION END
}

/*
 * Clears the marks, and turns each run of unmarked objects into one free chunk:
 * [ free_header() ][ the next chunk, or NONE ]. Returns the lowest chunk, or NONE.
 */
u64 my_sweep(u64 heap_size)
{
	// SOLUTION BEGIN
	u64 first = NONE, chunk = NONE, chunk_end = NONE;

	for (u64 object = 0, header; object < heap_size; object += bytes_in(header)) {
		header = load(object);
		if (header & MARKED) {
			store(object, header & ~MARKED);
			continue;
		}
		if (object != chunk_end) {
			if (chunk == NONE)
				first = object;
			else
				store(chunk + 8, object);
			chunk = object;
			store(chunk + 8, NONE);
		}
		chunk_end = object + bytes_in(header);
		store(chunk, free_header(chunk_end - chunk));
	}
	return first;
	// SKELETON: return NONE; /* TODO, step 3 */
	// SOLUTION END
}

/* ---- Copying ---- */

// SOLUTION BEGIN
/* Points a root or a slot at its object's copy, which it makes at `end` if there is none yet. */
static u64 forward(u64 place, u64 end)
{
	u64 object = load(place), header;

	if (object == NONE)
		return end;
	header = load(object);
	if (header & FORWARDED) {
		store(place, load(object + 8));
		return end;
	}
	for (u64 at = 0; at < bytes_in(header); at += 8)
		store(end + at, load(object + at));
	store(object, FORWARDED);
	store(object + 8, end);
	store(place, end);
	return end + bytes_in(header);
}

// SOLUTION END
/*
 * Copies each object that the roots reach into the empty space at `to`, side by side, and points
 * every root and slot at the copies. Returns the offset after the last.
 */
u64 my_copy(u64 roots, u64 to)
{
	// SOLUTION BEGIN
	u64 end = to;

	for (u64 i = 0; i < roots; i++)
		end = forward(root_at(i), end);
	for (u64 scan = to, header; scan < end; scan += bytes_in(header)) {
		header = load(scan);
		for (u64 i = 0; i < slots_in(header); i++)
			end = forward(slot_at(scan, i), end);
	}
	return end;
	// SKELETON: return to; /* TODO, steps 4 and 5 */
	// SOLUTION END
}
