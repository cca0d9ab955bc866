/* SPDX-License-Identifier: GPL-2.0 */
/* A real arena on which an exercise is worked, with a letter for each block or object. */
#ifndef ALLOCLAB_QUIZ_DESK_H
#define ALLOCLAB_QUIZ_DESK_H

#include "course/quiz/quiz.h"
#include "view/text/short_text.h"
#include "view/text/view.h"

#define LETTERS 26

struct desk {
	struct alloclab *lab;
	struct view *view;
	u64 offsets[LETTERS];	 /* ALLOCLAB_NONE unless it is live */
	const char *explanation; /* of the latest request */
	char letter[2];
};

/* Pictures go to `out`. The struct must not move until it is closed. */
__printf(4, 5) void desk_open(struct desk *desk, FILE *out, u64 size, const char *spec_format, ...);
void desk_close(struct desk *desk);

struct alloclab_result desk_run(struct desk *desk, struct alloclab_request request);
struct alloclab_stats desk_stats(struct desk *desk);
/* The number of the letter whose block is at `offset`, or -1. */
int desk_letter_at(const struct desk *desk, u64 offset);

/* A request in a manual arena: allocates `size` bytes, or frees if that is 0. */
struct move {
	int letter;
	u64 size;
};

/* Returns the block's offset, or ALLOCLAB_NONE if there was no room. */
u64 desk_move(struct desk *desk, struct move move);

/* "alloc a 20" or "free a". */
struct short_text move_phrase(struct move move);
/* A number, or "fails". */
struct short_text offset_phrase(u64 offset);

#endif
