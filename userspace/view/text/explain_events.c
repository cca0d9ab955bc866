// SPDX-License-Identifier: GPL-2.0
/* Words for the events of one request. A long run of them is summed up, not listed. */
#include "view/text/explain.h"

#include "base/env.h"
#include "util/numeral.h"
#include "view/text/phrase.h"

#define LISTED_MAX 6

/* "split 128 at 0, then 64 at 0", or "merged into 64 at 0, then 128 at 0". */
static void explain_chain(const char *verb, const struct alloclab_event *run, size_t count,
			  struct text *text)
{
	const struct alloclab_event *last = &run[count - 1];

	text_add(clause(text), "%s %s at %llu", verb, size_phrase(run->size).text, run->offset);
	if (count > LISTED_MAX) {
		text_add(text, ", and %zu times more, ending with %s at %llu", count - 1,
			 size_phrase(last->size).text, last->offset);
		return;
	}
	while (++run <= last)
		text_add(text, ", then %s at %llu", size_phrase(run->size).text, run->offset);
}

/* "took 0; 12 bytes wasted" */
static void explain_waste(const struct alloclab_event *event, struct text *text)
{
	u64 wasted = event->size - min(event->requested, event->size);

	if (wasted)
		text_add(clause(text), "%llu byte%s wasted", wasted, PLURAL(wasted));
}

static void explain_run(const struct alloclab_event *run, size_t count, struct text *text)
{
	struct phrase size = size_phrase(run->size), other = size_phrase(run->other);
	u64 blocks = 0;

	switch (run->type) {
	case ALLOCLAB_EVENT_SPLIT:
		explain_chain("split", run, count, text);
		break;
	case ALLOCLAB_EVENT_MERGE:
		explain_chain("merged into", run, count, text);
		break;
	case ALLOCLAB_EVENT_SLAB_GROW:
		text_add(clause(text), "new slab of %s at %llu for class %s", size.text,
			 run->offset, other.text);
		break;
	case ALLOCLAB_EVENT_SLAB_SHRINK:
		text_add(clause(text), "gave back the empty slab at %llu", run->offset);
		break;
	case ALLOCLAB_EVENT_REFILL:
	case ALLOCLAB_EVENT_DRAIN:
		for (size_t i = 0; i < count; i++)
			blocks += run[i].size / max_t(u64, run[i].other, 1);
		text_add(clause(text),
			 run->type == ALLOCLAB_EVENT_REFILL ?
				 "refilled the cache with %llu block%s" :
				 "released %llu held block%s",
			 blocks, PLURAL(blocks));
		break;
	case ALLOCLAB_EVENT_ALLOC:
		text_add(clause(text), "took %llu", run->offset);
		explain_waste(run, text);
		break;
	case ALLOCLAB_EVENT_FREE:
		text_add(clause(text), "freed %s at %llu", size.text, run->offset);
		break;
	case ALLOCLAB_EVENT_REALLOC:
		if (run->other == run->offset)
			text_add(clause(text), "stayed at %llu, with %s", run->offset, size.text);
		else
			text_add(clause(text), "moved from %llu to %llu", run->other, run->offset);
		explain_waste(run, text);
		break;
	default:
		break;
	}
}

void explain_events(const struct events *events, struct text *text)
{
	const struct alloclab_event *all = events->latest.items;

	for (size_t first = 0, end; first < events->latest.count; first = end) {
		for (end = first; end < events->latest.count && all[end].type == all[first].type;)
			end++;
		explain_run(all + first, end - first, text);
	}
}
