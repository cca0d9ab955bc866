// SPDX-License-Identifier: GPL-2.0
/* The table of messages, and filling one in. */
#include "view/text/messages.h"

#include "format/status.h"
#include "util/memory.h"
#include "util/numeral.h"

#define BLOCK "{size:K} at {offset}"

const struct message messages[MESSAGE_END] = {
	[ALLOCLAB_EVENT_ALLOC] = { "took {offset}", "take " BLOCK, "alloc {requested}: " BLOCK },
	[ALLOCLAB_EVENT_FREE] = { "freed " BLOCK, "free " BLOCK, "free " BLOCK },
	[ALLOCLAB_EVENT_REALLOC] = { "moved from {other} to {offset}",
				     "move from {other}: now " BLOCK, "realloc @{other}: " BLOCK },
	[ALLOCLAB_EVENT_FAIL] = { NULL, "no memory", "alloc {requested}: no-memory" },
	[ALLOCLAB_EVENT_REJECT] = { NULL, "rejected: {status}", "rejected: {status}" },
	[ALLOCLAB_EVENT_RECLAIM] = { NULL, "reclaim " BLOCK, "reclaim " BLOCK },
	[ALLOCLAB_EVENT_SPLIT] = { "split " BLOCK, "split " BLOCK },
	[ALLOCLAB_EVENT_MERGE] = { "merged into " BLOCK, "merge into " BLOCK },
	[ALLOCLAB_EVENT_SLAB_GROW] = { "new slab of " BLOCK " for class {other:K}",
				       "new slab at {offset} for class {other:K}" },
	[ALLOCLAB_EVENT_SLAB_SHRINK] = { "gave back the empty slab at {offset}",
					 "give back the slab at {offset}" },
	[ALLOCLAB_EVENT_REFILL] = { "refilled the cache with {blocks} block{blocks:s}",
				    "cache " BLOCK },
	[ALLOCLAB_EVENT_DRAIN] = { "released {blocks} held block{blocks:s}", "release " BLOCK },
	[ALLOCLAB_EVENT_PHASE] = { NULL, "{phase}" },
	[ALLOCLAB_EVENT_MARK] = { NULL, "{offset:@} {colour}" },
	[ALLOCLAB_EVENT_COPY] = { NULL, "copy {other:@} to {offset:@}" },
	[ALLOCLAB_EVENT_COUNT] = { "count of {offset:@} is now {other}",
				   "count of {offset:@} = {other}" },
	[ALLOCLAB_EVENT_EDGE] = { "slot {requested} now holds {other:@}",
				  "slot {requested} of {offset:@} → {other:@}" },
	[MESSAGE_NEW_OBJECT] = { "new object of {size:K} bytes at {offset}",
				 "new object of " BLOCK },
	[MESSAGE_RESIZED] = { "stayed at {offset}, with {size:K}", "resize in place: now " BLOCK },
	[MESSAGE_ROOT_SET] = { "the root now holds {other:@}", "{root} → {other:@}" },
	[MESSAGE_WASTED] = { "{wasted} byte{wasted:s} wasted", ", wasting {wasted}" },

	/* Why there was no memory. The last two are endings for the others. */
	[MESSAGE_TOO_LITTLE] = { "memory is short: {wanted} bytes wanted, only {free} free" },
	[MESSAGE_ONE_BLOCK] = { "memory is short: the one free block is {free}" },
	[MESSAGE_NEEDS_MORE] = { "memory is short: that takes {needed} bytes, "
				 "and only {free} are free" },
	[MESSAGE_FRAGMENTED] = { "memory is fragmented: {free} bytes free, "
				 "but the largest block is {largest}" },
	[MESSAGE_ROUNDING] = { ", too little after rounding, headers and alignment" },
	[MESSAGE_HELD_BACK] = { " ({held} more are held back or unusable)" },
};

static const char *const rejections[ALLOCLAB_STATUS_END] = {
	[ALLOCLAB_DOUBLE_FREE] = "that block is already free",
	[ALLOCLAB_INVALID_FREE] = "no live block starts there",
	[ALLOCLAB_OVERFLOW] = "bytes outside the block",
	[ALLOCLAB_USE_AFTER_FREE] = "a block was used after it was freed",
	[ALLOCLAB_CORRUPT] = "the allocator's own records are damaged",
};

static const char *const phases[ALLOCLAB_PHASE_END] = {
	[ALLOCLAB_PHASE_IDLE] = "done",		 [ALLOCLAB_PHASE_MARK] = "marking",
	[ALLOCLAB_PHASE_SWEEP] = "sweeping",	 [ALLOCLAB_PHASE_COPY] = "copying",
	[ALLOCLAB_PHASE_COMPACT] = "compacting", [ALLOCLAB_PHASE_MINOR] = "minor collection",
};

const char *rejection_text(const struct alloclab_result *result)
{
	return result->status == ALLOCLAB_INVALID_ARGUMENT ? cause_text(result->cause) :
							     rejections[result->status];
}

/* Adds the `length` letters of `before`, and then the value. */
static void add_value(struct text *text, int length, const char *before,
		      const struct message_value *value, int style)
{
	u64 number = value->number;

	if (value->word)
		text_add(text, "%.*s%s", length, before, value->word);
	else if (style == 'K')
		text_add(text, "%.*s%s", length, before, SIZE(number));
	else if (style == 's')
		text_add(text, "%.*s%s", length, before, PLURAL(number));
	else if (style == '@' && number == ALLOCLAB_NONE)
		text_add(text, "%.*snil", length, before);
	else
		text_add(text, style == '@' ? "%.*s@%llu" : "%.*s%llu", length, before, number);
}

void message_add(struct text *text, const char *template, const struct message_value *values)
{
	for (const char *brace; (brace = strchr(template, '{'));) {
		const struct message_value *value = values;
		const char *name = brace + 1;
		size_t length = strcspn(name, ":}");

		while (value->name && !word_is(name, length, value->name))
			value++;
		assert(value->name);
		add_value(text, brace - template, template, value,
			  name[length] == ':' ? name[length + 1] : 0);
		template = strchr(name, '}') + 1;
	}
	if (*template)
		text_add(text, "%s", template);
}

void message_add_event(struct text *text, const char *template, const struct alloclab_event *event)
{
	const struct message_value values[] = {
		{ "offset", event->offset },
		{ "size", event->size },
		{ "requested", event->requested },
		{ "other", event->other },
		{ "wasted", event->size - event->requested },
		{ "blocks", event->size / (event->other ?: 1) },
		{ "status", .word = status_name(event->detail) },
		{ NULL },
	};

	message_add(text, template, values);
}

json_t *messages_json(void)
{
	json_t *table = json_array(), *statuses = json_array(), *phase_names = json_array();

	for (u32 id = 0; id < MESSAGE_END; id++)
		json_array_append_new(table, json_pack("{ss* ss*}", "clause", messages[id].clause,
						       "label", messages[id].label));
	for (u32 status = 0; status < ALLOCLAB_STATUS_END; status++)
		json_array_append_new(statuses, json_string(status_name(status)));
	for (u32 phase = 0; phase < ALLOCLAB_PHASE_END; phase++)
		json_array_append_new(phase_names, json_string(phases[phase]));
	return must(json_pack("{so so so s[sss]}", "messages", table, "statuses", statuses,
			      "phases", phase_names, "colours", "white", "grey", "black"));
}
