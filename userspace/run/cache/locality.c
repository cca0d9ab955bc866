// SPDX-License-Identifier: GPL-2.0
/*
 * Turns requests, their results and a collector's events into accesses.
 *
 * Only the program's data is modelled, never an allocator's own metadata. The program's accesses
 * depend on the sizes it asked for, so allocators differ only in addresses and realloc copies.
 * A collector adds what it reads and writes in objects while it marks, counts and copies.
 */
#include "run/cache/locality.h"
#include "run/cache/hierarchy.h"
#include "lib/alloclab_gc.h"

/* A block is swept in pieces of this size. Of a larger one, only the start is known to be used. */
#define PIECE	    16ULL
#define SWEEP_LIMIT 4096ULL

/* What the program knows by a name. */
struct named {
	u64 offset;
	u64 size;  /* as requested */
	u64 birth; /* 0 if the name has no block */
};

struct turn {
	u32 name;
	u64 birth;
};

struct locality {
	struct hierarchy hierarchy;
	struct alloclab *lab;
	VECTOR(struct named) names;
	/* The blocks by age. Those before `kept` have had this round's visit; `next` is due. */
	VECTOR(struct turn) round;
	size_t kept;
	size_t next;
	size_t round_end;
	u64 births;
	u64 event_cursor;
	bool revisit;
	int error;
};

struct locality *locality_new(struct alloclab *lab, const struct cache_config *config, bool revisit)
{
	struct locality *locality = xcalloc(1, sizeof(*locality));
	char why[ALLOCLAB_MESSAGE_MAX];

	locality->error = hierarchy_add_level(&locality->hierarchy, config, why);
	locality->lab = lab;
	locality->revisit = revisit;
	return locality;
}

void locality_free(struct locality *locality)
{
	if (!locality)
		return;
	hierarchy_destroy(&locality->hierarchy);
	free(locality->names.items);
	free(locality->round.items);
	free(locality);
}

static void sweep(struct locality *locality, u64 offset, u64 size)
{
	size = min(size, SWEEP_LIMIT);
	for (u64 at = 0; at < size; at += PIECE)
		hierarchy_access(&locality->hierarchy, offset + at, min(size - at, PIECE));
}

static struct named *named(struct locality *locality, u64 name)
{
	while (locality->names.count <= name)
		*vector_push(&locality->names) = (struct named){ 0 };
	return &locality->names.items[name];
}

/* ---- Blocks ---- */

/* Reads the start of the next live block. The dead ones that it passes drop out of the round. */
static void revisit_next(struct locality *locality)
{
	struct turn *turns = locality->round.items;

	while (locality->round.count) {
		const struct named *block;

		if (locality->next == locality->round_end) {
			size_t newborn = locality->round.count - locality->next;

			memmove(turns + locality->kept, turns + locality->next,
				newborn * sizeof(*turns));
			locality->round.count = locality->round_end = locality->kept + newborn;
			locality->kept = locality->next = 0;
			continue;
		}
		block = named(locality, turns[locality->next].name);
		if (block->birth == turns[locality->next++].birth) {
			turns[locality->kept++] = turns[locality->next - 1];
			sweep(locality, block->offset, min(block->size, PIECE));
			return;
		}
	}
}

static void place_block(struct locality *locality, const struct outcome *outcome)
{
	const struct alloclab_request *request = &outcome->request;
	bool grown = request->op == ALLOCLAB_REALLOC && request->block != ALLOCLAB_NONE;
	u64 offset = outcome->result.offset;
	struct named *block;

	if (outcome->step->name == NO_NAME)
		return;
	block = named(locality, outcome->step->name);
	if (grown && offset != request->block)
		sweep(locality, request->block, min(block->size, request->size));
	sweep(locality, offset, request->size);
	block->offset = offset;
	block->size = request->size;
	if (grown || !locality->revisit)
		return;
	revisit_next(locality);
	block->birth = ++locality->births;
	*vector_push(&locality->round) = (struct turn){ outcome->step->name, block->birth };
}

static void use_block(struct locality *locality, const struct outcome *outcome)
{
	const struct alloclab_request *request = &outcome->request;

	if (request->op == ALLOCLAB_ALLOC || request->op == ALLOCLAB_REALLOC) {
		place_block(locality, outcome);
	} else if (request->block == ALLOCLAB_NONE) {
		return;
	} else if (request->op == ALLOCLAB_FREE) {
		sweep(locality, request->block, 1);
		if (outcome->step->name != NO_NAME)
			named(locality, outcome->step->name)->birth = 0;
	} else {
		sweep(locality, request->block + request->at, request->size);
	}
}

