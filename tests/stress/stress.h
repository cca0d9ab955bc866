/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stress tests. With STRESS=full in the environment they run at their full size; otherwise
 * they are the short part of `make test`. SEED chooses other random requests.
 */
#ifndef ALLOCLAB_TESTS_STRESS_H
#define ALLOCLAB_TESTS_STRESS_H

#include "../vm/guest.h"

#define MAX_SPECS 64
#define BATCH	  128 /* the most requests that a worker makes at once */

static inline u64 sized(u64 short_run, u64 full_run)
{
	const char *size = getenv("STRESS");

	return size && !strcmp(size, "full") ? full_run : short_run;
}

static inline u64 first_seed(void)
{
	return strtoull(getenv("SEED") ?: "1", NULL, 0);
}

#define PICK(seed, ...) \
	((const u64[]){ \
		__VA_ARGS__ }[random_below(seed, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64))])

/* Every allocator and collector, then the options that change how they work; NULL at the end. */
const char *stress_spec(u32 index);
/* Runs a well-formed batch whose numbers are anything at all, and checks the statuses' range. */
void run_wild_batch(const struct client_file *file, u64 *seed);

/* ---- The workers of the mixed run (manual.c, objects.c) ---- */

#define WORKERS 8
#define HELD	64 /* blocks or roots that a worker has in each arena */

/* An arena that all workers share. */
struct target {
	struct client_file file;
	u8 *memory;
	u8 *taken; /* a byte for each 8 of the arena: set while some worker holds them */
	u32 users;
	u64 allocs; /* that the workers saw succeed */
};

/* A block, or a root with its object. Its stamp is written into it; 0 means that there is none. */
struct item {
	u64 stamp;
	u64 offset;
	u64 size;
	u64 child; /* the stamp of the object in its slot 0 */
};

/* One worker's use of one arena. */
struct session {
	struct target *target;
	u32 worker;
	u64 seed;
	u64 clock; /* the last stamp given */
	struct item held[HELD];
};

static inline u64 next_stamp(struct session *session)
{
	return ++session->clock * WORKERS + session->worker;
}

/* Each runs one batch, checks its results, and returns how many requests it had. */
u32 churn_blocks(struct session *session, bool last);
u32 churn_objects(struct session *session, bool last);

extern u64 requests_made; /* by all the workers */

/* ---- What goes on around them (disturb.c) ---- */

void start_disturbing(struct target *all, u32 count);
void stop_disturbing(void);

#endif
