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
	char *name = xasprintf("quiz/%s/%s", topic->name, seed);
	struct quiz quiz = { .random = lab_seed(key, name) };
	bool good = false;

	free(name);
	for (int tries = 0; !good && tries < MAX_TRIES; tries++) {
		size_t sheet_size, solution_size;
		char *sheet, *solution;

		quiz.sheet = must(open_memstream(&sheet, &sheet_size));
		quiz.answers = must(open_memstream(&solution, &solution_size));
		good = topic->generate(&quiz);
		fclose(quiz.sheet);
		fclose(quiz.answers);
		if (good)
			fprintf(out, "Quiz on %s, seed %s\n\n%s", topic->title, seed, sheet);
		if (good && answers)
			fprintf(out, "\nAnswers\n\n%s", solution);
		free(sheet);
		free(solution);
	}
	if (!good)
		return explain(why, -EAGAIN, "found no exercise on %s for this seed", topic->name);
	return 0;
}
