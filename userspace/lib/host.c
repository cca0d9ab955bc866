// SPDX-License-Identifier: GPL-2.0
/* The host home: the core, run in this process over anonymous memory. */
#include <sys/mman.h>

#include "core/batch.h"
#include "lib/home.h"

static int host_open(struct alloclab *lab, const struct alloclab_options *options, char *why)
{
	struct text spec = text_in(lab->info.spec, sizeof(lab->info.spec));
	struct arena_plan plan = {
		.spec = options->spec,
		.size = options->size,
		.events = options->events,
		.ledger = options->ledger,
		.shared = options->shared,
	};
	int error;

	if (options->name)
		return explain(why, -EINVAL, "named arenas such as '%s' live in the kernel",
			       options->name);
	error = arena_check_plan(&plan, why);
	if (error)
		return error;
	lab->memory = map_zeroes(plan.size);
	if (!lab->memory)
		return explain(why, -ENOMEM, "cannot map an arena of %llu bytes: %s", plan.size,
			       strerror(errno));
	error = arena_init(&lab->arena, &plan, lab->memory, why);
	if (error) {
		munmap(lab->memory, plan.size);
		return error;
	}
	lab->client.pid = env_pid();
	lab->info.size = plan.size;
	lab->info.flags = lab->arena.flags;
	spec_format(&lab->arena.spec, &spec);
	return 0;
}

static void host_close(struct alloclab *lab)
{
	arena_destroy(&lab->arena);
	munmap(lab->memory, lab->info.size);
}

static int host_run(struct alloclab *lab, const struct alloclab_request *requests,
		    struct alloclab_result *results, u32 count)
{
	return batch_check(requests, count) ?:
		       (int)batch_run(&lab->arena, &lab->client, requests, results, count);
}

static void *host_memory(struct alloclab *lab)
{
	return lab->memory;
}

static int host_stats(struct alloclab *lab, struct alloclab_stats *stats)
{
	arena_stats(&lab->arena, stats);
	return 0;
}

static int host_check(struct alloclab *lab, char *why)
{
	return !arena_check(&lab->arena, why);
}

static int host_walk(struct alloclab *lab, u32 kind, u64 *cursor, union alloclab_record *records,
		     u32 capacity)
{
	if (kind >= ALLOCLAB_WALK_END)
		return -EINVAL;
	return (int)arena_walk(&lab->arena, kind, cursor, records, capacity);
}

const struct home host_home = {
	.open = host_open,
	.close = host_close,
	.run = host_run,
	.memory = host_memory,
	.stats = host_stats,
	.check = host_check,
	.walk = host_walk,
};
