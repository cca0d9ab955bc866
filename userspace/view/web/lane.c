// SPDX-License-Identifier: GPL-2.0
/* Recording one allocator's steps: what changed, the events that tell why, and the figures. */
#include "view/web/lane.h"

/* Walking a heap of so few extents costs no more than working out where to look. */
#define SMALL_HEAP 128
/* Nobody steps through more than these within one request, or reads more of a list. */
#define STORY_EVENTS 1000
#define LIST_BLOCKS  16
#define LIST_EDGES   256

static bool is_small(const struct lane *lane)
{
	return lane->shadow.extents.count <= SMALL_HEAP;
}

static bool has_place(const struct alloclab_event *event)
{
	return event->type != ALLOCLAB_EVENT_FAIL && event->type != ALLOCLAB_EVENT_PHASE &&
	       event->type != ALLOCLAB_EVENT_PAUSE;
}

/*
 * Events say where the heap changed. A collector's new phase can change all of it. So might an
 * allocator that says too little, and a survey every so many steps as there are extents puts that
 * right at a constant cost a step.
 */
static bool needs_survey(const struct lane *lane)
{
	const struct shadow *shadow = &lane->shadow;

	for (size_t i = 0; i < lane->events.latest.count; i++) {
		if (lane->events.latest.items[i].type == ALLOCLAB_EVENT_PHASE)
			return true;
	}
	return lane->events.lost || is_small(lane) ||
	       shadow->step - lane->surveyed >= shadow->extents.count;
}

static void record_heap(struct lane *lane)
{
	const struct alloclab_event *events = lane->events.latest.items;
	struct shadow *shadow = &lane->shadow;

	if (lane->events.lost) {
		/* Any object may have moved unseen, and a wrong name is worse than none. */
		map_destroy(&shadow->made);
		shadow->made = MAP_OF(u64);
	}
	for (size_t i = 0; i < lane->events.latest.count; i++) {
		shadow_note(shadow, &events[i]);
		lane->counts_references |= events[i].type == ALLOCLAB_EVENT_COUNT;
	}
	if (needs_survey(lane)) {
		shadow_refresh(shadow, 0, U64_MAX);
		lane->surveyed = shadow->step;
		return;
	}
	for (size_t i = 0; i < lane->events.latest.count; i++) {
		if (events[i].type == ALLOCLAB_EVENT_REALLOC ||
		    events[i].type == ALLOCLAB_EVENT_COPY)
			shadow_refresh(shadow, events[i].other, 1);
		if (has_place(&events[i]))
			shadow_refresh(shadow, events[i].offset, events[i].size);
	}
}

/* A stray offset can be anything, and the page's numbers are exact only up to 2^53. */
static s64 place(const struct lane *lane, u64 offset)
{
	return offset < alloclab_info(lane->lab)->size ? (s64)offset : -1;
}

/* Follows the collector's phase, and returns whether a collection began during this step. */
static bool follow_phases(struct lane *lane)
{
	bool began = lane->events.lost && alloclab_info(lane->lab)->collected;

	for (size_t i = 0; i < lane->events.latest.count; i++) {
		const struct alloclab_event *event = &lane->events.latest.items[i];

		if (event->type != ALLOCLAB_EVENT_PHASE)
			continue;
		began |= lane->phase == ALLOCLAB_PHASE_IDLE && event->detail != ALLOCLAB_PHASE_IDLE;
		lane->phase = event->detail;
	}
	return began;
}

static void record_story(struct lane *lane, const struct alloclab_result *result, s64 block)
{
	const struct alloclab_event *events = lane->events.latest.items;
	/* With their beginning lost, the rest would not make sense. */
	size_t told = lane->events.lost ? 0 : min_t(u64, lane->events.latest.count, STORY_EVENTS);
	struct tape *story = &lane->scratch;
	bool began = follow_phases(lane);

	story->count = 0;
	tape_number(story, result->status | lane->phase << 3 | began << 6);
	tape_signed(story, block - (s64)lane->shadow.anchor);
	tape_number(story, result->searched);
	tape_number(story, lane->events.lost + lane->events.latest.count - told);
	for (const struct alloclab_event *event = events; told--; event++) {
		/* Its time would make each recording of the same run differ. */
		if (event->type == ALLOCLAB_EVENT_PAUSE)
			continue;
		tape_number(story, event->type | event->detail << 5);
		tape_signed(story, (has_place(event) ? place(lane, event->offset) : -1) - block);
		tape_number(story, event->size);
		tape_number(story, event->requested);
		tape_number(story, event->other + 1);
	}
	tape_bytes(&lane->stories, story->items, story->count);
}