/* ---- Objects ---- */

static u64 slot_offset(u64 object, u64 slot)
{
	return object + offsetof(struct gc_object, slot) + slot * sizeof(gc_ref);
}

/* An object's data follows its slots, and only its header says how many those are. */
static void use_data(struct locality *locality, u64 object, u64 at, u64 length)
{
	const u8 *memory = alloclab_memory(locality->lab);
	const struct gc_object *header;

	if (!memory) {
		locality->error = -ENOMEM;
		return;
	}
	header = (const struct gc_object *)(memory + object);
	sweep(locality, slot_offset(object, header->refs) + at, length);
}

static void use_object(struct locality *locality, const struct outcome *outcome)
{
	const struct alloclab_request *request = &outcome->request;
	u64 object = outcome->result.offset;

	switch (request->op) {
	case ALLOCLAB_NEW:
		sweep(locality, object, slot_offset(0, request->refs) + request->size);
		break;
	case ALLOCLAB_GET:
		object = named(locality, request->source)->offset;
		sweep(locality, slot_offset(object, request->slot), sizeof(gc_ref));
		break;
	case ALLOCLAB_SET:
		sweep(locality, slot_offset(object, request->slot), sizeof(gc_ref));
		break;
	case ALLOCLAB_LOAD:
	case ALLOCLAB_STORE:
		use_data(locality, object, request->at, sizeof(u64));
		break;
	case ALLOCLAB_READ:
	case ALLOCLAB_WRITE:
		use_data(locality, object, request->at, request->size);
		break;
	}
}

/* The walk yields the roots first, so it stops at the first edge that is an object's. */
static int note_root(const union alloclab_record *record, void *locality)
{
	if (record->edge.from != ALLOCLAB_NONE)
		return 1;
	named(locality, record->edge.slot)->offset = record->edge.to;
	return 0;
}

/* Returns whether an object moved. */
static bool follow_event(struct locality *locality, const struct alloclab_event *event)
{
	if (event->type == ALLOCLAB_EVENT_EDGE && event->offset == ALLOCLAB_NONE)
		named(locality, event->requested)->offset = event->other;
	if (event->type == ALLOCLAB_EVENT_MARK || event->type == ALLOCLAB_EVENT_COUNT)
		sweep(locality, event->offset, sizeof(struct gc_object));
	if (event->type != ALLOCLAB_EVENT_COPY)
		return false;
	sweep(locality, event->other, event->size);
	sweep(locality, event->offset, event->size);
	return true;
}

static void follow_collector(struct locality *locality)
{
	union alloclab_record records[64];
	bool moved = false;
	int count;

	do {
		u64 expected = locality->event_cursor;

		count = alloclab_walk(locality->lab, ALLOCLAB_WALK_EVENTS, &locality->event_cursor,
				      records, ARRAY_SIZE(records));
		if (count < 0 || locality->event_cursor != expected + count)
			locality->error = count < 0 ? count : -EOVERFLOW;
		for (int i = 0; i < count; i++)
			moved |= follow_event(locality, &records[i].event);
	} while (count == ARRAY_SIZE(records));
	if (moved &&
	    (count = alloclab_each(locality->lab, ALLOCLAB_WALK_EDGES, note_root, locality)) < 0)
		locality->error = count;
}

int locality_watch(const struct outcome *outcome, void *arg)
{
	struct locality *locality = arg;
	bool served = outcome->result.status == ALLOCLAB_OK;
	/* A collection comes before the new object that caused it; a barrier, after its write. */
	bool collects_first = outcome->request.op == ALLOCLAB_NEW;

	if (!outcome->requested || locality->error)
		return 0;
	if (!alloclab_info(locality->lab)->collected) {
		if (served)
			use_block(locality, outcome);
		return 0;
	}
	if (collects_first)
		follow_collector(locality);
	if (served)
		use_object(locality, outcome);
	if (!collects_first)
		follow_collector(locality);
	return 0;
}

int locality_finish(struct locality *locality, struct locality_totals *totals, char *why)
{
	const struct level *level = &locality->hierarchy.levels[0];
	int error = locality->error;

	if (error == -EOVERFLOW)
		return explain(
			why, error,
			"one collection did more than the cache's view can follow (%u events); use a smaller heap",
			LOCALITY_EVENTS);
	if (error)
		return explain(why, error, "cannot follow the arena's accesses: %s",
			       strerror(-error));
	error = hierarchy_finish(&locality->hierarchy, why);
	*totals = (struct locality_totals){ level_accesses(level), level_misses(level) };
	return error;
}
