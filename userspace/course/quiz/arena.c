// SPDX-License-Identifier: GPL-2.0
/* Runs an exercise's requests, and keeps their explanations. */
#include "course/quiz/arena.h"
#include "util/memory.h"

/* Enough for a whole exercise, since some read their events back at the end. */
#define QUIZ_EVENTS 256

int quiz_letter_at(const struct quiz_arena *arena, u64 offset)
{
	for (int letter = 0; offset != ALLOCLAB_NONE && letter < LETTERS; letter++)
		if (arena->offsets[letter] == offset)
			return letter;
	return -1;
}

static const char *block_name(void *arg, const struct alloclab_extent *live)
{
	struct quiz_arena *arena = arg;
	int letter = quiz_letter_at(arena, live->offset);

	arena->letter[0] = 'a' + letter;
	return letter < 0 ? NULL : arena->letter;
}

void quiz_open(struct quiz_arena *arena, FILE *out, u64 size, const char *spec)
{
	struct alloclab_options options = {
		.spec = spec, .size = size, .events = QUIZ_EVENTS, .ledger = true
	};
	char why[ALLOCLAB_MESSAGE_MAX];

	*arena = (struct quiz_arena){ 0 };
	for (int letter = 0; letter < LETTERS; letter++)
		arena->offsets[letter] = ALLOCLAB_NONE;
	/* The SPEC is our own, so only memory can be short. */
	alloclab_open(&options, &arena->lab, why);
	arena->view = view_open(must(arena->lab), out,
				&(struct view_names){ .block = block_name, .arg = arena });
}

void quiz_close(struct quiz_arena *arena)
{
	view_close(arena->view);
	alloclab_close(arena->lab);
}

struct alloclab_result quiz_run(struct quiz_arena *arena, struct alloclab_request request)
{
	struct alloclab_result result = { 0 };

	alloclab_run(arena->lab, &request, &result, 1);
	arena->explanation = view_explain(arena->view, &request, &result);
	return result;
}

struct alloclab_stats quiz_stats(struct quiz_arena *arena)
{
	struct alloclab_stats stats = { 0 };

	alloclab_stats(arena->lab, &stats);
	return stats;
}

u64 quiz_apply(struct quiz_arena *arena, struct action action)
{
	struct alloclab_request request = { .op = action.size ? ALLOCLAB_ALLOC : ALLOCLAB_FREE,
					    .block = arena->offsets[action.letter],
					    .size = action.size };
	u64 offset = quiz_run(arena, request).offset;

	arena->offsets[action.letter] = action.size ? offset : ALLOCLAB_NONE;
	return offset;
}

struct short_text action_text(struct action action)
{
	if (action.size)
		return short_printf("alloc %c %llu", 'a' + action.letter, action.size);
	return short_printf("free %c", 'a' + action.letter);
}

struct short_text offset_text(u64 offset)
{
	return offset == ALLOCLAB_NONE ? short_printf("fails") : short_printf("%llu", offset);
}
