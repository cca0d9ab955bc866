// SPDX-License-Identifier: GPL-2.0
/* liballoclab's calls on an arena, which go to the core in this process, or else to device.c. */
#include <stdlib.h>
#include <sys/mman.h>

#include "core/batch.h"
#include "format/dump.h"
#include "format/status.h"
#include "lib/home.h"

#define RECORDS_A_CALL 256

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

int alloclab_open(const struct alloclab_options *options, struct alloclab **opened, char *why)
{
	struct alloclab *lab;
	int error;

	if (!options->spec && !options->name)
		return explain(why, -EINVAL, "an arena needs an allocator or a name");
	lab = calloc(1, sizeof(*lab));
	if (!lab)
		return explain(why, -ENOMEM, "out of memory");
	lab->info.home = options->home;
	error = in_kernel(lab) ? device_open(lab, options, why) : host_open(lab, options, why);
	if (error) {
		free(lab);
		return error;
	}
	lab->info.collected = lab->info.flags & ALLOCLAB_COLLECTED;
	lab->info.guarded = lab->info.flags & ALLOCLAB_GUARDED;
	choose_pointer_calls(lab);
	*opened = lab;
	return 0;
}

void alloclab_close(struct alloclab *lab)
{
	if (!lab)
		return;
	if (in_kernel(lab))
		close(lab->fd);
	else
		arena_destroy(&lab->arena);
	if (lab->memory)
		munmap(lab->memory, lab->info.size);
	free(lab);
}

const struct alloclab_info *alloclab_info(const struct alloclab *lab)
{
	return &lab->info;
}

int alloclab_run(struct alloclab *lab, const struct alloclab_request *requests,
		 struct alloclab_result *results, __u32 count)
{
	if (in_kernel(lab))
		return device_run(lab, requests, results, count);
	return batch_check(requests, count) ?:
		       (int)batch_run(&lab->arena, &lab->client, requests, results, count);
}

void *alloclab_memory(struct alloclab *lab)
{
	return in_kernel(lab) ? device_memory(lab) : lab->memory;
}

int alloclab_stats(struct alloclab *lab, struct alloclab_stats *stats)
{
	if (in_kernel(lab))
		return device_stats(lab, stats);
	arena_stats(&lab->arena, stats);
	return 0;
}

int alloclab_check(struct alloclab *lab, char *why)
{
	return in_kernel(lab) ? device_check(lab, why) : !arena_check(&lab->arena, why);
}

int alloclab_walk(struct alloclab *lab, enum alloclab_walk_kind kind, __u64 *cursor,
		  union alloclab_record *records, __u32 capacity)
{
	if (in_kernel(lab))
		return device_walk(lab, kind, cursor, records, capacity);
	if (kind >= ALLOCLAB_WALK_END)
		return -EINVAL;
	return (int)arena_walk(&lab->arena, kind, cursor, records, capacity);
}

int alloclab_each(struct alloclab *lab, enum alloclab_walk_kind kind,
		  int (*visit)(const union alloclab_record *record, void *arg), void *arg)
{
	union alloclab_record records[RECORDS_A_CALL];
	u64 cursor = 0;
	int count;

	while ((count = alloclab_walk(lab, kind, &cursor, records, RECORDS_A_CALL)) > 0) {
		for (int i = 0; i < count; i++) {
			int result = visit(&records[i], arg);

			if (result)
				return result;
		}
	}
	return count;
}

struct dump_to_file {
	struct dump dump;
	FILE *out;
};

static int write_record(const union alloclab_record *record, void *arg)
{
	struct dump_to_file *to = arg;
	char piece[DUMP_PIECE_MAX];
	struct text text = text_in(piece, sizeof(piece));

	dump_record(&to->dump, record, &text);
	return fputs(piece, to->out) == EOF ? -EIO : 0;
}

int alloclab_dump(struct alloclab *lab, enum alloclab_walk_kind kind, FILE *out)
{
	struct dump_to_file to = { .dump.kind = kind, .out = out };
	int error;

	if (kind > ALLOCLAB_WALK_BITMAP && kind != ALLOCLAB_WALK_EDGES)
		return -EINVAL;
	error = alloclab_each(lab, kind, write_record, &to);
	return error ? error : write_record(NULL, &to);
}

const char *alloclab_status_name(__u32 status)
{
	return status_name(status);
}
