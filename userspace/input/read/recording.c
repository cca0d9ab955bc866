// SPDX-License-Identifier: GPL-2.0
/* The rules that every recorded trace follows, whatever its format. */
#include "input/read/recording.h"

void recording_destroy(struct recording *recording)
{
	map_destroy(&recording->live);
	free(recording->names.unused.items);
	free(recording->waiting.items);
}

static __always_inline void queue(steps_t *steps, const struct record *record, u32 op, u32 name)
{
	*vector_push(steps) = (struct step){ .op = op,
					     .name = name,
					     .line = record->line,
					     .site = record->site,
					     .size = op == ALLOCLAB_FREE ? 0 : record->size,
					     .align = op == ALLOCLAB_FREE ? 0 : record->align };
}

static __always_inline void release(struct recording *recording, steps_t *steps,
				    const struct record *record, u32 name)
{
	queue(steps, record, ALLOCLAB_FREE, name);
	name_give(&recording->names, name);
}

/* Forgets the block at `address`, and returns its name or NO_NAME. */
static __always_inline u32 vacate(struct map *live, u64 address)
{
	u32 *found = address == NO_ADDRESS ? NULL : map_find(live, address);
	u32 name = found ? *found : NO_NAME;

	if (found)
		map_remove(live, found);
	return name;
}

static __always_inline void apply(struct recording *recording, steps_t *steps,
				  const struct record *record)
{
	struct map *live = &recording->live;
	u32 name = vacate(live, record->from), *place;
	u64 count = live->count;

	if (record->to == NO_ADDRESS) {
		if (likely(name != NO_NAME))
			release(recording, steps, record, name);
		else
			recording->skipped++;
		return;
	}
	place = map_is_full(live) ? xmap_insert(live, record->to) : map_insert(live, record->to);
	/* A block is there already, so its free was missed. */
	if (unlikely(live->count == count))
		release(recording, steps, record, *place);
	*place = name == NO_NAME ? name_take(&recording->names) : name;
	queue(steps, record, name == NO_NAME ? ALLOCLAB_ALLOC : ALLOCLAB_REALLOC, *place);
}

void recording_blame(struct recording *recording, u64 address, u32 site)
{
	for (size_t i = recording->waiting.count; i--;) {
		if (recording->waiting.items[i].to == address) {
			recording->waiting.items[i].site = site;
			return;
		}
	}
}

void recording_apply(struct recording *recording, steps_t *steps)
{
	for (size_t i = 0; i < recording->waiting.count; i++)
		apply(recording, steps, &recording->waiting.items[i]);
	recording->waiting.count = 0;
}

static int by_name(const void *left, const void *right)
{
	return ((const struct step *)left)->name < ((const struct step *)right)->name ? -1 : 1;
}

void recording_clear(struct recording *recording, steps_t *steps, u32 line)
{
	u64 cursor = 0, address;
	const u32 *name;
	size_t first;

	recording_apply(recording, steps);
	first = steps->count;
	while ((name = map_next(&recording->live, &cursor, &address)))
		release(recording, steps, &(struct record){ .line = line }, *name);
	/* The map's order depends on where the heap happened to be. */
	if (steps->count > first)
		qsort(steps->items + first, steps->count - first, sizeof(struct step), by_name);
	map_destroy(&recording->live);
}
