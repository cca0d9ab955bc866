// SPDX-License-Identifier: GPL-2.0
/* The exercise on fits: one heap with holes in it, and the same requests under each policy. */
#include "course/quiz/arena.h"

#define HOLES  4
#define PIECES (2 * HOLES + 1) /* blocks and holes in turn, with a block at each end */
#define ALLOCS 5
#define FITS   4

static const char *const fits[FITS] = { "first", "next", "best", "worst" };

struct exercise {
	u64 pieces[PIECES];
	u64 size;
	struct action actions[ALLOCS + 1]; /* a free comes last */
	u64 offsets[FITS][ALLOCS];
};

/* The blocks that stay are a, b, c...; those that become holes borrow the last letters. */
static int piece_letter(int piece)
{
	return piece % 2 ? LETTERS - 1 - piece / 2 : piece / 2;
}

static void solve(FILE *out, struct exercise *exercise, int fit)
{
	struct quiz_arena arena;

	quiz_open(&arena, out, exercise->size,
		  short_printf("freelist:align=1,fit=%s", fits[fit]).text);
	for (int piece = 0; piece < PIECES; piece++)
		quiz_apply(&arena, (struct action){ piece_letter(piece), exercise->pieces[piece] });
	for (int piece = 1; piece < PIECES; piece += 2)
		quiz_apply(&arena, (struct action){ piece_letter(piece) });

	fprintf(out, "%s fit\n", fits[fit]);
	for (int i = 0; i <= ALLOCS; i++) {
		u64 offset = quiz_apply(&arena, exercise->actions[i]);

		if (i < ALLOCS)
			exercise->offsets[fit][i] = offset;
		fprintf(out, "  %s: %s\n    ", action_text(exercise->actions[i]).text,
			arena.explanation);
		view_draw(arena.view, VIEW_STRUCTURE);
	}
	fputc('\n', out);
	quiz_close(&arena);
}

static void print_table(FILE *out, const struct exercise *exercise, bool filled)
{
	fprintf(out, "  %-12s", "");
	for (int fit = 0; fit < FITS; fit++)
		fprintf(out, " %7s", fits[fit]);
	for (int i = 0; i < ALLOCS; i++) {
		fprintf(out, "\n  %-12s", action_text(exercise->actions[i]).text);
		for (int fit = 0; fit < FITS; fit++)
			fprintf(out, " %7s",
				filled ? offset_text(exercise->offsets[fit][i]).text : "_____");
	}
	fputc('\n', out);
}

static void ask(FILE *out, const struct exercise *exercise)
{
	fprintf(out, "A heap of %llu bytes holds these blocks and holes.\n\n  offset  size\n",
		exercise->size);
	for (u64 piece = 0, offset = 0; piece < PIECES; offset += exercise->pieces[piece++]) {
		fprintf(out, "  %6llu  %4llu  ", offset, exercise->pieces[piece]);
		if (piece % 2)
			fputs("free\n", out);
		else
			fprintf(out, "block %c\n", 'a' + piece_letter(piece));
	}
	fputs("\nThe free list is in address order, and there are no headers and no rounding.\n"
	      "A block takes the low end of its hole, and ties go to the lowest address. Next\n"
	      "fit starts at the first hole. After that it resumes at what is left of the hole\n"
	      "that it last used, or at the one after if nothing is left, and wraps round.\n\n"
	      "1. Give each block's offset under each policy, or \"fails\".\n\n",
	      out);
	print_table(out, exercise, false);
	fprintf(out,
		"\n2. Then block %c is freed, and merges with any free neighbour. Give each\n"
		"   policy's free list.\n",
		'a' + exercise->actions[ALLOCS].letter);
}

/* The policies must all differ, and some but not all must run out of memory. */
static bool tells_fits_apart(const struct exercise *exercise)
{
	int failures = 0;

	for (int fit = 0; fit < FITS; fit++) {
		for (int other = 0; other < fit; other++)
			if (!memcmp(exercise->offsets[fit], exercise->offsets[other],
				    sizeof(exercise->offsets[fit])))
				return false;
		for (int i = 0; i < ALLOCS; i++)
			failures += exercise->offsets[fit][i] == ALLOCLAB_NONE;
	}
	return failures && failures < FITS;
}

bool quiz_on_fits(struct quiz *quiz)
{
	struct exercise exercise = { .size = 0 };

	for (int piece = 0; piece < PIECES; piece++) {
		exercise.pieces[piece] = 10 * pick(quiz, piece % 2 ? 2 : 1, piece % 2 ? 12 : 5);
		exercise.size += exercise.pieces[piece];
	}
	for (int i = 0; i < ALLOCS; i++)
		exercise.actions[i] = (struct action){ HOLES + 1 + i, 5 * pick(quiz, 2, 16) };
	exercise.actions[ALLOCS].letter = pick(quiz, 1, HOLES - 1);

	ask(quiz->sheet, &exercise);
	for (int fit = 0; fit < FITS; fit++)
		solve(quiz->answers, &exercise, fit);
	print_table(quiz->answers, &exercise, true);
	return tells_fits_apart(&exercise);
}
