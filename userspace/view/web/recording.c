// SPDX-License-Identifier: GPL-2.0
/* Recording one allocator's steps: what changed, the events that tell why, and the figures. */
#include "view/web/recording.h"

#include "view/web/html.h"

/* Walking a heap of so few extents costs no more than working out where to look. */
#define SMALL_HEAP 128
/* Nobody steps through more than these within one request, or reads more of a list. */
#define MAX_EVENTS  1000U
#define LIST_BLOCKS 16
#define LIST_EDGES  256

static bool is_small(const struct page_recording *rec)
{
	return rec->snapshot.extents.count <= SMALL_HEAP;
}

static bool has_offset(const struct alloclab_event *event)
{
	return event->type != ALLOCLAB_EVENT_FAIL && event->type != ALLOCLAB_EVENT_PHASE &&
	       event->type != ALLOCLAB_EVENT_PAUSE;
}

/*
 * Events say where the heap changed. A collector's new phase can change all of it. So might an
 * allocator that says too little, and a full walk once in as many steps as there are extents puts
 * that right at a constant cost a step.
 */
static void record_heap(struct page_recording *rec)
{
	const struct alloclab_event *events = rec->events.latest.items;
	struct snapshot *snapshot = &rec->snapshot;
	bool overdue = snapshot->step - rec->last_full_walk >= snapshot->extents.count;
	bool new_phase = false;

	/* After lost events, any object may have moved unseen. A wrong name is worse than none. */
	if (rec->events.lost)
		map_destroy(&snapshot->made);
	for (size_t i = 0; i < rec->events.latest.count; i++) {
		snapshot_note(snapshot, &events[i]);
		rec->counts_references |= events[i].type == ALLOCLAB_EVENT_COUNT;
		new_phase |= events[i].type == ALLOCLAB_EVENT_PHASE;
	}
	if (new_phase || overdue || rec->events.lost || is_small(rec)) {
		snapshot_refresh(snapshot, 0, U64_MAX);
		rec->last_full_walk = snapshot->step;
		return;
	}
	for (size_t i = 0; i < rec->events.latest.count; i++) {
		if (events[i].type == ALLOCLAB_EVENT_REALLOC ||
		    events[i].type == ALLOCLAB_EVENT_COPY)
			snapshot_refresh(snapshot, events[i].other, 1);
		if (has_offset(&events[i]))
			snapshot_refresh(snapshot, events[i].offset, events[i].size);
	}
}

/* A stray offset can be anything, and the page's numbers are exact only up to 2^53. */
static s64 page_offset(const struct page_recording *rec, u64 offset)
{
	return offset < alloclab_info(rec->lab)->size ? (s64)offset : -1;
}

/* Follows the collector's phase, and returns whether a collection began during this step. */
static bool follow_phases(struct page_recording *rec)
{
	bool began = rec->events.lost && alloclab_info(rec->lab)->collected;

	for (size_t i = 0; i < rec->events.latest.count; i++) {
		const struct alloclab_event *event = &rec->events.latest.items[i];

		if (event->type != ALLOCLAB_EVENT_PHASE)
			continue;
		began |= rec->phase == ALLOCLAB_PHASE_IDLE && event->detail != ALLOCLAB_PHASE_IDLE;
		rec->phase = event->detail;
	}
	return began;
}

static void record_outcome(struct page_recording *rec, const struct alloclab_result *result,
			   s64 block)
{
	const struct alloclab_event *events = rec->events.latest.items;
	/* With their beginning lost, the rest would not make sense. */
	size_t kept = rec->events.lost ? 0 : min(rec->events.latest.count, MAX_EVENTS);
	struct buffer *outcome = &rec->scratch;
	bool began = follow_phases(rec);

	outcome->count = 0;
	put_number(outcome, result->status | rec->phase << 3 | began << 6);
	put_signed(outcome, block - (s64)rec->snapshot.anchor);
	put_number(outcome, result->searched);
	put_number(outcome, rec->events.lost + rec->events.latest.count - kept);
	for (const struct alloclab_event *event = events; kept--; event++) {
		/* Its time would make each recording of the same run differ. */
		if (event->type == ALLOCLAB_EVENT_PAUSE)
			continue;
		put_number(outcome, event->type | event->detail << 5);
		put_signed(outcome,
			   (has_offset(event) ? page_offset(rec, event->offset) : -1) - block);
		put_number(outcome, event->size);
		put_number(outcome, event->requested);
		put_number(outcome, event->other + 1);
	}
	put_bytes(&rec->outcomes, outcome->items, outcome->count);
}

static int record_figures(struct page_recording *rec)
{
	struct alloclab_stats now = rec->stats, *before = &rec->stats;
	int error = 0;

	/* To tell what reference counts have leaked, a collector traces its whole heap. */
	if (!rec->counts_references || rec->last_full_walk == rec->snapshot.step)
		error = alloclab_stats(rec->lab, &now);
	put_signed(&rec->figures, (s64)(now.footprint_bytes - before->footprint_bytes));
	put_signed(&rec->figures, (s64)(now.now.free_bytes - before->now.free_bytes));
	put_signed(&rec->figures, (s64)(now.now.largest_free - before->now.largest_free));
	*before = now;
	return error;
}

