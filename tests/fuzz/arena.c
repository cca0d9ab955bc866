// SPDX-License-Identifier: GPL-2.0
/* Arenas and numbers from a fuzzer's bytes. */
#include "arena.h"

u64 take_amount(struct input *input)
{
	u64 first = take_bytes(input, 1);

	if (first < 160)
		return first;
	if (first < 240)
		return (first - 160) << 8 | take_bytes(input, 1);
	return (2ULL << take_bytes(input, 1) % 64) + first - 248;
}

static void take_setting(struct input *input, const struct setting *setting, struct text *spec)
{
	u64 pick = take_bytes(input, 1), choices = 0;

	if (pick % 2 == 0)
		return;
	text_add(spec, "%c%s=", strchr(spec->buffer, ':') ? ',' : ':', setting->name);
	while (setting->choices && setting->choices[choices])
		choices++;
	if (choices)
		text_add(spec, "%s", setting->choices[pick / 2 % choices]);
	else
		text_add(spec, "%llu", pick & 2 ? 1ULL << pick / 4 % 16 : take_amount(input));
}

struct alloclab *take_arena(struct input *input, const struct allocator *const *allocators)
{
	char buffer[ALLOCLAB_SPEC_MAX], why[ALLOCLAB_MESSAGE_MAX];
	struct text spec = text_in(buffer, sizeof(buffer));
	struct alloclab_options options = { .spec = buffer };
	const struct allocator *allocator;
	u64 count = 1, flags = take_bytes(input, 1);
	struct alloclab *lab;

	while (allocators[count])
		count++;
	allocator = allocators[take_bytes(input, 1) % count];
	options.ledger = flags & 1;
	options.shared = flags & 2;
	options.events = flags & 4 ? 16 : 0;
	options.size = ALLOCLAB_MIN_ARENA + (2 * take_bytes(input, 2) >> flags / 32);
	text_add(&spec, "%s", allocator->name);
	for (u32 i = 0; i < SPEC_VALUES; i++)
		if (spec_setting(allocator, i))
			take_setting(input, spec_setting(allocator, i), &spec);
	return alloclab_open(&options, &lab, why) ? NULL : lab;
}

static int count_record(const union alloclab_record *record, void *arg)
{
	u64 *left = arg;

	expect((*left)--);
	return 0;
}

void finish_arena(struct alloclab *lab)
{
	struct alloclab_stats stats;

	expect(!alloclab_stats(lab, &stats));
	for (int kind = 0; kind < ALLOCLAB_WALK_END; kind++)
		alloclab_each(lab, kind, count_record, &(u64){ 2 * stats.size + 1000 });
	alloclab_close(lab);
}
