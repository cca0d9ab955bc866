/* SPDX-License-Identifier: GPL-2.0 */
/* What a seeded workload implements, so that `gen:NAME[:key=value,...]` can stand for a file. */
#ifndef ALLOCLAB_GEN_GENERATOR_H
#define ALLOCLAB_GEN_GENERATOR_H

#include "base/random.h"
#include "base/settings.h"
#include "input/step.h"

/* A running generator. Every generator takes `seed` and `count`, besides its own settings. */
#define GENERATOR_SETTINGS 8

struct workload {
	u64 value[GENERATOR_SETTINGS]; /* in the order of generator.settings */
	u64 count;		       /* how many blocks or objects to make, roughly */
	u64 made;		       /* how many ALLOC and NEW steps there have been */
	u64 random;		       /* for random_below() */
	void *state;		       /* generator.state_size bytes, zero at first */
};

struct generator {
	const char *name;
	const char *help;
	const struct setting *settings; /* may be NULL */
	u64 count;			/* the preset */
	bool objects;			/* it is for collectors */
	size_t state_size;
	/* Refuses settings that contradict one another. May be NULL. */
	int (*configure)(const u64 *value, char *why);
	/* Emits the next few steps, which wait in memory. Returns false after the last. */
	bool (*turn)(struct workload *work);
	/* Frees what the state points to. May be NULL. */
	void (*destroy)(struct workload *work);
};

/* Both end with NULL. */
extern const struct generator *const block_generators[];
extern const struct generator *const object_generators[];

static inline bool is_done(const struct workload *work)
{
	return work->made >= work->count;
}

/* Emits any step, filling in its line and site. An object generator picks its own names. */
void emit(struct workload *work, struct step step);

/* For blocks: these choose and recycle the names. */
u32 emit_alloc(struct workload *work, u64 size);
void emit_realloc(struct workload *work, u32 name, u64 size);
void emit_free(struct workload *work, u32 name);

#endif
