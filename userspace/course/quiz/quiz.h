/* SPDX-License-Identifier: GPL-2.0 */
/* Paper exercises. Each answer is what the real allocator, collector or simulator did. */
#ifndef ALLOCLAB_QUIZ_QUIZ_H
#define ALLOCLAB_QUIZ_QUIZ_H

#include "base/random.h"
#include "base/text.h"

/* An exercise as it is written: its random numbers, its questions and its answers. */
struct quiz {
	u64 random;
	FILE *sheet;
	FILE *answers;
};

/* Makes up an exercise and solves it. Returns false if it would teach too little. */
typedef bool quiz_generator(struct quiz *quiz);

struct topic {
	const char *name;
	const char *title;
	quiz_generator *generate;
};

/* Ends with a NULL name. */
extern const struct topic quiz_topics[];

/* `seed` is any text, and `key` is lab_key()'s. */
int quiz_print(const struct topic *topic, const char *seed, u64 key, bool answers, FILE *out,
	       char *why);

/*
 * From `least` to `most`, both included. Never call it twice in one expression: compilers differ in
 * the order, and a seed must give one exercise everywhere.
 */
static inline u64 pick(struct quiz *quiz, u64 least, u64 most)
{
	return least + random_below(&quiz->random, most - least + 1);
}

quiz_generator quiz_on_fits, quiz_on_bitmap, quiz_on_buddy, quiz_on_slab, quiz_on_refcount,
	quiz_on_tracing, quiz_on_cache, quiz_on_arrays;

#endif
