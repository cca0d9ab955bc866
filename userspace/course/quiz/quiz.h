/* SPDX-License-Identifier: GPL-2.0 */
/* Paper exercises. Each answer is what the real allocator, collector or simulator did. */
#ifndef ALLOCLAB_QUIZ_QUIZ_H
#define ALLOCLAB_QUIZ_QUIZ_H

#include "base/random.h"
#include "base/text.h"

/* An exercise being drafted. */
struct draft {
	u64 random;
	FILE *sheet;
	FILE *answers;
};

struct topic {
	const char *name;
	const char *title;
	/* Draws an exercise and solves it. Returns false if it would teach too little. */
	bool (*draw)(struct draft *draft);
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
static inline u64 pick(struct draft *draft, u64 least, u64 most)
{
	return least + random_below(&draft->random, most - least + 1);
}

bool quiz_on_fits(struct draft *draft);
bool quiz_on_bitmap(struct draft *draft);
bool quiz_on_buddy(struct draft *draft);
bool quiz_on_slab(struct draft *draft);
bool quiz_on_refcount(struct draft *draft);
bool quiz_on_tracing(struct draft *draft);
bool quiz_on_cache(struct draft *draft);
bool quiz_on_arrays(struct draft *draft);

#endif
