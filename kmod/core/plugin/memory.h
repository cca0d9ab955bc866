/* SPDX-License-Identifier: GPL-2.0 */
/* All the memory that a plug-in has: its heap and its metadata, behind a checked load and store. */
#ifndef ALLOCLAB_PLUGIN_MEMORY_H
#define ALLOCLAB_PLUGIN_MEMORY_H

#include "core/heap.h"
#include "format/symptom.h"

#define PLUGIN_WORD 8ULL
#define PLUGIN_META (1ULL << 40) /* the metadata's first offset, above any heap's last */

/* The functions that a student may write: an allocator's, and then a collector's. */
enum plugin_function {
	MY_METADATA,
	MY_INIT,
	MY_ALLOC,
	MY_FREE,
	MY_REALLOC,
	MY_MARK,
	MY_SWEEP,
	MY_COPY,
	NR_PLUGIN_FUNCTIONS,
};

struct plugin_signature {
	const char *name;
	u32 arguments; /* 1 or 2 */
	bool is_void;
	bool required; /* of an allocator */
};

extern const struct plugin_signature plugin_functions[NR_PLUGIN_FUNCTIONS];

struct plugin_call {
	enum plugin_function function;
	u64 argument[2];
	struct block given; /* the payload that a client hands back with it, if any */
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

	struct plugin_fault fault; /* the first */
};

/* `line` is the student's. After a fault, these touch nothing. */
u64 plugin_load(struct plugin_memory *memory, u64 offset, u32 line);
void plugin_store(struct plugin_memory *memory, u64 offset, u64 value, u32 line);

/* Records a fault of the call under way. The message goes on from "my_alloc(20) ". */
__printf(3, 4) void plugin_fail(struct plugin_memory *memory, enum symptom symptom,
				const char *format, ...);

static inline bool plugin_failed(const struct plugin_memory *memory)
{
	return memory->fault.symptom != SYMPTOM_NONE;
}

/* The most metadata that a heap may ask for. */
static inline u64 plugin_meta_limit(u64 heap_size)
{
	return heap_size + 65536;
}

#endif
