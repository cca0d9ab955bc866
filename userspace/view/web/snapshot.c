// SPDX-License-Identifier: GPL-2.0
/*
 * Finding what a request changed, in time that follows the change and not the heap.
 *
 * The old extents and the new both tile the arena. So a change is a stretch between two extents
 * that are the same in both, and can be found by walking outwards from any byte inside it.
 */
#include "view/web/snapshot.h"

struct snapshot_extent {
	struct alloclab_extent extent;
	u64 number;
	u64 made;
};

static u64 arena_size(const struct snapshot *snap)
{
	return alloclab_info(snap->lab)->size;
}

static u64 end_of(const struct alloclab_extent *extent)
{
	return extent->offset + extent->size;
}

void snapshot_init(struct snapshot *snap, struct alloclab *lab)
{
	*snap = (struct snapshot){
		.lab = lab,
		.extents = MAP_OF(struct snapshot_extent),
		.made = MAP_OF(u64),
		.numbered = 1,
	};
	*(struct snapshot_extent *)xmap_insert(&snap->extents, 0) =
		(struct snapshot_extent){ { .size = arena_size(snap) }, .number = 1 };
}

void snapshot_destroy(struct snapshot *snap)
{
	map_destroy(&snap->extents);
	map_destroy(&snap->made);
	free(snap->splices.items);
	free(snap->fresh.items);
}

/* Returns the step that made the block at `offset`, or 0, and forgets it. */
static u64 take_made(struct snapshot *snap, u64 offset)
{
	u64 *found = map_find(&snap->made, offset), made = found ? *found : 0;

	if (found)
		map_remove(&snap->made, found);
	return made;
}

void snapshot_note(struct snapshot *snap, const struct alloclab_event *event)
{
	u64 made = snap->step;

	switch (event->type) {
	case ALLOCLAB_EVENT_FREE:
	case ALLOCLAB_EVENT_RECLAIM:
		take_made(snap, event->offset);
		return;
	case ALLOCLAB_EVENT_COPY:
		made = take_made(snap, event->other);
		break;
	case ALLOCLAB_EVENT_REALLOC:
		take_made(snap, event->other);
		break;
	case ALLOCLAB_EVENT_ALLOC:
		break;
	default:
		return;
	}
	*(u64 *)xmap_insert(&snap->made, event->offset) = made;
}

static u64 made_at(const struct snapshot *snap, const struct alloclab_extent *extent)
{
	bool live = extent->kind == ALLOCLAB_EXTENT_LIVE;
	const u64 *made = live ? map_find(&snap->made, extent->offset) : NULL;

	return made ? *made : 0;
}

/* The real extent that holds `offset`. The further a walk goes straight on, the more it reads. */
static bool fetch(struct snapshot *snap, u64 offset, struct alloclab_extent *extent)
{
	u32 capacity = 2;
	u64 cursor = offset;
	int count;

	for (u32 i = snap->last_used; i < snap->in_window; i++) {
		*extent = snap->window[i].extent;
		if (offset >= extent->offset && offset < end_of(extent)) {
			snap->last_used = i;
			return true;
		}
		if (i == snap->in_window - 1 && offset == end_of(extent))
			capacity = min(2 * snap->in_window, SNAPSHOT_WINDOW);
	}
	count = alloclab_walk(snap->lab, ALLOCLAB_WALK_EXTENTS, &cursor, snap->window, capacity);
	snap->in_window = count < 0 ? 0 : count;
	snap->last_used = 0;
	*extent = snap->window[0].extent;
	/* An extent that does not hold the byte would make us walk for ever. */
	if (count < 1 || offset < extent->offset || offset >= end_of(extent))
		snap->error = count < 0 ? count : -EPROTO;
	return !snap->error;
}

static bool is_known(const struct snapshot *snap, const struct alloclab_extent *extent)
{
	const struct snapshot_extent *known = map_find(&snap->extents, extent->offset);

	return known && !memcmp(&known->extent, extent, sizeof(*extent)) &&
	       known->made == made_at(snap, extent);
}

static void add_extent(struct snapshot *snap, const struct alloclab_extent *extent)
{
	struct snapshot_extent added = { *extent, ++snap->numbered, made_at(snap, extent) };
	struct buffer *buffer = &snap->splices;

	*(struct snapshot_extent *)xmap_insert(&snap->extents, extent->offset) = added;
	put_number(buffer, extent->kind | extent->group_kind << 3 | extent->colour << 6);
	put_number(buffer, extent->size);
	put_number(buffer, extent->group);
	if (extent->kind != ALLOCLAB_EXTENT_LIVE)
		return;
	put_number(buffer, extent->requested);
	put_number(buffer, snap->step - added.made);
	put_number(buffer, extent->refs);
	put_number(buffer, extent->count);
}

/* Puts the fresh extents in place of the old ones from `start` to `end`. */
static void splice(struct snapshot *snap, u64 start, u64 end)
{
	u64 first = 0, gone = 0;

	for (u64 at = start; at < end; gone++) {
		struct snapshot_extent *old = map_find(&snap->extents, at);

		if (!old) {
			snap->error = -EPROTO;
			return;
		}
		first = first ?: old->number;
		at = end_of(&old->extent);
		map_remove(&snap->extents, old);
	}
	put_number(&snap->splices, gone);
	put_number(&snap->splices, snap->numbered + 1 - first);
	put_number(&snap->splices, snap->fresh.count);
	for (size_t i = 0; i < snap->fresh.count; i++)
		add_extent(snap, &snap->fresh.items[i]);
	snap->anchor = start;
}

/* Records the change around the new extent at `start`, and returns where it ends. */
static u64 record_change(struct snapshot *snap, u64 start)
{
	struct alloclab_extent extent;
	u64 end;

	while (start && fetch(snap, start - 1, &extent) && !is_known(snap, &extent))
		start = extent.offset;
	snap->fresh.count = 0;
	for (end = start;
	     end < arena_size(snap) && fetch(snap, end, &extent) && !is_known(snap, &extent);
	     end = end_of(&extent))
		*vector_push(&snap->fresh) = extent;
	if (!snap->error)
		splice(snap, start, end);
	return end;
}

void snapshot_refresh(struct snapshot *snap, u64 offset, u64 size)
{
	struct alloclab_extent extent;
	u64 end;

	if (offset >= arena_size(snap))
		return;
	end = offset + min(size ?: 1, arena_size(snap) - offset);
	while (offset < end && fetch(snap, offset, &extent))
		offset = is_known(snap, &extent) ? end_of(&extent) :
						   record_change(snap, extent.offset);
}

void snapshot_end_step(struct snapshot *snap)
{
	put_number(&snap->splices, 0); /* a splice in which nothing goes */
	snap->in_window = 0;
	snap->step++;
}
