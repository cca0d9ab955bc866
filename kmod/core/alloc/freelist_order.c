// SPDX-License-Identifier: GPL-2.0
/*
 * The orders in which a free list can keep its holes. None needs a walk to add or remove one.
 *
 * Links lie in the holes themselves, where a client with a stale pointer can overwrite them. So
 * each is read once, and is believed only if the tiling says that it names a hole.
 */
#include "core/alloc/freelist.h"

static u32 *links_of(const struct freelist *list, u32 link)
{
	return (u32 *)(list->links + ((u64)(link - 1) << list->link_shift));
}

static u32 damage(struct freelist *list)
{
	list->damaged = true;
	return NO_LINK;
}

static u32 follow(struct freelist *list, const u32 *place)
{
	u32 link = READ_ONCE(*place);

	return !link || tiling_is_hole(&list->tiling, link - 1) ? link : damage(list);
}

/* ---- By address: the census is the list ---- */

static void address_insert(struct freelist *list, struct span hole, u32 after)
{
}

static u32 address_remove(struct freelist *list, struct span hole)
{
	return NO_LINK;
}

static struct span address_next(struct freelist *list, struct span hole, u64 need, u64 *searched)
{
	return census_find(&list->census, span_end(hole), need, searched);
}

const struct list_order by_address = { 0, address_insert, address_remove, address_next };

/* ---- By arrival, at either end: a doubly linked list ---- */

enum { NEXT, PREV };

static u32 *next_of(struct freelist *list, u32 link)
{
	return link ? &links_of(list, link)[NEXT] : &list->head;
}

static u32 *prev_of(struct freelist *list, u32 link)
{
	return link ? &links_of(list, link)[PREV] : &list->tail;
}

static void arrival_join(struct freelist *list, u32 prev, u32 next)
{
	WRITE_ONCE(*next_of(list, prev), next);
	WRITE_ONCE(*prev_of(list, next), prev);
}

/* Insisting on the link back also rules out a cycle. */
static u32 arrival_after(struct freelist *list, u32 link)
{
	u32 next = follow(list, next_of(list, link));

	return READ_ONCE(*prev_of(list, next)) == link && (!link || next != list->head) ?
		       next :
		       damage(list);
}

static void arrival_insert(struct freelist *list, struct span hole, u32 after)
{
	u32 next = arrival_after(list, after);

	if (list->damaged)
		return;
	arrival_join(list, after, link_to(hole));
	arrival_join(list, link_to(hole), next);
}

static u32 arrival_remove(struct freelist *list, struct span hole)
{
	u32 prev = follow(list, prev_of(list, link_to(hole)));
	u32 next = arrival_after(list, link_to(hole));

	if (arrival_after(list, prev) != link_to(hole) || list->damaged)
		return damage(list);
	arrival_join(list, prev, next);
	return prev;
}

static struct span arrival_next(struct freelist *list, struct span hole, u64 need, u64 *searched)
{
	u32 next = arrival_after(list, link_to(hole));

	*searched += next != NO_LINK;
	return linked_hole(list, next);
}

const struct list_order by_arrival = { 2 * sizeof(u32), arrival_insert, arrival_remove,
				       arrival_next };

/*
 * ---- By size, then address: a digital search tree ----
 *
 * The bits of a hole's key, highest first, spell a path from the root, and the hole sits at the
 * first vacant place on it. So every key on the left of a node is below every key on its right,
 * no path is longer than a key, and nothing needs rebalancing. Each node counts its subtree, which
 * gives a hole's position in the list.
 */

enum { LEFT, RIGHT, WEIGHT };

static u32 address_bits(const struct freelist *list)
{
	return log2_up(list->tiling.granules + 1);
}

/* A key's first bit. Five bits above the address bits say where the size's highest bit is. */
static u64 top_bit(const struct freelist *list)
{
	return 1ULL << (address_bits(list) + 4);
}

/* Holes of 2^k granules or more start that far apart, so their low k address bits can go. */
static u64 key_of(const struct freelist *list, struct span hole)
{
	u32 width = address_bits(list), k = highest_bit(hole.size);

	return (u64)k << width | (hole.size - (1ULL << k)) << (width - k) | hole.at >> k;
}

static u32 weight_of(const struct freelist *list, u32 node)
{
	return node ? READ_ONCE(links_of(list, node)[WEIGHT]) : 0;
}

static void add_weight(struct freelist *list, u32 node, int change)
{
	WRITE_ONCE(links_of(list, node)[WEIGHT], weight_of(list, node) + change);
}

