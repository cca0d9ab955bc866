// SPDX-License-Identifier: GPL-2.0
/*
 * Finding what a request changed, in time that follows the change and not the heap.
 *
 * The old extents and the new both tile the arena. So a change is a stretch between two extents
 * that are the same in both, and can be found by walking outwards from any byte inside it.
 */
#include "view/web/shadow.h"

struct shadow_extent {
	struct alloclab_extent extent;
	u64 number;
	u64 made;
};

static u64 arena_size(const struct shadow *shadow)
{
	return alloclab_info(shadow->lab)->size;
}

static u64 end_of(const struct alloclab_extent *extent)
{
	return extent->offset + extent->size;
}

void shadow_init(struct shadow *shadow, struct alloclab *lab)
{
	*shadow = (struct shadow){
		.lab = lab,
		.extents = MAP_OF(struct shadow_extent),
		.made = MAP_OF(u64),
		.numbered = 1,
	};
	*(struct shadow_extent *)xmap_insert(&shadow->extents, 0) =
		(struct shadow_extent){ { .size = arena_size(shadow) }, .number = 1 };
}

void shadow_destroy(struct shadow *shadow)
{
	map_destroy(&shadow->extents);
	map_destroy(&shadow->made);
	free(shadow->tape.items);
	free(shadow->fresh.items);
}

/* Returns the step that made the block at `offset`, or 0, and forgets it. */
static u64 take_made(struct shadow *shadow, u64 offset)
{
	u64 *found = map_find(&shadow->made, offset), made = found ? *found : 0;

	if (found)
		map_remove(&shadow->made, found);
	return made;
}

void shadow_note(struct shadow *shadow, const struct alloclab_event *event)
{
	u64 made = shadow->step;

	switch (event->type) {
	case ALLOCLAB_EVENT_FREE:
	case ALLOCLAB_EVENT_RECLAIM:
		take_made(shadow, event->offset);
		return;
	case ALLOCLAB_EVENT_COPY:
		made = take_made(shadow, event->other);
		break;
	case ALLOCLAB_EVENT_REALLOC:
		take_made(shadow, event->other);
		break;
	case ALLOCLAB_EVENT_ALLOC:
		break;
	default:
		return;
	}
	*(u64 *)xmap_insert(&shadow->made, event->offset) = made;
}

static u64 made_at(const struct shadow *shadow, const struct alloclab_extent *extent)
{
	const u64 *made = extent->kind == ALLOCLAB_EXTENT_LIVE ?
				  map_find(&shadow->made, extent->offset) :
				  NULL;

	return made ? *made : 0;
}

/* The real extent that holds `offset`. The further a walk goes straight on, the more it reads. */
static bool fetch(struct shadow *shadow, u64 offset, struct alloclab_extent *extent)
{
	u32 capacity = 2;
	u64 cursor = offset;
	int count;

	for (u32 i = shadow->last_used; i < shadow->in_window; i++) {
		*extent = shadow->window[i].extent;
		if (offset >= extent->offset && offset < end_of(extent)) {
			shadow->last_used = i;
			return true;
		}
		if (i == shadow->in_window - 1 && offset == end_of(extent))
			capacity = min_t(u64, 2ULL * shadow->in_window, SHADOW_WINDOW);
	}
	count = alloclab_walk(shadow->lab, ALLOCLAB_WALK_EXTENTS, &cursor, shadow->window,
			      capacity);
	shadow->in_window = count < 0 ? 0 : count;
	shadow->last_used = 0;
	*extent = shadow->window[0].extent;
	/* An extent that does not hold the byte would make us walk for ever. */
	if (count < 1 || offset < extent->offset || offset >= end_of(extent))
		shadow->error = count < 0 ? count : -EPROTO;
	return !shadow->error;
}

static bool is_known(const struct shadow *shadow, const struct alloclab_extent *extent)
{
	const struct shadow_extent *known = map_find(&shadow->extents, extent->offset);

	return known && !memcmp(&known->extent, extent, sizeof(*extent)) &&
	       known->made == made_at(shadow, extent);
}

static void add_extent(struct shadow *shadow, const struct alloclab_extent *extent)
{
	struct shadow_extent added = { *extent, ++shadow->numbered, made_at(shadow, extent) };
	struct tape *tape = &shadow->tape;

	*(struct shadow_extent *)xmap_insert(&shadow->extents, extent->offset) = added;
	tape_number(tape, extent->kind | extent->group_kind << 3 | extent->colour << 6);
	tape_number(tape, extent->size);
	tape_number(tape, extent->group);
	if (extent->kind != ALLOCLAB_EXTENT_LIVE)
		return;
	tape_number(tape, extent->requested);
	tape_number(tape, shadow->step - added.made);
	tape_number(tape, extent->refs);
	tape_number(tape, extent->count);
}

/* Puts the fresh extents in place of the old ones from `start` to `end`. */
static void splice(struct shadow *shadow, u64 start, u64 end)
{
	u64 first = 0, gone = 0;

	for (u64 at = start; at < end; gone++) {
		struct shadow_extent *old = map_find(&shadow->extents, at);

		if (!old) {
			shadow->error = -EPROTO;
			return;
		}
		first = first ?: old->number;
		at = end_of(&old->extent);
		map_remove(&shadow->extents, old);
	}
	tape_number(&shadow->tape, gone);
	tape_number(&shadow->tape, shadow->numbered + 1 - first);
	tape_number(&shadow->tape, shadow->fresh.count);
	for (size_t i = 0; i < shadow->fresh.count; i++)
		add_extent(shadow, &shadow->fresh.items[i]);
	shadow->anchor = start;
}

/* Records the change around the new extent at `start`, and returns where it ends. */
static u64 record_change(struct shadow *shadow, u64 start)
{
	struct alloclab_extent extent;
	u64 end;

	while (start && fetch(shadow, start - 1, &extent) && !is_known(shadow, &extent))
		start = extent.offset;
	shadow->fresh.count = 0;
	for (end = start;
	     end < arena_size(shadow) && fetch(shadow, end, &extent) && !is_known(shadow, &extent);
	     end = end_of(&extent))
		*vector_push(&shadow->fresh) = extent;
	if (!shadow->error)
		splice(shadow, start, end);
	return end;
}

void shadow_refresh(struct shadow *shadow, u64 offset, u64 size)
{
	struct alloclab_extent extent;
	u64 end;

	if (offset >= arena_size(shadow))
		return;
	end = offset + min(max_t(u64, size, 1), arena_size(shadow) - offset);
	while (offset < end && fetch(shadow, offset, &extent))
		offset = is_known(shadow, &extent) ? end_of(&extent) :
						     record_change(shadow, extent.offset);
}

void shadow_end_step(struct shadow *shadow)
{
	tape_number(&shadow->tape, 0); /* a splice in which nothing goes */
	shadow->in_window = 0;
	shadow->step++;
}
