/* SPDX-License-Identifier: GPL-2.0 */
/* What a seeded workload implements, so that `gen:NAME[:key=value,...]` can stand for a file. */
#ifndef ALLOCLAB_GEN_GENERATOR_H
#define ALLOCLAB_GEN_GENERATOR_H

#include "base/random.h"
#include "base/settings.h"
#include "input/step.h"

/* Every generator takes `seed` and `count`, besides up to this many settings of its own. */
#define GENERATOR_SETTINGS 8

struct held_block {
	u32 name;
	u64 size;
};

/* A running generator. */
struct workload {
	const struct generator *generator;
	u64 value[SETTING_LIST_MAX]; /* in the order of generator.settings */
	u64 count;		     /* how many blocks or objects to make, roughly */
	u64 made;		     /* how many ALLOC and NEW steps there have been */
	u64 random;		     /* for random_below() */
	void *state;		     /* generator.state_size bytes, zero at first */

	/* The blocks that are live. Those left after the last turn are freed, latest first. */
	VECTOR(struct held_block) held;
	u64 round;
	size_t kept; /* the first so many blocks survive from earlier rounds */

	steps_t *queue;
	struct name_pool names;
	u32 emitted;
};

struct generator {
	const char *name;
	const char *help;
	const struct setting *settings;
	u64 count;    /* the preset */
	bool objects; /* it is for collectors */
	size_t state_size;
	/* Refuses settings that contradict one another. May be NULL. */
	int (*configure)(const u64 *value, char *why);
	/* Emits the next few steps, which wait in memory. It is called until is_done(). */
	void (*turn)(struct workload *work);
};

/* Both end with NULL. */
extern const struct generator *const block_generators[];
extern const struct generator *const object_generators[];
extern const struct generator worst_generator;

static inline bool is_done(const struct workload *work)
{
	return work->made >= work->count;
}

/* Emits any step, filling in its line and site. An object generator picks its own names. */
void emit(struct workload *work, struct step step);

/* For blocks: these choose and recycle the names. */
u32 emit_alloc(struct workload *work, u64 size);
void emit_free(struct workload *work, u32 name);
/* Allocates a block, and adds it to those that are held. */
void hold(struct workload *work, u64 size);
/* Ends a round: of the blocks that it made, frees all but one in `every`. */
void thin_out(struct workload *work, u64 every);
void drop_latest(struct workload *work);

#endif
