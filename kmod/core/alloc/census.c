// SPDX-License-Identifier: GPL-2.0
/* The tree of regions that census.h describes. */
#include "core/alloc/census.h"

#define LEAF_BITS   8
#define FANOUT_BITS 4

struct search {
	struct heap *heap;
	struct census *census;
	struct want want;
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

static struct region *region_of(const struct census *census, u32 level, u64 granule)
{
	return &census->level[level][granule >> region_bits(level)];
}

static struct hints *hints_of(const struct census *census, const struct region *region)
{
	return &census->hints[region - census->level[0]];
}

static struct span first_hole_in(struct census *census, u64 from, u64 end)
{
	return from < end ? census->first_hole(census, from, end) : NO_SPAN;
}

u64 census_bytes(u64 granules)
{
	u64 count = 1;

	for (u32 level = 0; regions(granules, level) > 1; level++)
		count += regions(granules, level);
	return count * sizeof(struct region);
}

static u64 hints_bytes(u64 granules)
{
	return census_bytes(granules) / sizeof(struct region) * sizeof(struct hints);
}

u64 census_hint_bytes(const struct census *census, u64 granules)
{
	return census->hinted ? hints_bytes(granules) : 0;
}

int census_init(struct census *census, u64 *memory, u64 granules, first_hole_fn *first_hole)
{
	struct region *next = (struct region *)memory;
	u32 level = 0;

	for (; regions(granules, level) > 1; level++) {
		census->level[level] = next;
		next += regions(granules, level);
	}
	census->level[level] = next;
	census->root = level;
	census->granules = granules;
	census->first_hole = first_hole;
	census->hints = env_alloc(hints_bytes(granules));
	return census->hints ? 0 : -ENOMEM;
}

void census_destroy(struct census *census)
{
	env_free(census->hints, hints_bytes(census->granules));
}

void census_add(struct census *census, struct span hole)
{
	for (int level = census->root; level >= 0; level--) {
		struct region *region = region_of(census, level, hole.at);

		region->holes++;
		region->ceiling = max_t(u64, region->ceiling, hole.size);
	}
	if (!census->hinted)
		return;
	for (int level = census->root; level >= 0; level--)
		*hints_of(census, region_of(census, level, hole.at)) = (struct hints){ 0 };
}

void census_remove(struct census *census, struct span hole)
{
	for (int level = census->root; level >= 0; level--) {
		struct region *region = region_of(census, level, hole.at);

		if (!--region->holes)
			region->ceiling = 0;
	}
}

/* ---- Hints ---- */

static u16 *hint_for(const struct search *search, const struct region *region)
{
	struct hints *hints = hints_of(search->census, region);

	return &hints->way[__ffs64(search->want.align) % ARRAY_SIZE(hints->way)];
}

/* The most room that a hole of the region can have. */
static u64 room_at_most(const struct search *search, const struct region *region)
{
	return min_t(u64, region->ceiling,
		     hint_room(*hint_for(search, region), search->want.align));
}

static noinline void leave_hint(struct search *search, u32 level, u64 start, u64 end)
{
	struct census *census = search->census;
	u64 room = 0, at = start;
	struct span hole;
	u32 hint;

	if (level) {
		for (; at < end; at += 1ULL << region_bits(level - 1))
			room = max(room, room_at_most(search, region_of(census, level - 1, at)));
	} else {
		for (; (hole = first_hole_in(census, at, end)).size; at = span_end(hole))
			room = max(room, room_in(hole, &search->want));
	}
	hint = make_hint(room, search->want.align);
	*hint_for(search, region_of(census, level, start)) = hint == (u16)hint ? hint : NO_HINT;
	census->hinted = true;
}

/* ---- Searching ---- */

/* Each of these searches returns a ceiling for the holes that it passed over. */
static u64 search_region(struct search *search, u32 level, u64 start);

static u64 search_leaf(struct search *search, u64 from, u64 end)
{
	u64 ceiling = 0;
	struct span hole;

	for (; (hole = first_hole_in(search->census, from, end)).size; from = span_end(hole)) {
		search->searched++;
		if (is_wanted(hole, &search->want)) {
			search->found = hole;
			break;
		}
		ceiling = max(ceiling, hole.size);
	}
	return ceiling;
}

static bool is_promising(const struct search *search, const struct region *region)
{
	return region->ceiling >= search->want.least &&
	       (search->want.align == 1 || room_at_most(search, region) >= search->want.size);
}

static u64 search_children(struct search *search, u32 level, u64 from, u64 end)
{
	u64 step = 1ULL << region_bits(level), start = ALIGN_DOWN(from, step), ceiling = 0;
	const struct region *child = region_of(search->census, level, from);

	for (; start < end; start += step, child++) {
		if (start < from ? child->holes : is_promising(search, child)) {
			ceiling = max(ceiling, search_region(search, level, start));
			if (search->found.size)
				break;
		} else {
			search->searched += child->holes;
			ceiling = max_t(u64, ceiling, child->ceiling);
		}
	}
	return ceiling;
}

static u64 search_region(struct search *search, u32 level, u64 start)
{
	u64 from = max(start, search->from);
	u64 end = min_t(u64, start + (1ULL << region_bits(level)), search->census->granules);
	u64 ceiling = level ? search_children(search, level - 1, from, end) :
			      search_leaf(search, from, end);

	if (from != start || search->found.size)
		return ceiling;
	/* Only the visits in vain have no bound. */
	heap_work(search->heap, 1 << FANOUT_BITS);
	region_of(search->census, level, start)->ceiling = ceiling;
	if (search->want.align > 1)
		leave_hint(search, level, start, end);
	return ceiling;
}

struct span census_find(struct heap *heap, struct census *census, u64 from, const struct want *want,
			u64 *searched)
{
	struct search search = { .heap = heap, .census = census, .want = *want, .from = from };

	if (from < census->granules)
		search_region(&search, census->root, 0);
	*searched += search.searched;
	return search.found;
}

/* Visits only the holes that are larger than all below them, which are few. */
u64 census_largest(struct heap *heap, struct census *census, u64 from, u64 top)
{
	struct span largest = { from, 0 };
	struct want want = any_hole;
	u64 searched = 0;

	for (;; heap_work(heap, 1)) {
		struct span hole = census_find(heap, census, span_end(largest), &want, &searched);

		if (!hole.size || hole.at >= top)
			return largest.size;
		largest = hole;
		want.least = hole.size + 1;
	}
}

/* ---- The check ---- */

static bool can_be_found(const struct census *census, struct span hole, u64 header)
{
	for (u32 level = 0; level <= census->root; level++) {
		const struct region *region = region_of(census, level, hole.at);
		const struct hints *hints = hints_of(census, region);

		if (region->ceiling < hole.size)
			return false;
		for (u32 way = 0; census->hinted && way < ARRAY_SIZE(hints->way); way++)
			if (!hint_covers(hints->way[way], hole, header))
				return false;
	}
	return true;
}

/* A region that claims no holes is believed: the owner's total shows if any are missing. */
static bool check_region(struct census *census, u32 level, u64 at, u64 header)
{
	u64 end = min_t(u64, at + (1ULL << region_bits(level)), census->granules);
	u64 holes = region_of(census, level, at)->holes;
	struct span hole;

	if (!holes)
		return true;
	cond_resched();
	if (level) {
		for (; at < end; at += 1ULL << region_bits(level - 1)) {
			if (!check_region(census, level - 1, at, header))
				return false;
			holes -= region_of(census, level - 1, at)->holes;
		}
		return !holes;
	}
	for (; (hole = first_hole_in(census, at, end)).size; at = span_end(hole)) {
		if (!can_be_found(census, hole, header))
			return false;
		holes--;
	}
	return !holes;
}

bool census_check(struct census *census, u64 holes, u64 header)
{
	return holes == census_holes(census) && check_region(census, census->root, 0, header);
}
