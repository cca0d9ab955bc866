// SPDX-License-Identifier: GPL-2.0
/* Checking and counting a plug-in's loads and stores. */
#include "core/plugin/memory.h"

void plugin_fail(struct plugin_memory *memory, const char *symptom, const char *format, ...)
{
	const struct plugin_call *call = &memory->call;
	struct text text;
	va_list arguments;

	if (plugin_failed(memory))
		return;
	text = text_in(memory->fault, sizeof(memory->fault));
	text_add(&text, "%s: %s(", symptom, call->function);
	for (u32 i = 0; i < call->count; i++)
		text_add(&text, "%s%llu", i ? ", " : "", call->argument[i]);
	text_add(&text, ") ");
	va_start(arguments, format);
	vsnprintf(text.buffer + text.length, text.size - text.length, format, arguments);
	va_end(arguments);
}

struct access {
	const char *verb;
	u64 offset;
	u32 line;
};

static void refuse(struct plugin_memory *memory, const struct access *access, const char *symptom,
		   const char *reason, u64 number)
{
	char place[40];
	struct text text = text_in(place, sizeof(place));

	if (access->offset == ALLOCLAB_NONE)
		text_add(&text, "NONE");
	else if (access->offset / PLUGIN_META == 1)
		text_add(&text, "META + %llu", access->offset - PLUGIN_META);
	else
		text_add(&text, "%lld", (s64)access->offset);
	plugin_fail(memory, symptom, "%s %s at %s:%u, %s %llu", access->verb, place, memory->file,
		    access->line, reason, number);
}

/* The word that an access names, or NULL after a fault. */
static u64 *find_word(struct plugin_memory *memory, const struct access *access)
{
	bool meta = access->offset / PLUGIN_META == 1;
	const struct plugin_area *area = meta ? &memory->meta : &memory->heap;
	u64 at = access->offset - (meta ? PLUGIN_META : 0);

	if (++memory->accesses > memory->budget)
		plugin_fail(memory, "hang",
			    "was still going at %s:%u after its budget of %llu loads and stores",
			    memory->file, access->line, memory->budget);
	else if (at >= ALIGN_DOWN(area->size, PLUGIN_WORD))
		refuse(memory, access, "out-of-bounds",
		       meta ? "outside its metadata, whose size is" : "outside a heap of size",
		       area->size);
	else if (at % PLUGIN_WORD)
		refuse(memory, access, "unaligned-access", "which is not a multiple of",
		       PLUGIN_WORD);
	else if (!meta && memory->live && live_from(memory->live, at).offset <= at)
		refuse(memory, access, "payload-touched", "inside the live payload at",
		       live_from(memory->live, at).offset);
	return plugin_failed(memory) ? NULL : (u64 *)(area->bytes + at);
}

u64 plugin_load(struct plugin_memory *memory, u64 offset, u32 line)
{
	u64 *word = find_word(memory, &(struct access){ "loaded from", offset, line });

	/* Kernel code cannot be stopped, but most loops end on one of these two values. */
	if (!word)
		return memory->accesses & 64 ? ALLOCLAB_NONE : 0;
	return READ_ONCE(*word);
}

void plugin_store(struct plugin_memory *memory, u64 offset, u64 value, u32 line)
{
	u64 *word = find_word(memory, &(struct access){ "stored to", offset, line });
	struct plugin_area *area = offset < PLUGIN_META ? &memory->heap : &memory->meta;

	if (!word)
		return;
	WRITE_ONCE(*word, value);
	area->reach = max(area->reach, offset % PLUGIN_META + PLUGIN_WORD);
}
