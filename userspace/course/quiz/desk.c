// SPDX-License-Identifier: GPL-2.0
/* Runs an exercise's requests, and keeps their explanations. */
#include "course/quiz/desk.h"
#include "util/memory.h"

/* Enough for a whole exercise, since some read their events back at the end. */
#define DESK_EVENTS 256

int desk_letter_at(const struct desk *desk, u64 offset)
{
	for (int letter = 0; offset != ALLOCLAB_NONE && letter < LETTERS; letter++)
		if (desk->offsets[letter] == offset)
			return letter;
	return -1;
}

static const char *block_name(void *arg, const struct alloclab_extent *live)
{
	struct desk *desk = arg;
	int letter = desk_letter_at(desk, live->offset);

	desk->letter[0] = 'a' + letter;
	return letter < 0 ? NULL : desk->letter;
}

void desk_open(struct desk *desk, FILE *out, u64 size, const char *spec_format, ...)
{
	char spec[ALLOCLAB_SPEC_MAX], why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab_options options = {
		.spec = spec, .size = size, .events = DESK_EVENTS, .ledger = true
	};
	va_list args;

	va_start(args, spec_format);
	vsnprintf(spec, sizeof(spec), spec_format, args);
	va_end(args);
	*desk = (struct desk){ 0 };
	for (int letter = 0; letter < LETTERS; letter++)
		desk->offsets[letter] = ALLOCLAB_NONE;
	/* The SPEC is our own, so only memory can be short. */
	alloclab_open(&options, &desk->lab, why);
	desk->view = view_open(must(desk->lab), out,
			       &(struct view_names){ .block = block_name, .arg = desk });
}

void desk_close(struct desk *desk)
{
	view_close(desk->view);
	alloclab_close(desk->lab);
}

struct alloclab_result desk_run(struct desk *desk, struct alloclab_request request)
{
	struct alloclab_result result = { 0 };

	alloclab_run(desk->lab, &request, &result, 1);
	desk->explanation = view_explain(desk->view, &request, &result);
	return result;
}

struct alloclab_stats desk_stats(struct desk *desk)
{
	struct alloclab_stats stats = { 0 };

	alloclab_stats(desk->lab, &stats);
	return stats;
}

u64 desk_move(struct desk *desk, struct move move)
{
	struct alloclab_request request = { .op = move.size ? ALLOCLAB_ALLOC : ALLOCLAB_FREE,
					    .block = desk->offsets[move.letter],
					    .size = move.size };
	u64 offset = desk_run(desk, request).offset;

	desk->offsets[move.letter] = move.size ? offset : ALLOCLAB_NONE;
	return offset;
}

struct short_text move_phrase(struct move move)
{
	if (move.size)
		return short_printf("alloc %c %llu", 'a' + move.letter, move.size);
	return short_printf("free %c", 'a' + move.letter);
}

struct short_text offset_phrase(u64 offset)
{
	return offset == ALLOCLAB_NONE ? short_printf("fails") : short_printf("%llu", offset);
}
