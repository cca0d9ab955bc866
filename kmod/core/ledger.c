// SPDX-License-Identifier: GPL-2.0
/* Keeping the ledger, which ledger.h explains. */
#include "core/ledger.h"

/* Growing leaves a quarter of the cells in use. So far below that, no rise and fall can thrash. */
#define SPARSE 32
/* A request never stops to shrink a ledger of up to this many cells, which is 1 MiB. */
#define SMALL 32768

/* An arena that is not shared ends with its one client, and is quicker if it keeps its ledger. */
static void set_shrink_point(struct arena *arena, u64 entries)
{
	bool may_shrink = env_shared(arena->lock.shared) && arena->ledger.capacity > SMALL;

	arena->ledger_shrinks_at = may_shrink ? entries : 0;
}

/* The smaller table needs memory too. If there is none, it is tried again at half the entries. */
static void shrink(struct arena *arena)
{
	struct map *ledger = &arena->ledger;
	int error = map_shrink(ledger);

	set_shrink_point(arena, error ? ledger->count / 2 : ledger->capacity / SPARSE);
}

static int resize(struct arena *arena)
{
	struct map *ledger = &arena->ledger;
	int error = 0;

	lock_at_length(&arena->lock);
	if (ledger->count < arena->ledger_shrinks_at)
		shrink(arena);
	if (map_is_full(ledger)) {
		error = map_grow(ledger);
		set_shrink_point(arena, ledger->capacity / SPARSE);
	}
	unlock_at_length(&arena->lock);
	return error;
}

void ledger_prepare(struct arena *arena, const struct client *client, u32 site)
	__must_hold(&arena->lock.spin)
{
	const struct map *ledger = &arena->ledger;
	int error = 0;

	while (!error && (map_is_full(ledger) || ledger->count < arena->ledger_shrinks_at)) {
		unlock_briefly(&arena->lock);
		error = resize(arena);
		lock_briefly(&arena->lock);
	}
	arena->origin = origin_of(client, site);
	arena->owner = client ? client->owner : NULL;
}

void ledger_trim(struct arena *arena)
{
	if (arena->ledger.count < arena->ledger.capacity / SPARSE)
		shrink(arena);
}

void ledger_add(struct arena *arena, struct block block, u64 requested)
{
	struct ledger_entry *entry = map_insert(&arena->ledger, block.offset);

	lock_assert_held(&arena->lock);
	*entry = (struct ledger_entry){ requested, arena->origin, arena->owner };
	if (arena->owner)
		bitset_add(&arena->owner->regions, block.offset >> arena->owner->shift);
	/* The next block of this size is likely to be its neighbour. */
	map_prefetch(&arena->ledger, block.offset + block.size);

	arena->stats.now.requested_bytes += requested;
	if (arena->stats.now.requested_bytes > arena->stats.peak_live_bytes) {
		arena->stats.peak_live_bytes = arena->stats.now.requested_bytes;
		arena->at_new_peak = true;
	}
}

void ledger_remove(struct arena *arena, u64 offset)
{
	struct ledger_entry *entry = map_find(&arena->ledger, offset);

	lock_assert_held(&arena->lock);
	if (!entry)
		return;
	arena->stats.now.requested_bytes -= entry->requested;
	map_remove(&arena->ledger, entry);
}
