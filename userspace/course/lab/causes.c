// SPDX-License-Identifier: GPL-2.0
/*
 * What usually lies behind a symptom.
 *
 * Some symptoms tell their own cause. Others, such as a block in the wrong place, could come from
 * anywhere. A lab's tests are staged, each needing one more idea than the last, so for those the
 * first test to fail names the idea that is missing.
 */
#include "course/lab/causes.h"

static const struct {
	const char *symptom;
	bool vague; /* a test's own cause says more */
	const char *cause;
} causes[] = {
	{ "misaligned", false, "a size or a header that is not rounded up to a multiple of 16." },
	{ "overlap", true,
	  "a block stays marked as free once it is handed out, or is smaller than was asked for, or was merged with a live neighbour." },
	{ "out-of-bounds", false,
	  "following NONE at the end of a list, or looking at a neighbour of the heap's first or last block, or too little metadata." },
	{ "unaligned-access", false,
	  "an index used as an offset (words are 8 bytes apart), or flag bits left in a size." },
	{ "payload-touched", false,
	  "a block smaller than its payload and tags, or a link to a block that is no longer free." },
	{ "lost-tail", false,
	  "the copy in my_realloc() stops short. Round its length up to whole words." },
	{ "lost-contents", false,
	  "my_realloc() moves a block without copying it, or frees it before the copy." },
	{ "payload-changed", false, "a write through a pointer, where there should be a store()." },
	{ "stray-write", false, "a write through a pointer, where there should be a store()." },
	{ "hang", false,
	  "a loop that does not advance, a block of size 0, or a list with a cycle, as when a block is put on it twice." },
	{ "crash", false,
	  "a bad pointer or index, a division by zero, a shift by 64 or more, or recursion too deep for the stack." },
	{ "panic", false,
	  "a null or stale pointer in your kernel code. The log's RIP or pc line names the function." },
	{ "hidden-state", false,
	  "a variable that is read before it is set. All that you remember must be in statics or stored." },
	{ "static-data", false,
	  "an array that belongs in the metadata area. Ask for one with my_metadata()." },
	{ "no-memory", true, "freed memory is not used again, or free neighbours are not merged." },
	{ "misplaced", true,
	  "the block is good, but it is not the one that the handout's rule picks." },
	{ "too-costly", true,
	  "a search of the whole heap, where a list or a summary would lead straight to the block." },
	{ "below-target", true, "it works, but see the handout for ways to do better." },
	{ "compile-error", false, NULL },
	{ "unreadable", false, NULL },
	{ "foreign-include", false, NULL },
	{ "foreign-call", false, NULL },
	{ "reserved-name", false, NULL },
	{ "missing-function", false, NULL },
	{ "metadata", false, NULL },
	{ "timeout", false, NULL },
};

void tell_cause(const char *symptom, const struct test *test, const struct test *first, FILE *out)
{
	const char *staged = first && first->cause ? first->cause : test->cause, *likely = staged;
	const char *other = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (strcmp(symptom, causes[i].symptom) || (causes[i].vague && staged))
			continue;
		likely = causes[i].cause;
		other = staged;
	}
	if (!*symptom || !likely)
		return;
	fprintf(out, "Likely cause: %s\n", likely);
	if (other)
		fprintf(out, "Or else: %s\n", other);
}
