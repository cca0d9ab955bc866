// SPDX-License-Identifier: GPL-2.0
/* Checking and counting a plug-in's loads and stores. */
#include "core/plugin/memory.h"

#include "core/plugin/live.h"

const struct plugin_signature plugin_functions[NR_PLUGIN_FUNCTIONS] = {
	[MY_METADATA] = { "my_metadata", 1 },
	[MY_INIT] = { "my_init", 2, .is_void = true, .required = true },
	[MY_ALLOC] = { "my_alloc", 1, .required = true },
	[MY_FREE] = { "my_free", 1, .is_void = true, .required = true },
	[MY_REALLOC] = { "my_realloc", 2 },
	[MY_MARK] = { "my_mark", 1, .is_void = true },
	[MY_SWEEP] = { "my_sweep", 1 },
	[MY_COPY] = { "my_copy", 2 },
};

void plugin_fail(struct plugin_memory *memory, enum symptom symptom, const char *format, ...)
{
	const struct plugin_signature *function = &plugin_functions[memory->call.function];
	const u64 *argument = memory->call.argument;
	char what[256];
	va_list list;

	if (plugin_failed(memory))
		return;
	va_start(list, format);
	vsnprintf(what, sizeof(what), format, list);
	va_end(list);
	if (function->arguments == 1)
		plugin_fault_set(&memory->fault, symptom, "%s(%llu) %s", function->name,
				 argument[0], what);
	else
		plugin_fault_set(&memory->fault, symptom, "%s(%llu, %llu) %s", function->name,
				 argument[0], argument[1], what);
}

struct access {
	const char *verb;
	u64 offset;
	u32 line;
};

static void refuse(struct plugin_memory *memory, const struct access *access, enum symptom symptom,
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
		plugin_fail(memory, SYMPTOM_HANG,
			    "was still going at %s:%u after its budget of %llu loads and stores",
			    memory->file, access->line, memory->budget);
	else if (at >= ALIGN_DOWN(area->size, PLUGIN_WORD))
		refuse(memory, access, SYMPTOM_OUT_OF_BOUNDS,
		       meta ? "outside its metadata, whose size is" : "outside a heap of size",
		       area->size);
	else if (at % PLUGIN_WORD)
		refuse(memory, access, SYMPTOM_UNALIGNED_ACCESS, "which is not a multiple of",
		       PLUGIN_WORD);
	else if (!meta && memory->live && live_holds(memory->live, at))
		refuse(memory, access, SYMPTOM_PAYLOAD_TOUCHED, "inside the live payload at",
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