static int record_figures(struct lane *lane)
{
	struct alloclab_stats now = lane->stats, *before = &lane->stats;
	int error = 0;

	/* To tell what reference counts have leaked, a collector traces its whole heap. */
	if (!lane->counts_references || lane->surveyed == lane->shadow.step)
		error = alloclab_stats(lane->lab, &now);
	tape_signed(&lane->figures, (s64)(now.footprint_bytes - before->footprint_bytes));
	tape_signed(&lane->figures, (s64)(now.now.free_bytes - before->now.free_bytes));
	tape_signed(&lane->figures, (s64)(now.now.largest_free - before->now.largest_free));
	*before = now;
	return error;
}

/* What extents cannot tell: the order of a free list, or who refers to whom. */
static int read_list(struct lane *lane, struct tape *list)
{
	union alloclab_record records[LIST_EDGES];
	u64 cursor = 0;
	int count = 0;

	if (lane->has_one_list) {
		count = alloclab_walk(lane->lab, ALLOCLAB_WALK_FREELIST, &cursor, records,
				      LIST_BLOCKS);
		for (int i = 0; i < count; i++) {
			tape_number(list, records[i].extent.offset);
			tape_number(list, records[i].extent.size);
		}
	} else if (alloclab_info(lane->lab)->collected && is_small(lane)) {
		count = alloclab_walk(lane->lab, ALLOCLAB_WALK_EDGES, &cursor, records, LIST_EDGES);
		/* Some of the edges would make live objects look unreachable. */
		tape_number(list, count < LIST_EDGES);
		for (int i = 0; i < count && count < LIST_EDGES; i++) {
			tape_number(list, records[i].edge.from + 1);
			tape_number(list, records[i].edge.slot);
			tape_number(list, records[i].edge.to);
		}
	}
	return count < 0 ? count : 0;
}

static int record_list(struct lane *lane)
{
	struct tape *list = &lane->scratch;
	bool changed;
	int error;

	list->count = 0;
	error = read_list(lane, list);
	changed = list->count != lane->list.count ||
		  (list->count && memcmp(list->items, lane->list.items, list->count) != 0);
	tape_number(&lane->lists, changed);
	if (changed) {
		tape_bytes(&lane->lists, list->items, list->count);
		lane->list.count = 0;
		tape_append(&lane->list, list->items, list->count);
	}
	return error;
}

int lane_record(struct lane *lane, const struct alloclab_result *result)
{
	static const struct alloclab_result nothing = { .offset = ALLOCLAB_NONE };
	int error = events_read(&lane->events, lane->lab);

	result = result ?: &nothing;
	record_heap(lane);
	record_story(lane, result, place(lane, result->offset));
	error = error ?: lane->shadow.error ?: record_figures(lane) ?: record_list(lane);
	shadow_end_step(&lane->shadow);
	return error;
}

int lane_init(struct lane *lane, struct alloclab *lab)
{
	union alloclab_record first;
	u64 cursor = 0;

	*lane = (struct lane){ .lab = lab };
	shadow_init(&lane->shadow, lab);
	lane->has_one_list = !alloclab_info(lab)->collected &&
			     alloclab_walk(lab, ALLOCLAB_WALK_FREELIST, &cursor, &first, 1) == 1 &&
			     first.extent.group_kind == ALLOCLAB_GROUP_LIST;
	return lane_record(lane, NULL);
}

void lane_destroy(struct lane *lane)
{
	shadow_destroy(&lane->shadow);
	free(lane->events.latest.items);
	free(lane->stories.items);
	free(lane->figures.items);
	free(lane->lists.items);
	free(lane->list.items);
	free(lane->scratch.items);
}

static void describe_group(struct tape *tape, const struct alloclab_group *group)
{
	tape_number(tape, group->group_kind);
	tape_number(tape, group->group);
	tape_number(tape, group->block_size);
	tape_number(tape, group->slab_size);
}

static int visit_group(const union alloclab_record *record, void *tape)
{
	describe_group(tape, &record->group);
	return 0;
}

/* A bitmap has no groups to walk, but its first bits tell the size of a chunk. */
static void describe_chunks(struct alloclab *lab, struct tape *tape)
{
	struct alloclab_group chunks = { .group_kind = ALLOCLAB_GROUP_CHUNK };
	union alloclab_record first;
	u64 cursor = 0;

	if (alloclab_walk(lab, ALLOCLAB_WALK_BITMAP, &cursor, &first, 1) != 1 ||
	    first.bits.group_kind != ALLOCLAB_GROUP_CHUNK)
		return;
	chunks.block_size = first.bits.unit;
	describe_group(tape, &chunks);
}

int lane_describe(const struct lane *lane, const char *title, struct tape *tape)
{
	const struct alloclab_info *info = alloclab_info(lane->lab);

	tape_string(tape, title);
	tape_number(tape, info->size);
	tape_number(tape, info->collected);
	tape_number(tape, !!(info->flags & ALLOCLAB_PLUGIN));
	tape_number(tape, lane->shadow.numbered);
	describe_chunks(lane->lab, tape);
	return alloclab_each(lane->lab, ALLOCLAB_WALK_GROUPS, visit_group, tape);
}
