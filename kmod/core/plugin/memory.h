/* SPDX-License-Identifier: GPL-2.0 */
/* All the memory that a plug-in has: its heap and its metadata, behind a checked load and store. */
#ifndef ALLOCLAB_PLUGIN_MEMORY_H
#define ALLOCLAB_PLUGIN_MEMORY_H

#include "core/plugin/live.h"

#define PLUGIN_META (1ULL << 40) /* the metadata's first offset, above any heap's last */

/* A call of one of the student's functions. */
struct plugin_call {
	const char *function;
	u32 count; /* of arguments */
	u64 argument[3];
	struct block given; /* the payload that a client hands back with it, if any */
	bool is_void;
};

struct plugin_area {
	u8 *bytes;
	u64 size;
	u64 reach; /* one past the highest byte ever stored to, or handed out */
};

struct plugin_memory {
	const char *file; /* for messages */
	struct plugin_area heap;
	struct plugin_area meta;
	const struct live *live; /* words that are the clients', and off limits; may be NULL */

	struct plugin_call call; /* under way */
	u64 accesses;		 /* its loads and stores */
	u64 budget;

	char fault[ALLOCLAB_MESSAGE_MAX]; /* "symptom: what happened"; empty while all is well */
};

/* `line` is the student's. After a fault, these touch nothing. */
u64 plugin_load(struct plugin_memory *memory, u64 offset, u32 line);
void plugin_store(struct plugin_memory *memory, u64 offset, u64 value, u32 line);

/* Records "symptom: my_alloc(20) ...", unless there is a fault already: the first is the cause. */
__printf(3, 4) void plugin_fail(struct plugin_memory *memory, const char *symptom,
				const char *format, ...);

static inline bool plugin_failed(const struct plugin_memory *memory)
{
	return memory->fault[0];
}

/* The most metadata that a heap may ask for. */
static inline u64 plugin_meta_limit(u64 heap_size)
{
	return heap_size + 65536;
}

#endif
