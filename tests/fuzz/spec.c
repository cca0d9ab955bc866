// SPDX-License-Identifier: GPL-2.0
/* Sizes and SPECs: whatever is accepted must print as something that reads back the same. */
#include "core/registry.h"
#include "fuzz.h"
#include "lib/alloclab.h"

static void try_size(struct input input)
{
	char buffer[32];
	struct text text = text_in(buffer, sizeof(buffer));
	u64 size, again;

	if (parse_size(input.bytes, input.size, &size))
		return;
	text_add_size(&text, size);
	expect(!parse_size(buffer, text.length, &again) && again == size);
}

static void try_arena(const char *spec, u64 size)
{
	struct alloclab_options options = { .spec = spec, .size = size, .ledger = true };
	char why[ALLOCLAB_MESSAGE_MAX] = "";
	struct alloclab *lab;

	if (alloclab_open(&options, &lab, why)) {
		expect(*why);
		return;
	}
	alloclab_free(lab, alloclab_alloc(lab, 16));
	expect(!alloclab_check(lab, why));
	alloclab_close(lab);
}

FUZZ_TARGET(spec)
{
	char why[ALLOCLAB_MESSAGE_MAX] = "", buffer[ALLOCLAB_SPEC_MAX];
	struct text text = text_in(buffer, sizeof(buffer));
	struct spec spec, again;

	try_size(input);
	if (spec_parse(&spec, input.bytes, why)) {
		expect(*why);
		return;
	}
	spec_format(&spec, &text);
	expect(!spec_parse(&again, buffer, why) && !memcmp(&spec, &again, sizeof(spec)));
	allocator_put(spec.allocator);
	allocator_put(again.allocator);
	try_arena(buffer, ALLOCLAB_MIN_ARENA << input.size % 14);
}
