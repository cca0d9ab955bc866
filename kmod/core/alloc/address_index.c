// SPDX-License-Identifier: GPL-2.0
/* The tree of regions that address_index.h describes. */
#include "core/alloc/address_index.h"

#define LEAF_BITS   8
#define FANOUT_BITS 4

struct search {
	struct heap *heap;
	struct address_index *index;
	struct hole_query query;
	u64 from;
	u64 searched;
	struct span found;
};

/* A region of this level is 2^region_bits() granules. */
static u32 region_bits(u32 level)
{
	return LEAF_BITS + FANOUT_BITS * level;
}

static u64 regions(u64 granules, u32 level)
{
	return (granules >> region_bits(level)) + 1;
}

static struct region *region_of(const struct address_index *index, u32 level, u64 granule)
{
	return &index->level[level][granule >> region_bits(level)];
}

static struct hints *hints_of(const struct address_index *index, const struct region *region)
{
	return &index->hints[region - index->level[0]];
}

static struct span first_hole_in(struct address_index *index, u64 from, u64 end)
{
	return from < end ? index->first_hole(index, from, end) : NO_SPAN;
}

u64 address_index_bytes(u64 granules)
{
	u64 count = 1;

	for (u32 level = 0; regions(granules, level) > 1; level++)
		count += regions(granules, level);
	return count * sizeof(struct region);
}

static u64 hints_bytes(u64 granules)
{
	return address_index_bytes(granules) / sizeof(struct region) * sizeof(struct hints);
}

u64 address_index_hint_bytes(const struct address_index *index, u64 granules)
{
	return index->hinted ? hints_bytes(granules) : 0;
}

int address_index_init(struct address_index *index, void *memory, u64 granules,
		       first_hole_fn *first_hole)
{
	struct region *next = memory;
	u32 level = 0;

	for (; regions(granules, level) > 1; level++) {
		index->level[level] = next;
		next += regions(granules, level);
	}
	index->level[level] = next;
	index->root = level;
	index->granules = granules;
	index->first_hole = first_hole;
	index->hints = env_alloc(hints_bytes(granules));
	return index->hints ? 0 : -ENOMEM;
}

void address_index_destroy(struct address_index *index)
{
	env_free(index->hints, hints_bytes(index->granules));
}

void address_index_add(struct address_index *index, struct span hole)
{
	for (int level = index->root; level >= 0; level--) {
		struct region *region = region_of(index, level, hole.at);

		region->holes++;
		region->max_size = max_t(u64, region->max_size, hole.size);
	}
	if (!index->hinted)
		return;
	for (int level = index->root; level >= 0; level--)
		*hints_of(index, region_of(index, level, hole.at)) = (struct hints){ 0 };
}

void address_index_remove(struct address_index *index, u64 at)
{
	for (int level = index->root; level >= 0; level--) {
		struct region *region = region_of(index, level, at);

		if (!--region->holes)
			region->max_size = 0;
	}
}

/* ---- Hints ---- */

static u16 *hint_for(const struct search *search, const struct region *region)
{
	struct hints *hints = hints_of(search->index, region);

	return &hints->by_align[__ffs64(search->query.align) % ARRAY_SIZE(hints->by_align)];
}

/* The most that can be usable in any hole of the region. */
static u64 max_usable(const struct search *search, const struct region *region)
{
	return min_t(u64, region->max_size,
		     hint_usable(*hint_for(search, region), search->query.align));
}

static noinline void leave_hint(struct search *search, u32 level, u64 start, u64 end)
{
	struct address_index *index = search->index;
	u64 usable = 0, at = start;
	struct span hole;
	u32 hint;

	if (level) {
		for (; at < end; at += 1ULL << region_bits(level - 1))
			usable = max(usable, max_usable(search, region_of(index, level - 1, at)));
	} else {
		for (; (hole = first_hole_in(index, at, end)).size; at = span_end(hole))
			usable = max(usable, usable_size(hole, &search->query));
	}
	hint = make_hint(usable, search->query.align);
	/* A hint too large for its 16 bits is not kept. */
	*hint_for(search, region_of(index, level, start)) = hint == (u16)hint ? hint : NO_HINT;
	index->hinted = true;
}

/* ---- Searching ---- */

/* Each of these searches returns an upper bound on the sizes of the holes that it went by. */
static u64 search_region(struct search *search, u32 level, u64 start);

