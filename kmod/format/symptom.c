// SPDX-License-Identifier: GPL-2.0
/* Each symptom's name, and what usually lies behind it. */
#include "format/symptom.h"

#define POINTER_WRITE "a write through a pointer, where there should be a store()."

/* clang-format off */
const struct symptom_words symptoms[NR_SYMPTOMS] = {
	[SYMPTOM_NONE] = { "", true },
	[SYMPTOM_FAILED] = { "failed" },

	[SYMPTOM_UNREADABLE] = { "unreadable", true },
	[SYMPTOM_FOREIGN_INCLUDE] = { "foreign-include", true },
	[SYMPTOM_COMPILE_ERROR] = { "compile-error", true },
	[SYMPTOM_FOREIGN_CALL] = { "foreign-call", true },
	[SYMPTOM_RESERVED_NAME] = { "reserved-name", true },
	[SYMPTOM_STATIC_DATA] = { "static-data", true,
		"an array that belongs in the metadata area. Ask for one with my_metadata()." },
	[SYMPTOM_MISSING_FUNCTION] = { "missing-function", true },

	[SYMPTOM_OUT_OF_BOUNDS] = { "out-of-bounds", true,
		"following NONE at the end of a list, or looking at a neighbour of the heap's first or last block, or too little metadata." },
	[SYMPTOM_UNALIGNED_ACCESS] = { "unaligned-access", true,
		"an index used as an offset (words are 8 bytes apart), or flag bits left in a size." },
	[SYMPTOM_STRAY_WRITE] = { "stray-write", true, POINTER_WRITE },
	[SYMPTOM_HIDDEN_STATE] = { "hidden-state", true,
		"a variable that is read before it is set. All that you remember must be in statics or stored." },
	[SYMPTOM_TAMPERING] = { "tampering" },
	[SYMPTOM_CRASH] = { "crash", true,
		"a bad pointer or index, a division by zero, a shift by 64 or more, or recursion too deep for the stack." },
	[SYMPTOM_HANG] = { "hang", true,
		"a loop that does not advance, a block of size 0, or a list with a cycle, as when a block is put on it twice." },
	[SYMPTOM_TIMEOUT] = { "timeout", true },

	[SYMPTOM_METADATA] = { "metadata", true },
	[SYMPTOM_MISALIGNED] = { "misaligned", true,
		"a size or a header that is not rounded up to a multiple of 16." },
	[SYMPTOM_OVERLAP] = { "overlap", false,
		"a block stays marked as free once it is handed out, or is smaller than was asked for, or was merged with a live neighbour." },
	[SYMPTOM_PAYLOAD_TOUCHED] = { "payload-touched", true,
		"a block smaller than its payload and tags, or a link to a block that is no longer free." },
	[SYMPTOM_PAYLOAD_CHANGED] = { "payload-changed", true, POINTER_WRITE },
	[SYMPTOM_LOST_CONTENTS] = { "lost-contents", true,
		"my_realloc() moves a block without copying it, or frees it before the copy." },
	[SYMPTOM_LOST_TAIL] = { "lost-tail", true,
		"the copy in my_realloc() stops short. Round its length up to whole words." },
	[SYMPTOM_NO_MEMORY] = { "no-memory", false,
		"freed memory is not used again, or free neighbours are not merged." },
	[SYMPTOM_MISPLACED] = { "misplaced", false,
		"the block is good, but it is not the one that the handout's rule picks." },
	[SYMPTOM_TOO_COSTLY] = { "too-costly", false,
		"a search of the whole heap, where a list or a summary would lead straight to the block." },
	[SYMPTOM_BELOW_TARGET] = { "below-target", false,
		"it works, but see the handout for ways to do better." },

	[SYMPTOM_LIVE_LOST] = { "live-lost" },
	[SYMPTOM_GARBAGE_KEPT] = { "garbage-kept" },
	[SYMPTOM_OBJECT_CHANGED] = { "object-changed" },
	[SYMPTOM_MARK_LEFT] = { "mark-left" },
	[SYMPTOM_NOT_MERGED] = { "not-merged" },
	[SYMPTOM_BAD_CHUNK] = { "bad-chunk" },
	[SYMPTOM_STALE_REFERENCE] = { "stale-reference" },
	[SYMPTOM_COPIED_TWICE] = { "copied-twice" },

	[SYMPTOM_PANIC] = { "panic", true,
		"a null or stale pointer in your kernel code. The log's RIP or pc line names the function." },
	[SYMPTOM_KASAN] = { "kasan" },
	[SYMPTOM_KERNEL_WARNING] = { "kernel-warning" },
};
/* clang-format on */

enum symptom symptom_named(const char *name, size_t length)
{
	for (enum symptom symptom = 0; symptom < NR_SYMPTOMS; symptom++)
		if (word_is(name, length, symptoms[symptom].name))
			return symptom;
	return SYMPTOM_FAILED;
}

void plugin_fault_set(struct plugin_fault *fault, enum symptom symptom, const char *format, ...)
{
	va_list arguments;
	int length;

	if (fault->symptom)
		return;
	fault->symptom = symptom;
	length = snprintf(fault->message, sizeof(fault->message), "%s: ", symptoms[symptom].name);
	va_start(arguments, format);
	vsnprintf(fault->message + length, sizeof(fault->message) - length, format, arguments);
	va_end(arguments);
}
