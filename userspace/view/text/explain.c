// SPDX-License-Identifier: GPL-2.0
/* One line on a request: what was searched, what its events were, and how it ended. */
#include "view/text/explain.h"

#include "format/status.h"
#include "util/numeral.h"
#include "view/text/messages.h"

/* A longer run of splits or merges is summed up, not listed. */
#define MAX_LISTED 6

/* Starts a clause: "; " unless it is the first. */
static struct text *clause(struct text *text)
{
	if (text->length)
		text_add(text, "; ");
	return text;
}

static void add_message(struct text *text, u32 id, const struct alloclab_event *event)
{
	message_add_event(clause(text), messages[id].clause, event);
}

static int measure(const union alloclab_record *record, void *arg)
{
	struct space *space = arg;

	space->bytes[fill_of(&record->extent)] += record->extent.size;
	if (record->extent.kind == ALLOCLAB_EXTENT_FREE)
		space->largest_free = max(space->largest_free, record->extent.size);
	return 0;
}

/* A failure that comes straight after another finds the same heap, and so needs no walk. */
static void measure_space(struct alloclab *lab, const struct events *events, struct space *space)
{
	if (!space->cursor || events->cursor != space->cursor + 1) {
		*space = (struct space){ 0 };
		alloclab_each(lab, ALLOCLAB_WALK_EXTENTS, measure, space);
	}
	space->cursor = events->cursor;
}

/*
 * Memory that is short and memory that is fragmented have different cures, so the line says which
 * it was. The page's text.js chooses likewise, which saves a report a walk at every failure.
 */
static void explain_no_memory(const struct space *space, u64 wanted, u64 needed, struct text *text)
{
	u64 free_bytes = space->bytes[FILL_FREE], largest = space->largest_free;
	u64 held = space->bytes[FILL_HELD] + space->bytes[FILL_UNUSABLE];
	const struct message_value values[] = {
		{ "wanted", wanted },	{ "needed", needed }, { "free", free_bytes },
		{ "largest", largest }, { "held", held },     { NULL },
	};
	enum message_id id = MESSAGE_FRAGMENTED;

	if (free_bytes < wanted)
		id = MESSAGE_TOO_LITTLE;
	else if (largest == free_bytes)
		id = MESSAGE_ONE_BLOCK;
	else if (free_bytes < needed)
		id = MESSAGE_NEEDS_MORE;
	message_add(clause(text), messages[id].clause, values);
	if (largest >= wanted && id != MESSAGE_NEEDS_MORE)
		message_add(text, messages[MESSAGE_ROUNDING].clause, values);
	if (held)
		message_add(text, messages[MESSAGE_HELD_BACK].clause, values);
}

static const struct alloclab_event *last_of(const struct events *events, u32 type)
{
	for (size_t i = events->latest.count; i--;) {
		if (events->latest.items[i].type == type)
			return &events->latest.items[i];
	}
	return NULL;
}

/* What sent the allocator looking further, in the terms of the way that it files blocks. */
static void explain_search(struct alloclab *lab, const struct alloclab_result *result,
			   const struct events *events, struct text *text)
{
	const struct alloclab_event *split = last_of(events, ALLOCLAB_EVENT_SPLIT);
	const struct alloclab_event *grow = last_of(events, ALLOCLAB_EVENT_SLAB_GROW);
	union alloclab_record block;
	u64 cursor = result->offset;

	if (alloclab_walk(lab, ALLOCLAB_WALK_EXTENTS, &cursor, &block, 1) != 1)
		return;
	if (alloclab_info(lab)->flags & ALLOCLAB_PLUGIN && result->searched)
		text_add(clause(text), "%u %s", result->searched,
			 result->searched == 1 ? "load or store" : "loads and stores");
	else if (grow)
		text_add(clause(text), "no free slot of %s", SIZE(grow->other));
	else if (block.extent.group_kind == ALLOCLAB_GROUP_CLASS)
		text_add(clause(text), "class %s", SIZE(block.extent.group));
	else if (block.extent.group_kind == ALLOCLAB_GROUP_ORDER && split)
		text_add(clause(text), "no free %s", SIZE(split->other));
	else if (block.extent.group_kind == ALLOCLAB_GROUP_LIST && result->searched)
		text_add(clause(text), "searched %u block%s", result->searched,
			 PLURAL(result->searched));
}

/* "split 128 at 0, then 64 at 0", or "merged into 64 at 0, then 128 at 0". */
static void explain_chain(const struct alloclab_event *run, size_t count, struct text *text)
{
	const struct alloclab_event *last = &run[count - 1];

	add_message(text, run->type, run);
	if (count > MAX_LISTED) {
		text_add(text, ", and %zu times more, ending with %s at %llu", count - 1,
			 SIZE(last->size), last->offset);
		return;
	}
	while (++run <= last)
		text_add(text, ", then %s at %llu", SIZE(run->size), run->offset);
}

/* `run` is `count` events of one type. */
static void explain_run(const struct alloclab_event *run, size_t count, struct text *text)
{
	bool in_place = run->type == ALLOCLAB_EVENT_REALLOC && run->other == run->offset;
	struct alloclab_event blocks = { .other = 1 };

	switch (run->type) {
	case ALLOCLAB_EVENT_SPLIT:
	case ALLOCLAB_EVENT_MERGE:
		explain_chain(run, count, text);
		break;
	case ALLOCLAB_EVENT_REFILL:
	case ALLOCLAB_EVENT_DRAIN:
		/* They are told as one event, with the blocks of them all. */
		for (size_t i = 0; i < count; i++)
			blocks.size += run[i].size / (run[i].other ?: 1);
		add_message(text, run->type, &blocks);
		break;
	case ALLOCLAB_EVENT_ALLOC:
	case ALLOCLAB_EVENT_REALLOC:
		add_message(text, in_place ? MESSAGE_RESIZED : run->type, run);
		if (run->size > run->requested)
			add_message(text, MESSAGE_WASTED, run);
		break;
	default:
		if (run->type < ALLOCLAB_EVENT_END && messages[run->type].clause)
			add_message(text, run->type, run);
	}
}