static u64 search_leaf(struct search *search, u64 from, u64 end)
{
	u64 max_size = 0;
	struct span hole;

	for (; (hole = first_hole_in(search->index, from, end)).size; from = span_end(hole)) {
		search->searched++;
		if (hole_fits(hole, &search->query)) {
			search->found = hole;
			break;
		}
		max_size = max(max_size, hole.size);
	}
	return max_size;
}

static bool may_hold_fit(const struct search *search, const struct region *region)
{
	return region->max_size >= min_hole_size(&search->query) &&
	       (search->query.align == 1 || max_usable(search, region) >= search->query.size);
}

static u64 search_children(struct search *search, u32 level, u64 from, u64 end)
{
	u64 step = 1ULL << region_bits(level), start = ALIGN_DOWN(from, step), max_size = 0;
	const struct region *child = region_of(search->index, level, from);

	for (; start < end; start += step, child++) {
		/* In a region that is only partly searched, holes are counted one by one. */
		if (start < from ? child->holes : may_hold_fit(search, child)) {
			max_size = max(max_size, search_region(search, level, start));
			if (search->found.size)
				break;
		} else {
			search->searched += child->holes;
			max_size = max_t(u64, max_size, child->max_size);
		}
	}
	return max_size;
}

static u64 search_region(struct search *search, u32 level, u64 start)
{
	u64 from = max(start, search->from);
	u64 end = min_t(u64, start + (1ULL << region_bits(level)), search->index->granules);
	u64 max_size = level ? search_children(search, level - 1, from, end) :
			       search_leaf(search, from, end);

	if (from != start || search->found.size)
		return max_size;
	/* The whole region was searched in vain. Only such visits can be many. */
	heap_work(search->heap, 1 << FANOUT_BITS);
	region_of(search->index, level, start)->max_size = max_size;
	if (search->query.align > 1)
		leave_hint(search, level, start, end);
	return max_size;
}

struct span address_index_find(struct heap *heap, struct address_index *index, u64 from,
			       const struct hole_query *query, u64 *searched)
{
	struct search search = { .heap = heap, .index = index, .query = *query, .from = from };

	if (from < index->granules)
		search_region(&search, index->root, 0);
	*searched += search.searched;
	return search.found;
}

/* Visits only the holes that are larger than all below them, which are few. */
u64 address_index_largest(struct heap *heap, struct address_index *index, u64 from, u64 top)
{
	struct span largest = { from, 0 };
	struct hole_query query = any_hole;
	u64 searched = 0;

	for (;; heap_work(heap, 1)) {
		struct span hole =
			address_index_find(heap, index, span_end(largest), &query, &searched);

		if (!hole.size || hole.at >= top)
			return largest.size;
		largest = hole;
		query.larger_than = hole.size;
	}
}

/* ---- The check ---- */

static bool can_be_found(const struct address_index *index, struct span hole, u64 header)
{
	for (u32 level = 0; level <= index->root; level++) {
		const struct region *region = region_of(index, level, hole.at);
		const struct hints *hints = hints_of(index, region);

		if (region->max_size < hole.size)
			return false;
		for (u32 i = 0; index->hinted && i < ARRAY_SIZE(hints->by_align); i++)
			if (!hint_covers(hints->by_align[i], hole, header))
				return false;
	}
	return true;
}

/* A region that claims no holes is believed: the owner's total shows if any are missing. */
static bool check_region(struct address_index *index, u32 level, u64 at, u64 header)
{
	u64 end = min_t(u64, at + (1ULL << region_bits(level)), index->granules);
	u64 holes = region_of(index, level, at)->holes;
	struct span hole;

	if (!holes)
		return true;
	cond_resched();
	if (level) {
		for (; at < end; at += 1ULL << region_bits(level - 1)) {
			if (!check_region(index, level - 1, at, header))
				return false;
			holes -= region_of(index, level - 1, at)->holes;
		}
		return !holes;
	}
	for (; (hole = first_hole_in(index, at, end)).size; at = span_end(hole)) {
		if (!can_be_found(index, hole, header))
			return false;
		holes--;
	}
	return !holes;
}

bool address_index_check(struct address_index *index, u64 holes, u64 header)
{
	return holes == address_index_holes(index) && check_region(index, index->root, 0, header);
}
