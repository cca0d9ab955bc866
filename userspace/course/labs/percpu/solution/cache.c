// SPDX-License-Identifier: GPL-2.0
/* Two ways to share a depot of blocks between CPUs: one lock, and per-CPU caches in front of it. */
#include "cache.h"

/* Gives NULL if there is no block. */
void *locked_alloc(void)
{
	// SOLUTION BEGIN
	void *block;

	depot_lock();
	block = depot_take();
	depot_unlock();
	return block;
	// SKELETON: return NULL; /* TODO, step 1 */
	// SOLUTION END
}

void locked_free(void *block)
{
	// SOLUTION BEGIN
	depot_lock();
	depot_give(block);
	depot_unlock();
	// SKELETON: /* TODO, step 1 */
	// SOLUTION END
}

/* Moves BATCH blocks from the depot, or as many as it has, in one trip. */
static void refill(struct magazine *magazine)
{
	// SOLUTION BEGIN
	void *block;

	depot_lock();
	while (magazine_count(magazine) < BATCH && (block = depot_take()))
		magazine_push(magazine, block);
	depot_unlock();
	// SKELETON: /* TODO, step 2 */
	// SOLUTION END
}

/* Moves `count` blocks to the depot, in one trip. */
static void flush(struct magazine *magazine, unsigned int count)
{
	// SOLUTION BEGIN
	depot_lock();
	while (count--)
		depot_give(magazine_pop(magazine));
	depot_unlock();
	// SKELETON: /* TODO, step 3 */
	// SOLUTION END
}

/* A block from this CPU's magazine, which is refilled if it is empty; or NULL. */
static void *take_local(void)
{
	// SOLUTION BEGIN
	struct magazine *magazine = get_cpu_ptr(&magazines);
	void *block = NULL;

	if (!magazine_count(magazine))
		refill(magazine);
	if (magazine_count(magazine))
		block = magazine_pop(magazine);
	put_cpu_ptr(&magazines);
	return block;
	// SKELETON: return NULL; /* TODO, step 2 */
	// SOLUTION END
}

void cache_free(void *block)
{
	// SOLUTION BEGIN
	struct magazine *magazine = get_cpu_ptr(&magazines);

	if (magazine_count(magazine) == MAGAZINE)
		flush(magazine, BATCH);
	magazine_push(magazine, block);
	put_cpu_ptr(&magazines);
	// SKELETON: /* TODO, step 3 */
	// SOLUTION END
}

// SOLUTION BEGIN
static int drain_here(void *unused)
{
	struct magazine *magazine = get_cpu_ptr(&magazines);

	flush(magazine, magazine_count(magazine));
	put_cpu_ptr(&magazines);
	return 0;
}

// SOLUTION END
/* Empties every CPU's magazine into the depot. */
void cache_drain_all(void)
{
	// SOLUTION BEGIN
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_on_cpu(cpu, drain_here, NULL, false);
	cpus_read_unlock();
	// SKELETON: /* TODO, step 4 */
	// SOLUTION END
}

/* Gives NULL only if no block is free anywhere. */
void *cache_alloc(void)
{
	void *block = take_local();

	// SOLUTION BEGIN
	if (!block) {
		cache_drain_all();
		block = take_local();
	}
	// SKELETON: /* TODO, step 4 */
	// SOLUTION END
	return block;
}