static void explain_events(const struct events *events, struct text *text)
{
	const struct alloclab_event *all = events->latest.items;

	for (size_t first = 0, end; first < events->latest.count; first = end) {
		for (end = first; end < events->latest.count && all[end].type == all[first].type;)
			end++;
		explain_run(all + first, end - first, text);
	}
}

/* A collection's events come by the thousand and interleaved, so they are counted. */
static void explain_collection(const struct events *events, struct text *text)
{
	u64 marked = 0, copied = 0, reclaimed = 0, bytes = 0, counts = 0;
	const char *least = events->lost ? "at least " : "";

	for (size_t i = 0; i < events->latest.count; i++) {
		const struct alloclab_event *event = &events->latest.items[i];

		marked += event->type == ALLOCLAB_EVENT_MARK && event->detail == ALLOCLAB_BLACK;
		copied += event->type == ALLOCLAB_EVENT_COPY;
		reclaimed += event->type == ALLOCLAB_EVENT_RECLAIM;
		bytes += event->type == ALLOCLAB_EVENT_RECLAIM ? event->size : 0;
		if (event->type == ALLOCLAB_EVENT_COUNT && ++counts <= 4)
			add_message(text, event->type, event);
	}
	if (marked)
		text_add(clause(text), "marked %s%llu object%s", least, marked, PLURAL(marked));
	if (copied)
		text_add(clause(text), "moved %s%llu object%s", least, copied, PLURAL(copied));
	if (reclaimed)
		text_add(clause(text), "reclaimed %s%llu bytes", least, bytes);
}

static void explain_objects(const struct alloclab_request *request,
			    const struct alloclab_result *result, const struct events *events,
			    struct text *text)
{
	bool collecting = request->op == ALLOCLAB_COLLECT || request->op == ALLOCLAB_STEP;
	const struct alloclab_event *edge = last_of(events, ALLOCLAB_EVENT_EDGE);
	const struct alloclab_event *mark = last_of(events, ALLOCLAB_EVENT_MARK);
	const struct alloclab_event made = { .offset = result->offset, .size = result->size };

	if (edge && request->op == ALLOCLAB_SET)
		add_message(text, edge->type, edge);
	else if (edge && (request->op == ALLOCLAB_LET || request->op == ALLOCLAB_GET))
		add_message(text, MESSAGE_ROOT_SET, edge);
	if (mark && mark->detail == ALLOCLAB_GREY && !collecting && request->op != ALLOCLAB_NEW)
		text_add(clause(text), "the barrier turned @%llu grey", mark->offset);
	explain_collection(events, text);
	if (request->op == ALLOCLAB_NEW && result->status == ALLOCLAB_OK)
		add_message(text, MESSAGE_NEW_OBJECT, &made);
	if (collecting && !text->length)
		text_add(text, "nothing to reclaim");
}

static void explain_access(const struct alloclab_request *request,
			   const struct alloclab_result *result, struct text *text)
{
	if (request->op == ALLOCLAB_READ || request->op == ALLOCLAB_WRITE)
		text_add(clause(text), "%s %llu byte%s",
			 request->op == ALLOCLAB_READ ? "read" : "wrote", request->size,
			 PLURAL(request->size));
	else if (request->op == ALLOCLAB_LOAD)
		text_add(clause(text), "loaded %llu", result->value);
	else if (request->op == ALLOCLAB_STORE)
		text_add(clause(text), "stored %llu", request->value);
}

void explain_request(struct alloclab *lab, const struct alloclab_request *request,
		     const struct alloclab_result *result, const struct events *events,
		     struct space *space, struct text *text)
{
	bool allocates = request->op == ALLOCLAB_ALLOC || request->op == ALLOCLAB_REALLOC;
	const struct alloclab_event *failure = last_of(events, ALLOCLAB_EVENT_FAIL);

	if (alloclab_info(lab)->collected) {
		explain_objects(request, result, events, text);
	} else {
		if (allocates && result->status == ALLOCLAB_OK &&
		    (request->op == ALLOCLAB_ALLOC || request->block != result->offset))
			explain_search(lab, result, events, text);
		explain_events(events, text);
	}

	if (result->status == ALLOCLAB_NO_MEMORY) {
		u64 wanted = failure ? failure->requested : request->size;

		measure_space(lab, events, space);
		explain_no_memory(space, wanted ?: 1, failure ? failure->size : 0, text);
	} else if (result->status != ALLOCLAB_OK) {
		text_add(clause(text), "%s: %s", status_name(result->status),
			 rejection_text(result));
	} else {
		explain_access(request, result, text);
	}

	/* Either nothing happened, or the arena keeps no events. */
	if (!text->length && allocates)
		add_message(text, ALLOCLAB_EVENT_ALLOC,
			    &(struct alloclab_event){ .offset = result->offset });
	else if (!text->length && request->op == ALLOCLAB_FREE && request->block == ALLOCLAB_NONE)
		text_add(text, "no block, so nothing to free");
	else if (!text->length)
		text_add(text, "done");
}
