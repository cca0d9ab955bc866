// SPDX-License-Identifier: GPL-2.0
/* Generates exercises from a seed until one is worth setting, and prints it. */
#include "course/quiz/quiz.h"
#include "course/lab/lab.h"

/* The fussiest topic takes about one try in a hundred. */
#define MAX_TRIES 100000

const struct topic quiz_topics[] = {
	{ "fits", "first, next, best and worst fit", quiz_on_fits },
	{ "bitmap", "a bitmap allocator", quiz_on_bitmap },
	{ "buddy", "the buddy system", quiz_on_buddy },
	{ "slab", "a slab allocator", quiz_on_slab },
	{ "refcount", "reference counts", quiz_on_refcount },
	{ "tracing", "tracing collectors", quiz_on_tracing },
	{ "cache", "cache replacement", quiz_on_cache },
	{ "arrays", "array addresses", quiz_on_arrays },
	{ NULL },
};

int quiz_print(const struct topic *topic, const char *seed, u64 key, bool answers, FILE *out,
	       char *why)
{
	char *name __free(free) = xasprintf("quiz/%s/%s", topic->name, seed);
	struct quiz quiz = { .random = lab_seed(key, name) };

	for (int tries = 0; tries < MAX_TRIES; tries++) {
		struct content sheet __free(content) = { 0 }, solution __free(content) = { 0 };
		bool good;

		quiz.sheet = content_stream(&sheet);
		quiz.answers = content_stream(&solution);
		good = topic->generate(&quiz);
		fclose(quiz.sheet);
		fclose(quiz.answers);
		if (!good)
			continue;
		fprintf(out, "Quiz on %s, seed %s\n\n%s", topic->title, seed, sheet.bytes);
		if (answers)
			fprintf(out, "\nAnswers\n\n%s", solution.bytes);
		return 0;
	}
	return explain(why, -EAGAIN, "found no exercise on %s for this seed", topic->name);
}
