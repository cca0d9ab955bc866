// SPDX-License-Identifier: GPL-2.0
/* liballoclab's calls on an arena, each passed to the home that it lives in. */
#include <stdlib.h>

#include "format/dump.h"
#include "format/status.h"
#include "lib/home.h"

#define RECORDS_A_CALL 256

int alloclab_open(const struct alloclab_options *options, struct alloclab **opened, char *why)
{
	struct alloclab *lab;
	int error;

	if (!options->spec && !options->name)
		return explain(why, -EINVAL, "an arena needs an allocator or a name");
	lab = calloc(1, sizeof(*lab));
	if (!lab)
		return explain(why, -ENOMEM, "out of memory");
	lab->home = options->home == ALLOCLAB_KERNEL ? &kernel_home : &host_home;
	lab->info.home = options->home;
	error = lab->home->open(lab, options, why);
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
	if (lab)
		lab->home->close(lab);
	free(lab);
}

const struct alloclab_info *alloclab_info(const struct alloclab *lab)
{
	return &lab->info;
}

int alloclab_run(struct alloclab *lab, const struct alloclab_request *requests,
		 struct alloclab_result *results, __u32 count)
{
	return lab->home->run(lab, requests, results, count);
}

void *alloclab_memory(struct alloclab *lab)
{
	return lab->home->memory(lab);
}

int alloclab_stats(struct alloclab *lab, struct alloclab_stats *stats)
{
	return lab->home->stats(lab, stats);
}

int alloclab_check(struct alloclab *lab, char *why)
{
	return lab->home->check(lab, why);
}

int alloclab_walk(struct alloclab *lab, enum alloclab_walk_kind kind, __u64 *cursor,
		  union alloclab_record *records, __u32 capacity)
{
	return lab->home->walk(lab, kind, cursor, records, capacity);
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
