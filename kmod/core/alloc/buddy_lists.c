// SPDX-License-Identifier: GPL-2.0
/* Laying out the lists that buddy_lists.h describes. */
#include "core/alloc/buddy_lists.h"

/* The nodes below an order. Each order has one extra: the buddy of a root, or the heap's tail. */
static u64 nodes_below(u64 leaves, u32 order)
{
	u64 nodes = 0;

	while (order--)
		nodes += (leaves >> order) + 1;
	return nodes;
}

u64 buddy_lists_bytes(u64 size, u64 smallest)
{
	u32 nr_orders = fls64(size / smallest);
	u64 nodes = nodes_below(size / smallest, nr_orders);

	return sizeof(struct buddy) + (nr_orders + 1) * sizeof(struct buddy_area) +
	       bitset_bytes(nodes) + bitmap_words(nodes) * sizeof(long);
}

void buddy_init_lists(struct buddy *buddy, u64 size, u64 smallest)
{
	u32 nr_orders = fls64(size / smallest);

	buddy->usable = ALIGN_DOWN(size, smallest);
	buddy->nr_orders = nr_orders;
	buddy->min_shift = ilog2(smallest);
	for (u32 order = 0; order <= nr_orders; order++)
		buddy->area[order] = (struct buddy_area){
			.first = ALLOCLAB_NONE,
			.size = smallest << order,
			.first_node = nodes_below(size / smallest, order),
			.shift = buddy->min_shift + order,
		};
	buddy->live = bitset_init(&buddy->others, &buddy->area[nr_orders + 1],
				  buddy->area[nr_orders].first_node);
}
