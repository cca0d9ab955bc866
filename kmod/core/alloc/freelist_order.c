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

static inline u32 follow(struct freelist *list, const u32 *place)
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

static struct span address_next(struct freelist *list, struct span hole, const struct want *want,
				u64 *searched)
{
	return census_find(heap_of(list), &list->census, span_end(hole), want, searched);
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
static inline u32 arrival_after(struct freelist *list, u32 link)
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
	/*
	 * It may have been among the holes passed. If not, neither is a hole that takes its place,
	 * and any other joins the list at an end.
	 */
	if (list->passed.holes && hint_covers(list->passed.hint, hole, list->header))
		list->passed = (struct passed){ 0 };
	return prev;
}

/* Goes on from `next` to the first hole with room, and remembers the longest such stretch. */
static noinline u32 arrival_pass(struct freelist *list, u32 next, const struct want *want,
				 u64 *searched)
{
	struct passed *known = &list->passed, now = { .first = next };
	u64 most = 0;

	for (; next; next = arrival_after(list, now.last)) {
		u64 room = hint_room(known->hint, want->align);
		bool leap = next == known->first && room < want->size;

		if (!leap)
			room = room_in(linked_hole(list, next), want);
		if (room >= want->size)
			break;
		now.last = leap ? known->last : next;
		now.holes += leap ? known->holes : 1;
		most = max(most, room);
		heap_work(heap_of(list), 1);
		/* A client that rewrites the links as they are followed could lead it in a ring. */
		if (now.holes > census_holes(&list->census))
			return damage(list);
	}
	now.hint = make_hint(most, want->align);
	if (now.holes > known->holes)
		*known = now;
	*searched += now.holes;
	return next;
}

static struct span arrival_next(struct freelist *list, struct span hole, const struct want *want,
				u64 *searched)
{
	u32 next = arrival_after(list, link_to(hole));

	if (want->align > 1)
		next = arrival_pass(list, next, want, searched);
	*searched += next != NO_LINK;
	return linked_hole(list, next);
}

static bool arrival_check_hints(struct freelist *list)
{
	u32 next = follow(list, &list->passed.first), last = NO_LINK;

	for (u32 left = list->passed.holes; left; left--, cond_resched()) {
		if (!next || !hint_covers(list->passed.hint, linked_hole(list, next), list->header))
			return false;
		last = next;
		next = arrival_after(list, last);
	}
	return last == list->passed.last;
}

const struct list_order by_arrival = { 2 * sizeof(u32), arrival_insert, arrival_remove,
				       arrival_next, arrival_check_hints };

/*
 * ---- By size, then address: a digital search tree ----
 *
 * The bits of a hole's key, highest first, spell a path from the root, and the hole sits at the
 * first vacant place on it. So every key on the left of a node is below every key on its right,
 * no path is longer than a key, and nothing needs rebalancing. Each node counts its subtree, which
 * gives a hole's position in the list, and may hold a hint about it.
 */

enum { LEFT, RIGHT, WEIGHT, HINT };

static u32 address_bits(const struct freelist *list)
{
	return order_base_2(list->tiling.granules + 1);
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

static u32 weight_of(const struct freelist *list, u32 node)
{
	return node ? READ_ONCE(links_of(list, node)[WEIGHT]) : 0;
}

static inline void add_weight(struct freelist *list, u32 node, int change)
{
	WRITE_ONCE(links_of(list, node)[WEIGHT], weight_of(list, node) + change);
	WRITE_ONCE(links_of(list, node)[HINT], NO_HINT);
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
	WRITE_ONCE(links_of(list, node)[HINT], NO_HINT);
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

/* A search for the least key from `from` up whose hole has room. */
struct room_search {
	const struct want *want;
	u64 from;
	u64 found; /* a key, or U64_MAX */
	u64 visits;
};

/*
 * Searches the subtree whose keys have the bits of `path` above `bit`, and returns the most room
 * that any of its holes can have. It recurses no deeper than a key has bits.
 */
static u64 size_find_room(struct freelist *list, struct room_search *search, u32 node, u64 path,
			  u64 bit)
{
	struct span hole = linked_hole(list, node);
	u32 *links;
	u64 room, key;

	if (!node || list->damaged)
		return 0;
	links = links_of(list, node);
	room = hint_room(READ_ONCE(links[HINT]), search->want->align);
	if (room < search->want->size || path >= search->found || path + 2 * bit < search->from)
		return room;
	if (++search->visits > census_holes(&list->census))
		return damage(list);
	heap_work(heap_of(list), 1);

	room = room_in(hole, search->want);
	key = key_of(list, hole);
	if (room >= search->want->size && key >= search->from)
		search->found = min(search->found, key);
	for (u32 side = LEFT; bit && side <= RIGHT; side++)
		room = max(room, size_find_room(list, search, follow(list, &links[side]),
						path + side * bit, bit >> 1));
	WRITE_ONCE(links[HINT], make_hint(room, search->want->align));
	return room;
}

/* The least key of a wanted hole, from `from` up; or, with no alignment, a key that leads to it. */
static u64 size_first_wanted(struct freelist *list, u64 from, const struct want *want)
{
	struct room_search search = { .want = want, .found = U64_MAX };

	if (want->least > list->tiling.granules)
		return U64_MAX;
	search.from = max(from, key_of(list, (struct span){ 0, want->least }));
	if (want->align == 1)
		return search.from;
	size_find_room(list, &search, follow(list, &list->head), 0, top_bit(list));
	return search.found;
}

static struct span size_next(struct freelist *list, struct span hole, const struct want *want,
			     u64 *searched)
{
	struct bound from = { 0 }, to = { .below = census_holes(&list->census) };
	u64 key;

	if (hole.size)
		from = size_bound(list, key_of(list, hole) + 1);
	key = size_first_wanted(list, from.key, want);
	if (key != U64_MAX)
		to = hole.size && key == from.key ? from : size_bound(list, key);
	if (to.below < from.below || to.below + !!to.least.size > census_holes(&list->census))
		damage(list);
	*searched += to.below - from.below + !!to.least.size;
	return list->damaged ? NO_SPAN : to.least;
}

/* Each hint on a hole's path speaks of that hole. */
static bool size_check_hints(struct freelist *list)
{
	struct span hole = NO_SPAN;
	u64 searched = 0;

	while ((hole = census_find(heap_of(list), &list->census, span_end(hole), &any_hole,
				   &searched))
		       .size) {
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

const struct list_order by_size = { 4 * sizeof(u32), size_insert, size_remove, size_next,
				    size_check_hints };
