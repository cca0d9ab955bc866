// SPDX-License-Identifier: GPL-2.0
/* Words a fault: what happened, to which block, how far out, and who was involved. */
#include "format/fault.h"
#include "format/status.h"

static bool is_known(struct alloclab_origin origin)
{
	return origin.pid || origin.site;
}

static void name_process(struct alloclab_origin origin, void *arg, struct text *text)
{
	text_add(text, "by pid %u", origin.pid);
	if (origin.site)
		text_add(text, " site %u", origin.site);
}

static void add_bytes(u64 count, struct text *text)
{
	text_add(text, "%llu byte%s", count, count == 1 ? "" : "s");
}

/* The guard remembers only so many freed blocks, and a wild offset never was one. */
static bool block_is_known(const struct alloclab_fault *fault)
{
	return fault->requested || is_known(fault->allocated);
}

static void add_block(const struct alloclab_fault *fault, struct text *text)
{
	if (block_is_known(fault))
		text_add(text, "the %llu-byte block at offset %llu", fault->requested,
			 fault->block);
	else
		text_add(text, "the block at offset %llu", fault->block);
}

static void add_access(const struct alloclab_fault *fault, struct text *text)
{
	add_bytes(fault->length, text);
	text_add(text, " %s at byte %lld of ", fault->op == ALLOCLAB_READ ? "read" : "written",
		 fault->at);
	add_block(fault, text);
	if (fault->status != ALLOCLAB_OVERFLOW)
		return;
	text_add(text, ", up to ");
	add_bytes(fault->at < 0 ? -(u64)fault->at : fault->at + fault->length - fault->requested,
		  text);
	text_add(text, fault->at < 0 ? " before its start" : " past its end");
}

static void add_bad_free(const struct alloclab_fault *fault, struct text *text)
{
	const char *request = fault->op == ALLOCLAB_REALLOC ? "realloc" : "free";

	if (fault->status == ALLOCLAB_DOUBLE_FREE) {
		text_add(text, "%s of ", request);
		add_block(fault, text);
		text_add(text, ", which is already free");
	} else if (block_is_known(fault)) {
		text_add(text, "%s at byte %lld of ", request, fault->at);
		add_block(fault, text);
	} else {
		text_add(text, "%s at offset %llu, where no block starts", request, fault->block);
	}
}

void fault_format(const struct alloclab_fault *fault, name_origin_fn *name_origin, void *arg,
		  struct text *text)
{
	static const char *const verbs[] = { "allocated", "freed", "found" };
	const struct alloclab_origin origins[] = { fault->allocated, fault->freed, fault->found };
	char separator = ';';

	text_add(text, "%s: ", status_name(fault->status));
	if (fault->status == ALLOCLAB_OVERFLOW || fault->status == ALLOCLAB_USE_AFTER_FREE)
		add_access(fault, text);
	else
		add_bad_free(fault, text);
	for (u32 i = 0; i < ARRAY_SIZE(origins); i++) {
		if (!is_known(origins[i]))
			continue;
		text_add(text, "%c %s ", separator, verbs[i]);
		(name_origin ? name_origin : name_process)(origins[i], arg, text);
		separator = ',';
	}
}
