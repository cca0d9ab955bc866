// SPDX-License-Identifier: GPL-2.0
/*
 * A buddy allocator. A block of order k has 16 << k bytes, and its offset is a multiple of that.
 *
 * Each order has a list of its free blocks, sorted by address. A free block's first word is the
 * offset of the next one, or NONE. The metadata holds the lists' heads, and the live blocks'
 * orders:
 *
 *   META:  [ head of order 0 ] ... [ head of order 39 ][ order at 0 ][ order at 16 ] ...
 */
#include "alloclab_plugin.h"

#define SMALLEST 16ULL
#define ORDERS	 40

static u64 size_of(u64 order)
{
	return SMALLEST << order;
}

/* Where the offset of an order's first free block is kept. */
static u64 head_of(u64 order)
{
	return META + 8 * order;
}

/* Where the order of the live block at an offset is kept. */
static u64 note_of(u64 offset)
{
	return META + 8 * (ORDERS + offset / SMALLEST);
}

u64 my_metadata(u64 heap_size)
{
	return note_of(heap_size) - META;
}

/* The smallest order whose blocks hold `size` bytes. */
static u64 order_for(u64 size)
{
	// SOLUTION BEGIN
	u64 order = 0;

	while (size_of(order) < size)
		order++;
	return order;
	// SKELETON: return 0; /* TODO, step 1 */
	// SOLUTION END
}

/*
 * A link is a word that holds a block's offset: a list's head, or a free block's first word.
 * Returns the link that leads to `block`, or that would if `block` were on this order's list.
 */
static u64 link_to(u64 order, u64 block)
{
	u64 link = head_of(order);

	// SOLUTION BEGIN
	for (u64 next = load(link); next < block; next = load(link))
		link = next;
	// SKELETON: /* TODO, step 3: walk past the blocks at lower addresses. */
	// SOLUTION END
	return link;
}

/* Puts a free block on its order's list. */
static void add_free(u64 order, u64 block)
{
	u64 link = link_to(order, block);

	store(block, load(link));
	store(link, block);
}

void my_init(u64 heap_size, u64 option)
{
	// SOLUTION BEGIN
	u64 offset = 0;

	for (u64 order = ORDERS; order--;) {
		store(head_of(order), NONE);
		if (size_of(order) <= heap_size - offset) {
			add_free(order, offset);
			offset += size_of(order);
		}
	}
	// SKELETON: /* TODO, steps 1 and 5: empty every list, then add the whole heap. */
	// SOLUTION END
}

u64 my_alloc(u64 size)
{
	// SOLUTION BEGIN
	u64 wanted = order_for(size), order = wanted, block;

	while ((block = load(head_of(order))) == NONE)
		if (++order == ORDERS)
			return NONE;
	store(head_of(order), load(block));
	while (order > wanted) {
		order--;
		add_free(order, block + size_of(order));
	}
	store(note_of(block), wanted);
	return block;
	// SKELETON: return NONE; /* TODO, steps 1 and 2 */
	// SOLUTION END
}

void my_free(u64 offset)
{
	// SOLUTION BEGIN
	u64 order = load(note_of(offset));

	for (;; order++) {
		u64 buddy = offset ^ size_of(order);
		u64 link = link_to(order, buddy);

		if (load(link) != buddy)
			break;
		store(link, load(buddy));
		offset = offset < buddy ? offset : buddy;
	}
	add_free(order, offset);
	// SKELETON: /* TODO, steps 3 and 4 */
	// SOLUTION END
}

u64 my_realloc(u64 offset, u64 size)
{
	// SOLUTION BEGIN
	u64 order = load(note_of(offset)), kept = size < size_of(order) ? size : size_of(order);
	u64 moved;

	if (order_for(size) == order)
		return offset;
	moved = my_alloc(size);
	if (moved == NONE)
		return NONE;
	for (u64 at = 0; at < kept; at += 8)
		store(moved + at, load(offset + at));
	my_free(offset);
	return moved;
	// SKELETON: return NONE; /* TODO, step 6 */
	// SOLUTION END
}
