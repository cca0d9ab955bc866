/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A depot of blocks that all CPUs share, and a magazine of blocks for each CPU. The lab's module
 * supplies both, and checks at each call that its rule is kept.
 */
#ifndef CACHE_H
#define CACHE_H

#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#define DEPOT_BLOCKS 32
#define MAGAZINE     8 /* the most blocks that a magazine holds */
#define BATCH	     4 /* how many move in one trip to the depot */

/* ---- The depot. Its lock is a spinlock, and is not for use in an interrupt. ---- */

void depot_lock(void);
void depot_unlock(void);
/* These two need the lock. The first gives NULL if the depot is empty. */
void *depot_take(void);
void depot_give(void *block);

/* ---- Magazines. Each may be used only by its own CPU, with preemption off. ---- */

struct magazine {
	unsigned int count; /* these are the lab's; use the functions */
	void *blocks[MAGAZINE];
};

DECLARE_PER_CPU(struct magazine, magazines);

unsigned int magazine_count(struct magazine *magazine);
void magazine_push(struct magazine *magazine, void *block);
void *magazine_pop(struct magazine *magazine);

/* ---- You write these. Each is called from a task that may sleep. ---- */

void *locked_alloc(void);
void locked_free(void *block);
void *cache_alloc(void);
void cache_free(void *block);
void cache_drain_all(void);

#endif
