// SPDX-License-Identifier: GPL-2.0
/* Taking and dropping the blocks that a generator holds. */
#include "input/gen/held.h"

void held_destroy(struct workload *work)
{
	struct held *held = work->state;

	free(held->blocks.items);
}

void hold(struct workload *work, u64 size)
{
	struct held *held = work->state;

	*vector_push(&held->blocks) = (struct held_block){ emit_alloc(work, size), size };
}

void thin_out(struct workload *work, u64 every)
{
	struct held *held = work->state;
	size_t first = held->kept;

	for (size_t i = first; i < held->blocks.count; i++) {
		if ((i - first) % every)
			emit_free(work, held->blocks.items[i].name);
		else
			held->blocks.items[held->kept++] = held->blocks.items[i];
	}
	held->blocks.count = held->kept;
	held->round++;
}

bool drop_latest(struct workload *work)
{
	struct held *held = work->state;

	if (!held->blocks.count)
		return false;
	emit_free(work, held->blocks.items[--held->blocks.count].name);
	return true;
}
