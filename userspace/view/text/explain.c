// SPDX-License-Identifier: GPL-2.0
/* One line on a request: why it went as it did, around the words for its events. */
#include "view/text/explain.h"

#include "format/status.h"
#include "util/numeral.h"

static int measure(const union alloclab_record *record, void *arg)
{
	struct space *space = arg;

	space->bytes[ink_of(&record->extent)] += record->extent.size;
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
 * The two lessons of a failure have different cures, so the line says which it was. The page's
 * words.js says the same from its own copy of the heap, which spares its recorder this walk.
 */
static void explain_no_memory(const struct space *space, u64 wanted, u64 needed, struct text *text)
{
	const char *rounding = "";
	u64 free_bytes = space->bytes[INK_FREE];

	if (space->largest_free >= wanted)
		rounding = ", too little after rounding, headers and alignment";
	if (free_bytes < wanted)
		text_add(clause(text), "memory is short: %llu bytes wanted, only %llu free", wanted,
			 free_bytes);
	else if (space->largest_free == free_bytes)
		text_add(clause(text), "memory is short: the one free block is %llu%s", free_bytes,
			 rounding);
	else if (free_bytes < needed)
		text_add(clause(text),
			 "memory is short: that takes %llu bytes, and only %llu are free", needed,
			 free_bytes);
	else
		text_add(clause(text),
			 "memory is fragmented: %llu bytes free, but the largest block is %llu%s",
			 free_bytes, space->largest_free, rounding);
	if (space->bytes[INK_HELD] + space->bytes[INK_LOST])
		text_add(text, " (%llu more are held back or unusable)",
			 space->bytes[INK_HELD] + space->bytes[INK_LOST]);
}

static void explain_refusal(const struct alloclab_result *result, struct text *text)
{
	static const char *const reasons[ALLOCLAB_STATUS_END] = {
		[ALLOCLAB_DOUBLE_FREE] = "that block is already free",
		[ALLOCLAB_INVALID_FREE] = "no live block starts there",
		[ALLOCLAB_OVERFLOW] = "bytes outside the block",
		[ALLOCLAB_USE_AFTER_FREE] = "a block was used after it was freed",
		[ALLOCLAB_CORRUPT] = "the allocator's own records are damaged",
	};

	text_add(clause(text), "%s: %s", status_name(result->status),
		 result->status == ALLOCLAB_INVALID_ARGUMENT ? cause_text(result->cause) :
							       reasons[result->status]);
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
		text_add(clause(text), "no free slot of %s", size_phrase(grow->other).text);
	else if (block.extent.group_kind == ALLOCLAB_GROUP_CLASS)
		text_add(clause(text), "class %s", size_phrase(block.extent.group).text);
	else if (block.extent.group_kind == ALLOCLAB_GROUP_ORDER && split)
		text_add(clause(text), "no free %s", size_phrase(split->other).text);
	else if (block.extent.group_kind == ALLOCLAB_GROUP_LIST && result->searched)
		text_add(clause(text), "searched %u block%s", result->searched,
			 PLURAL(result->searched));
}

/* A collection's events come by the thousand and interleaved, so they are counted. */
static void explain_collection(const struct events *events, struct text *text)
{
	u64 marked = 0, copied = 0, reclaimed = 0, bytes = 0, counts = 0;
	const char *least = events->lost ? "at least " : "";

	for (size_t i = 0; i < events->latest.count; i++) {
		const struct alloclab_event *event = &events->latest.items[i];

		marked += event->type == ALLOCLAB_EVENT_MARK && event->detail == BLACK;
		copied += event->type == ALLOCLAB_EVENT_COPY;
		reclaimed += event->type == ALLOCLAB_EVENT_RECLAIM;
		bytes += event->type == ALLOCLAB_EVENT_RECLAIM ? event->size : 0;
		if (event->type == ALLOCLAB_EVENT_COUNT && ++counts <= 4)
			text_add(clause(text), "count of @%llu is now %llu", event->offset,
				 event->other);
	}
	if (marked)
		text_add(clause(text), "marked %s%llu object%s", least, marked, PLURAL(marked));
	if (copied)
		text_add(clause(text), "moved %s%llu object%s", least, copied, PLURAL(copied));
	if (reclaimed)
		text_add(clause(text), "reclaimed %s%llu bytes", least, bytes);
}

static struct phrase object_phrase(u64 offset)
{
	return offset == ALLOCLAB_NONE ? phrase_of("nil") : phrase_of("@%llu", offset);
}

static void explain_objects(const struct alloclab_request *request,
			    const struct alloclab_result *result, const struct events *events,
			    struct text *text)
{
	bool collecting = request->op == ALLOCLAB_COLLECT || request->op == ALLOCLAB_STEP;
	const struct alloclab_event *edge = last_of(events, ALLOCLAB_EVENT_EDGE);
	const struct alloclab_event *mark = last_of(events, ALLOCLAB_EVENT_MARK);

	if (edge && request->op == ALLOCLAB_SET)
		text_add(clause(text), "slot %llu now holds %s", request->slot,
			 object_phrase(edge->other).text);
	else if (edge && (request->op == ALLOCLAB_LET || request->op == ALLOCLAB_GET))
		text_add(clause(text), "the root now holds %s", object_phrase(edge->other).text);
	if (mark && mark->detail == GREY && !collecting && request->op != ALLOCLAB_NEW)
		text_add(clause(text), "the barrier turned @%llu grey", mark->offset);
	explain_collection(events, text);
	if (request->op == ALLOCLAB_NEW && result->status == ALLOCLAB_OK)
		text_add(clause(text), "new object of %s bytes at %llu",
			 size_phrase(result->size).text, result->offset);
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
		measure_space(lab, events, space);
		explain_no_memory(space,
				  max_t(u64, failure ? failure->requested : request->size, 1),
				  failure ? failure->size : 0, text);
	} else if (result->status != ALLOCLAB_OK) {
		explain_refusal(result, text);
	} else {
		explain_access(request, result, text);
	}

	/* Either nothing happened, or the arena keeps no events. */
	if (!text->length && allocates)
		text_add(text, "took %llu", result->offset);
	else if (!text->length && request->op == ALLOCLAB_FREE && request->block == ALLOCLAB_NONE)
		text_add(text, "no block, so nothing to free");
	else if (!text->length)
		text_add(text, "done");
}