/* What extents cannot tell: the order of a free list, or who refers to whom. */
static int read_list(struct page_recording *rec, struct buffer *list)
{
	union alloclab_record records[LIST_EDGES];
	u64 cursor = 0;
	int count = 0;

	if (rec->has_one_list) {
		count = alloclab_walk(rec->lab, ALLOCLAB_WALK_FREELIST, &cursor, records,
				      LIST_BLOCKS);
		for (int i = 0; i < count; i++) {
			put_number(list, records[i].extent.offset);
			put_number(list, records[i].extent.size);
		}
	} else if (alloclab_info(rec->lab)->collected && is_small(rec)) {
		count = alloclab_walk(rec->lab, ALLOCLAB_WALK_EDGES, &cursor, records, LIST_EDGES);
		/* Some of the edges would make live objects look unreachable. */
		put_number(list, count < LIST_EDGES);
		for (int i = 0; i < count && count < LIST_EDGES; i++) {
			put_number(list, records[i].edge.from + 1);
			put_number(list, records[i].edge.slot);
			put_number(list, records[i].edge.to);
		}
	}
	return count < 0 ? count : 0;
}

static int record_list(struct page_recording *rec)
{
	struct buffer list = { .items = rec->scratch.items, .capacity = rec->scratch.capacity };
	int error = read_list(rec, &list);
	bool changed = list.count != rec->list.count ||
		       (list.count && memcmp(list.items, rec->list.items, list.count) != 0);

	put_number(&rec->lists, changed);
	if (changed)
		put_bytes(&rec->lists, list.items, list.count);
	/* The two buffers change places, so nothing is copied. */
	rec->scratch = rec->list;
	rec->list = list;
	return error;
}

int page_recording_add_step(struct page_recording *rec, const struct alloclab_result *result)
{
	static const struct alloclab_result nothing = { .offset = ALLOCLAB_NONE };
	int error = events_read(&rec->events, rec->lab);

	result = result ?: &nothing;
	record_heap(rec);
	record_outcome(rec, result, page_offset(rec, result->offset));
	error = error ?: rec->snapshot.error ?: record_figures(rec) ?: record_list(rec);
	snapshot_end_step(&rec->snapshot);
	return error;
}

int page_recording_init(struct page_recording *rec, struct alloclab *lab)
{
	union alloclab_record first;
	u64 cursor = 0;

	*rec = (struct page_recording){ .lab = lab };
	snapshot_init(&rec->snapshot, lab);
	rec->has_one_list = !alloclab_info(lab)->collected &&
			    alloclab_walk(lab, ALLOCLAB_WALK_FREELIST, &cursor, &first, 1) == 1 &&
			    first.extent.group_kind == ALLOCLAB_GROUP_LIST;
	return page_recording_add_step(rec, NULL);
}

void page_recording_destroy(struct page_recording *rec)
{
	snapshot_destroy(&rec->snapshot);
	free(rec->events.latest.items);
	free(rec->outcomes.items);
	free(rec->figures.items);
	free(rec->lists.items);
	free(rec->list.items);
	free(rec->scratch.items);
}

static int describe_group(const union alloclab_record *record, void *buffer)
{
	put_number(buffer, record->group.group_kind);
	put_number(buffer, record->group.group);
	put_number(buffer, record->group.block_size);
	put_number(buffer, record->group.slab_size);
	return 0;
}

/* A bitmap has no groups to walk, but its first bits tell the size of a chunk. */
static void describe_chunks(struct alloclab *lab, struct buffer *buffer)
{
	union alloclab_record first, chunks = { .group.group_kind = ALLOCLAB_GROUP_CHUNK };
	u64 cursor = 0;

	if (alloclab_walk(lab, ALLOCLAB_WALK_BITMAP, &cursor, &first, 1) != 1 ||
	    first.bits.group_kind != ALLOCLAB_GROUP_CHUNK)
		return;
	chunks.group.block_size = first.bits.unit;
	describe_group(&chunks, buffer);
}

int page_recording_write(const struct page_recording *rec, const char *title, FILE *out)
{
	const struct alloclab_info *info = alloclab_info(rec->lab);
	struct buffer about __free(vector) = { 0 };
	int error;

	put_string(&about, title);
	put_number(&about, info->size);
	put_number(&about, info->collected);
	put_number(&about, !!(info->flags & ALLOCLAB_PLUGIN));
	put_number(&about, rec->snapshot.numbered);
	describe_chunks(rec->lab, &about);
	error = alloclab_each(rec->lab, ALLOCLAB_WALK_GROUPS, describe_group, &about);

	html_section(out, &about);
	html_section(out, &rec->snapshot.splices);
	html_section(out, &rec->outcomes);
	html_section(out, &rec->figures);
	html_section(out, &rec->lists);
	return error;
}