/* Goes down hole's path to the place that holds `wanted`, and changes each weight on the way. */
static u32 *size_descend(struct freelist *list, struct span hole, u32 wanted, int change)
{
	u64 key = key_of(list, hole), bit = top_bit(list);
	u32 *place = &list->head;

	for (u32 node; (node = follow(list, place)) != wanted; bit >>= 1) {
		if (!node || !bit) {
			damage(list);
			break;
		}
		add_weight(list, node, change);
		place = &links_of(list, node)[key & bit ? RIGHT : LEFT];
	}
	return place;
}

static void size_set_node(struct freelist *list, u32 node, u32 left, u32 right, u32 weight)
{
	WRITE_ONCE(links_of(list, node)[LEFT], left);
	WRITE_ONCE(links_of(list, node)[RIGHT], right);
	WRITE_ONCE(links_of(list, node)[WEIGHT], weight);
}

static void size_insert(struct freelist *list, struct span hole, u32 after)
{
	u32 *place = size_descend(list, hole, NO_LINK, 1);

	if (list->damaged)
		return;
	size_set_node(list, link_to(hole), NO_LINK, NO_LINK, 1);
	WRITE_ONCE(*place, link_to(hole));
}

/* The place of a node's lower child, or NULL if it is a leaf. */
static u32 *size_child(struct freelist *list, u32 node, u32 *child)
{
	for (u32 side = LEFT; side <= RIGHT; side++) {
		*child = follow(list, &links_of(list, node)[side]);
		if (*child)
			return &links_of(list, node)[side];
	}
	return NULL;
}

/* Any leaf below the hole shares its path so far, and so can take its place. */
static u32 size_remove(struct freelist *list, struct span hole)
{
	u32 node = link_to(hole), leaf = node, child;
	u32 *place = size_descend(list, hole, node, -1), *leaf_place = place, *lower;
	const u32 *links = links_of(list, node);

	for (u64 bit = top_bit(list); (lower = size_child(list, leaf, &child)); bit >>= 1) {
		if (!bit)
			return damage(list);
		add_weight(list, leaf, -1);
		leaf = child;
		leaf_place = lower;
	}
	if (list->damaged)
		return NO_LINK;
	WRITE_ONCE(*leaf_place, NO_LINK);
	if (leaf != node) {
		size_set_node(list, leaf, follow(list, &links[LEFT]), follow(list, &links[RIGHT]),
			      weight_of(list, node));
		WRITE_ONCE(*place, leaf);
	}
	return NO_LINK;
}

/* A search for the least key from `key` up. */
struct bound {
	u64 key;
	u64 least_key;
	struct span least;
	u64 below; /* how many holes have lower keys */
};

static void size_consider(const struct freelist *list, u32 node, struct bound *bound)
{
	struct span hole = linked_hole(list, node);
	u64 key = key_of(list, hole);

	if (key < bound->key) {
		bound->below++;
	} else if (key < bound->least_key) {
		bound->least_key = key;
		bound->least = hole;
	}
}

/* The answer is on the key's own path, or on the low edge of the last subtree to its right. */
static struct bound size_bound(struct freelist *list, u64 key)
{
	struct bound bound = { .key = key, .least_key = U64_MAX };
	u32 node = follow(list, &list->head), above = NO_LINK;

	for (u64 bit = top_bit(list); node; bit >>= 1) {
		u32 left = follow(list, &links_of(list, node)[LEFT]);
		u32 right = follow(list, &links_of(list, node)[RIGHT]);

		size_consider(list, node, &bound);
		if (!bit)
			break;
		if (key & bit)
			bound.below += weight_of(list, left);
		else if (right)
			above = right;
		node = key & bit ? right : left;
	}
	for (u64 bit = top_bit(list); above && bit; bit >>= 1) {
		size_consider(list, above, &bound);
		size_child(list, above, &above);
	}
	return bound;
}

static struct span size_next(struct freelist *list, struct span hole, u64 need, u64 *searched)
{
	struct bound from = { 0 }, to;

	if (hole.size)
		from = size_bound(list, key_of(list, hole) + 1);
	if (need > list->tiling.granules)
		to = (struct bound){ .below = census_holes(&list->census) };
	else if (need > hole.size)
		to = size_bound(list, key_of(list, (struct span){ 0, need }));
	else
		to = from;
	if (to.below < from.below || to.below + !!to.least.size > census_holes(&list->census))
		damage(list);
	*searched += to.below - from.below + !!to.least.size;
	return list->damaged ? NO_SPAN : to.least;
}

const struct list_order by_size = { 3 * sizeof(u32), size_insert, size_remove, size_next };
