// SPDX-License-Identifier: GPL-2.0
/*
 * The free list of order=size, kept as an index: a digital search tree, by size and then address.
 *
 * The bits of a hole's key, highest first, spell a path from the root, and the hole sits at the
 * first vacant place on it. So every key on the left of a node is below every key on its right,
 * no path is longer than a key, and nothing needs rebalancing. Each node counts its subtree, which
 * gives a hole's position in the list, and may hold a hint about it.
 */
#include "core/alloc/freelist.h"

enum { LEFT, RIGHT, COUNT, HINT };

static u32 address_bits(const struct freelist *list)
{
	return order_base_2(list->map.granules + 1);
}

/* A key's first bit. Five bits above the address bits say where the size's highest bit is. */
static u64 top_bit(const struct freelist *list)
{
	return 1ULL << (address_bits(list) + 4);
}

/* Holes of 2^k granules or more start that far apart, so their low k address bits can go. */
static u64 key_of(const struct freelist *list, struct span hole)
{
	u32 width = address_bits(list), k = ilog2(hole.size);

	return (u64)k << width | (hole.size - (1ULL << k)) << (width - k) | hole.at >> k;
}

static u32 count_of(const struct freelist *list, u32 node)
{
	return node ? READ_ONCE(links_of(list, node)[COUNT]) : 0;
}

static inline void add_count(struct freelist *list, u32 node, int change)
{
	WRITE_ONCE(links_of(list, node)[COUNT], count_of(list, node) + change);
	WRITE_ONCE(links_of(list, node)[HINT], NO_HINT);
}

/* Goes down hole's path to the place that holds `wanted`, and changes each count on the way. */
static u32 *size_descend(struct freelist *list, struct span hole, u32 wanted, int change)
{
	u64 key = key_of(list, hole), bit = top_bit(list);
	u32 *place = &list->head;

	for (u32 node; (node = follow(list, place)) != wanted; bit >>= 1) {
		if (!node || !bit) {
			set_corrupt(list);
			break;
		}
		add_count(list, node, change);
		place = &links_of(list, node)[key & bit ? RIGHT : LEFT];
	}
	return place;
}

static void size_set_node(struct freelist *list, u32 node, u32 left, u32 right, u32 count)
{
	WRITE_ONCE(links_of(list, node)[LEFT], left);
	WRITE_ONCE(links_of(list, node)[RIGHT], right);
	WRITE_ONCE(links_of(list, node)[COUNT], count);
	WRITE_ONCE(links_of(list, node)[HINT], NO_HINT);
}

static void size_insert(struct freelist *list, struct span hole, u32 after)
{
	u32 *place = size_descend(list, hole, NO_LINK, 1);

	if (list->corrupt)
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
			return set_corrupt(list);
		add_count(list, leaf, -1);
		leaf = child;
		leaf_place = lower;
	}
	if (list->corrupt)
		return NO_LINK;
	WRITE_ONCE(*leaf_place, NO_LINK);
	if (leaf != node) {
		size_set_node(list, leaf, follow(list, &links[LEFT]), follow(list, &links[RIGHT]),
			      count_of(list, node));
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
	struct span hole = linked_hole(&list->map, node);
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
			bound.below += count_of(list, left);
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

/* A search for the least key from `from` up whose hole fits, given its alignment. */
struct aligned_search {
	const struct hole_query *query;
	u64 from;
	u64 found; /* a key, or U64_MAX */
	u64 visits;
};

/*
 * Searches the subtree whose keys have the bits of `path` above `bit`, and returns the most that
 * can be usable in any of its holes. It recurses no deeper than a key has bits.
 */
static u64 size_search_aligned(struct freelist *list, struct aligned_search *search, u32 node,
			       u64 path, u64 bit)
{
	struct span hole = linked_hole(&list->map, node);
	u32 *links;
	u64 usable, key;

	if (!node || list->corrupt)
		return 0;
	links = links_of(list, node);
	usable = hint_usable(READ_ONCE(links[HINT]), search->query->align);
	if (usable < search->query->size || path >= search->found || path + 2 * bit < search->from)
		return usable;
	if (++search->visits > count_holes(list))
		return set_corrupt(list);
	heap_work(heap_of(list), 1);

	usable = usable_size(hole, search->query);
	key = key_of(list, hole);
	if (usable >= search->query->size && key >= search->from)
		search->found = min(search->found, key);
	for (u32 side = LEFT; bit && side <= RIGHT; side++)
		usable = max(usable, size_search_aligned(list, search, follow(list, &links[side]),
							 path + side * bit, bit >> 1));
	WRITE_ONCE(links[HINT], make_hint(usable, search->query->align));
	return usable;
}

/* The least key from `from` up whose hole fits; with no alignment, just a key that leads to it. */
static u64 size_first_fit(struct freelist *list, u64 from, const struct hole_query *query)
{
	struct aligned_search search = { .query = query, .found = U64_MAX };

	if (min_hole_size(query) > list->map.granules)
		return U64_MAX;
	search.from = max(from, key_of(list, (struct span){ 0, min_hole_size(query) }));
	if (query->align == 1)
		return search.from;
	size_search_aligned(list, &search, follow(list, &list->head), 0, top_bit(list));
	return search.found;
}

static struct span size_next(struct freelist *list, struct span hole,
			     const struct hole_query *query, u64 *searched)
{
	struct bound from = { 0 }, to = { .below = count_holes(list) };
	u64 key;

	if (hole.size)
		from = size_bound(list, key_of(list, hole) + 1);
	key = size_first_fit(list, from.key, query);
	if (key != U64_MAX)
		to = hole.size && key == from.key ? from : size_bound(list, key);
	if (to.below < from.below || to.below + !!to.least.size > count_holes(list))
		set_corrupt(list);
	*searched += to.below - from.below + !!to.least.size;
	return list->corrupt ? NO_SPAN : to.least;
}

/* Each hint on a hole's path speaks of that hole. */
static bool size_check_hints(struct freelist *list)
{
	struct span hole;

	for (u64 at = 0; (hole = lowest_hole_from(list, at)).size; at = span_end(hole)) {
		u64 key = key_of(list, hole), bit = top_bit(list);

		for (u32 node = follow(list, &list->head); node; bit >>= 1) {
			const u32 *links = links_of(list, node);

			if (!hint_covers(READ_ONCE(links[HINT]), hole, list->header))
				return false;
			if (node == link_to(hole) || !bit)
				break;
			node = follow(list, &links[key & bit ? RIGHT : LEFT]);
		}
		cond_resched();
	}
	return true;
}

const struct list_order by_size = {
	.link_bytes = 4 * sizeof(u32),
	.insert = size_insert,
	.remove = size_remove,
	.next = size_next,
	.check_hints = size_check_hints,
};
