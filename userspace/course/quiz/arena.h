/* SPDX-License-Identifier: GPL-2.0 */
/* A real arena on which an exercise is worked, with a letter for each block or object. */
#ifndef ALLOCLAB_QUIZ_ARENA_H
#define ALLOCLAB_QUIZ_ARENA_H

#include "course/quiz/quiz.h"
#include "view/text/short_text.h"
#include "view/text/view.h"

#define LETTERS 26

struct quiz_arena {
	struct alloclab *lab;
	struct view *view;
	u64 offsets[LETTERS];	 /* ALLOCLAB_NONE unless it is live */
	u64 sizes[LETTERS];	 /* of objects, as granted */
	const char *explanation; /* of the latest request */
	char letter[2];
};

/* Pictures go to `out`. The struct must not move until it is closed. */
void quiz_open(struct quiz_arena *arena, FILE *out, u64 size, const char *spec);
void quiz_close(struct quiz_arena *arena);

struct alloclab_result quiz_run(struct quiz_arena *arena, struct alloclab_request request);
struct alloclab_stats quiz_stats(struct quiz_arena *arena);
/* The number of the letter whose block is at `offset`, or -1. */
int quiz_letter_at(const struct quiz_arena *arena, u64 offset);

/* A request in a manual arena: allocates `size` bytes, or frees if that is 0. */
struct action {
	int letter;
	u64 size;
};

/* Returns the block's offset, or ALLOCLAB_NONE if there was no memory. */
u64 quiz_apply(struct quiz_arena *arena, struct action action);

/* "alloc a 20" or "free a". */
struct short_text action_text(struct action action);
/* A number, or "fails". */
struct short_text offset_text(u64 offset);

#endif
