// SPDX-License-Identifier: GPL-2.0
/* The rules that every recorded trace follows, whatever its format. */
#include "trace/recording.h"

const u8 hex_digits[256] = {
	['0'] = 1,  2,	3,  4,	5,  6,	7, 8, 9, 10, /* digits */
	['A'] = 11, 12, 13, 14, 15, 16,		     /* upper case */
	['a'] = 11, 12, 13, 14, 15, 16,		     /* lower case */
};

bool take_number(const char **rest, unsigned int base, u64 *number)
{
	const char *at = *rest, *first;
	unsigned int digit;

	if (at[0] == '0' && tolower((u8)at[1]) == 'x') {
		base = 16;
		at += 2;
	}
	*number = 0;
	for (first = at; (digit = hex_digits[(u8)*at] - 1U) < base; at++)
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	*rest = at;
	return at > first;
}

static __always_inline void queue(struct source *source, u32 op, u32 name, u64 size)
{
	*vector_push(&source->queue) = (struct step){
		.op = op, .name = name, .line = source->line, .site = source->site, .size = size
	};
}

static __always_inline void release(struct source *source, u32 name)
{
	queue(source, ALLOCLAB_FREE, name, 0);
	name_give(&source->names, name);
}

/* Where the name of the block at `address` goes. If a block is there already, its free was missed. */
static __always_inline u32 *occupy(struct source *source, u64 address)
{
	u64 before = source->live.count;
	u32 *name = map_is_full(&source->live) ? xmap_insert(&source->live, address) :
						 map_insert(&source->live, address);

	if (unlikely(source->live.count == before))
		release(source, *name);
	return name;
}

/* Forgets the block at `address`, and returns its name or NO_NAME. */
static __always_inline u32 vacate(struct source *source, u64 address)
{
	u32 *found = address == NO_ADDRESS ? NULL : map_find(&source->live, address);
	u32 name = found ? *found : NO_NAME;

	if (found)
		map_remove(&source->live, found);
	return name;
}

void recorded_alloc(struct source *source, u64 address, u64 size)
{
	u32 *name;

	if (address == NO_ADDRESS) {
		source->info.skipped++;
		return;
	}
	name = occupy(source, address);
	*name = name_take(&source->names);
	queue(source, ALLOCLAB_ALLOC, *name, size);
}

void recorded_free(struct source *source, u64 address)
{
	u32 name = vacate(source, address);

	if (name == NO_NAME)
		source->info.skipped++;
	else
		release(source, name);
}

void recorded_realloc(struct source *source, u64 from, u64 to, u64 size)
{
	u32 name = to == NO_ADDRESS ? NO_NAME : vacate(source, from);

	if (name == NO_NAME) {
		recorded_alloc(source, to, size);
		return;
	}
	*occupy(source, to) = name;
	queue(source, ALLOCLAB_REALLOC, name, size);
}

void recorded_exec(struct source *source)
{
	bool *is_live = xcalloc(source->names.count + 1, sizeof(*is_live));
	u64 cursor = 0, address;
	const u32 *found;

	/* In the order of their names, which does not depend on where the heap happened to be. */
	while ((found = map_next(&source->live, &cursor, &address)))
		is_live[*found] = true;
	for (u32 name = 0; name < source->names.count; name++)
		if (is_live[name])
			release(source, name);
	free(is_live);
	map_destroy(&source->live);
	source->live = MAP_OF(u32);
}

void recorded_caller(struct source *source, struct word caller)
{
	source->site = caller.length ? dictionary_add(&source->words, caller) + 1 : 0;
}
