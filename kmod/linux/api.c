// SPDX-License-Identifier: GPL-2.0
/* The exported API. */
#include "api.h"
#include "core/batch.h"
#include "debugfs.h"

struct arena *alloclab_create(const char *spec, u64 size, u32 flags, char *why)
{
	struct arena_plan plan = { .spec = spec, .size = size, .ledger = flags & ALLOCLAB_LEDGER };
	struct kernel_arena *arena;

	if (flags & ~ALLOCLAB_LEDGER)
		return ERR_PTR(explain(why, -EINVAL, "unknown flags %#x", flags));
	arena = kernel_arena_create(NULL, &plan, why);
	if (IS_ERR(arena))
		return ERR_CAST(arena);
	arena_folder_create(arena);
	return &arena->core;
}
EXPORT_SYMBOL_GPL(alloclab_create);

struct arena *alloclab_open(const char *name, char *why)
{
	struct kernel_arena *arena = kernel_arena_open(name, why);

	return IS_ERR(arena) ? ERR_CAST(arena) : &arena->core;
}
EXPORT_SYMBOL_GPL(alloclab_open);

void alloclab_put(struct arena *arena)
{
	kernel_arena_leave(container_of(arena, struct kernel_arena, core));
}
EXPORT_SYMBOL_GPL(alloclab_put);

/* What the inline functions of api.h need. */
EXPORT_SYMBOL_GPL(arena_alloc);
EXPORT_SYMBOL_GPL(arena_realloc);
EXPORT_SYMBOL_GPL(arena_free);
EXPORT_SYMBOL_GPL(env_watchers);

int alloclab_run(struct arena *arena, const struct alloclab_request *requests,
		 struct alloclab_result *results, u32 count)
{
	return batch_check(requests, count) ?:
					      (int)batch_run(arena, NULL, requests, results, count);
}
EXPORT_SYMBOL_GPL(alloclab_run);

void *alloclab_memory(struct arena *arena)
{
	return arena->memory;
}
EXPORT_SYMBOL_GPL(alloclab_memory);

void alloclab_stats(struct arena *arena, struct alloclab_stats *stats)
{
	arena_stats(arena, stats);
}
EXPORT_SYMBOL_GPL(alloclab_stats);

int alloclab_check(struct arena *arena, char *why)
{
	return !arena_check(arena, why);
}
EXPORT_SYMBOL_GPL(alloclab_check);
