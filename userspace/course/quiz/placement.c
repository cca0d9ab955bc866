// SPDX-License-Identifier: GPL-2.0
/* The exercises on bitmap, buddy and slab: say where each request of a short run lands. */
#include "course/quiz/arena.h"

#define MAX_ACTIONS 12

struct run {
	int actions;
	u64 least; /* this and the next: of the sizes asked for */
	u64 most;
	const char *structure; /* what is to be drawn at the end */

	/* What happened, from which a topic tells whether the run is worth setting. */
	u32 reused;  /* blocks placed below the highest byte used before */
	u32 skipped; /* blocks placed above a free byte */
	u32 slabs_returned;
	struct alloclab_stats stats;
};

/* The first three allocate; after them, about two in five free. */
static struct action pick_action(struct quiz *quiz, const struct quiz_arena *arena,
				 const struct run *run, int *letters)
{
	if (*letters >= 3 && pick(quiz, 0, 1)) {
		int letter = pick(quiz, 0, *letters - 1);

		if (arena->offsets[letter] != ALLOCLAB_NONE)
			return (struct action){ letter };
	}
	return (struct action){ (*letters)++, pick(quiz, run->least, run->most) };
}

static int count_returned_slab(const union alloclab_record *record, void *run)
{
	((struct run *)run)->slabs_returned += record->event.type == ALLOCLAB_EVENT_SLAB_SHRINK;
	return 0;
}

/* Sets the questions, and answers them in a new arena. */
static void solve(struct quiz *quiz, struct run *run, u64 size, const char *spec)
{
	char buffer[32 * MAX_ACTIONS];
	struct text offsets = text_in(buffer, sizeof(buffer));
	struct quiz_arena arena;

	quiz_open(&arena, quiz->answers, size, spec);
	fputs("\n1. Give each new block's offset, or \"fails\".\n\n", quiz->sheet);
	for (int i = 0, letters = 0; i < run->actions; i++) {
		struct action action = pick_action(quiz, &arena, run, &letters);
		u64 highest = quiz_stats(&arena).highest_byte;
		u64 offset = quiz_apply(&arena, action);
		struct short_text label = action_text(action);

		fprintf(quiz->sheet, action.size ? "  %-13s _____\n" : "  %s\n", label.text);
		fprintf(quiz->answers, "%s: %s\n", label.text, arena.explanation);
		view_draw(arena.view, VIEW_STRUCTURE);
		fputc('\n', quiz->answers);
		if (!action.size)
			continue;
		text_add(&offsets, "%s%c %s", i ? ", " : "", 'a' + action.letter,
			 offset_text(offset).text);
		run->reused += offset < highest;
		run->skipped += offset == highest && quiz_stats(&arena).now.free_bytes;
	}
	run->stats = quiz_stats(&arena);
	alloclab_each(arena.lab, ALLOCLAB_WALK_EVENTS, count_returned_slab, run);

	fprintf(quiz->sheet,
		"\n2. Give %s at the end.\n\n"
		"3. How many bytes inside the live blocks does rounding then waste?\n",
		run->structure);
	fprintf(quiz->answers, "1. %s\n\n2.\n", buffer);
	view_draw(arena.view, VIEW_MAP | VIEW_STRUCTURE);
	fprintf(quiz->answers, "\n3. %llu granted - %llu asked for = %llu bytes\n",
		run->stats.now.granted_bytes, run->stats.now.requested_bytes,
		run->stats.now.granted_bytes - run->stats.now.requested_bytes);
	quiz_close(&arena);
}

bool quiz_on_bitmap(struct quiz *quiz)
{
	u64 chunk = 8 << pick(quiz, 0, 2), chunks = 24;
	struct run run = {
		.actions = 10, .least = chunk / 2, .most = 6 * chunk, .structure = "the bitmap"
	};

	fprintf(quiz->sheet,
		"An empty arena of %llu bytes is cut into %llu chunks of %llu bytes. A bitmap has a\n"
		"bit for each, lowest address first, 1 if it is in use. A request is rounded up\n"
		"to whole chunks, and takes the lowest run of free ones that is long enough.\n",
		chunks * chunk, chunks, chunk);
	solve(quiz, &run, chunks * chunk, short_printf("bitmap:align=8,chunk=%llu", chunk).text);
	return run.reused >= 2 && run.skipped && run.stats.failed <= 1;
}

bool quiz_on_buddy(struct quiz *quiz)
{
	u64 min = 16 << pick(quiz, 0, 1), size = 32 * min;
	struct run run = { .actions = 10,
			   .least = min / 2,
			   .most = 5 * min,
			   .structure = "the free blocks of each size" };

	fprintf(quiz->sheet,
		"A buddy allocator has an empty arena of %llu bytes, and its smallest block is\n"
		"%llu bytes. A request is rounded up to a power of two. It takes the smallest free\n"
		"block that is large enough, the lowest if there are several, and halves it as\n"
		"often as it can, keeping the low half. A freed block merges with its free buddy\n"
		"at once.\n",
		size, min);
	solve(quiz, &run, size, short_printf("buddy:min=%llu", min).text);
	return run.stats.merges >= 2 && run.stats.frees >= 3 && run.stats.live_blocks >= 3 &&
	       run.stats.failed <= 1;
}

bool quiz_on_slab(struct quiz *quiz)
{
	struct run run = { .actions = MAX_ACTIONS,
			   .least = 10,
			   .most = 64,
			   .structure = "each slab's class and bitmap" };

	fputs("A slab allocator has an empty arena of 1024 bytes, and classes of 16, 32 and 64\n"
	      "bytes. A slab is 128 bytes, all of them slots. Each class has a list of its\n"
	      "partly used slabs; a slab joins the front of it when it is new, or when it stops\n"
	      "being full. A request takes the lowest free slot of the first slab on that list.\n"
	      "If the list is empty, the lowest free 128 bytes of the arena become a new slab.\n"
	      "A slab that becomes empty goes back to the arena at once.\n",
	      quiz->sheet);
	solve(quiz, &run, 1024, "slab:slab=128,large=freelist");
	return run.slabs_returned && run.stats.frees >= 3 && run.stats.live_blocks >= 4 &&
	       run.stats.highest_byte > 256;
}
