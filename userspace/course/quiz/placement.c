// SPDX-License-Identifier: GPL-2.0
/* The exercises on bitmap, buddy and slab: say where each request of a short run lands. */
#include "course/quiz/desk.h"

#define MOST_MOVES 12

struct run {
	int moves;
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
static struct move draw_move(struct draft *draft, const struct desk *desk, const struct run *run,
			     int *letters)
{
	if (*letters >= 3 && pick(draft, 0, 1)) {
		int letter = pick(draft, 0, *letters - 1);

		if (desk->offsets[letter] != ALLOCLAB_NONE)
			return (struct move){ letter };
	}
	return (struct move){ (*letters)++, pick(draft, run->least, run->most) };
}

static int count_returned_slab(const union alloclab_record *record, void *run)
{
	((struct run *)run)->slabs_returned += record->event.type == ALLOCLAB_EVENT_SLAB_SHRINK;
	return 0;
}

/* Sets the questions, works them on the desk, and closes it. */
static void work(struct draft *draft, struct desk *desk, struct run *run)
{
	char buffer[32 * MOST_MOVES];
	struct text offsets = text_in(buffer, sizeof(buffer));

	fputs("\n1. Give each new block's offset, or \"fails\".\n\n", draft->sheet);
	for (int i = 0, letters = 0; i < run->moves; i++) {
		struct move move = draw_move(draft, desk, run, &letters);
		u64 highest = desk_stats(desk).highest_byte;
		u64 offset = desk_move(desk, move);
		struct short_text phrase = move_phrase(move);

		fprintf(draft->sheet, move.size ? "  %-13s _____\n" : "  %s\n", phrase.text);
		fprintf(draft->answers, "%s: %s\n", phrase.text, desk->explanation);
		view_draw(desk->view, VIEW_STRUCTURE);
		fputc('\n', draft->answers);
		if (!move.size)
			continue;
		text_add(&offsets, "%s%c %s", i ? ", " : "", 'a' + move.letter,
			 offset_phrase(offset).text);
		run->reused += offset < highest;
		run->skipped += offset == highest && desk_stats(desk).now.free_bytes;
	}
	run->stats = desk_stats(desk);
	alloclab_each(desk->lab, ALLOCLAB_WALK_EVENTS, count_returned_slab, run);

	fprintf(draft->sheet,
		"\n2. Give %s at the end.\n\n"
		"3. How many bytes inside the live blocks does rounding then waste?\n",
		run->structure);
	fprintf(draft->answers, "1. %s\n\n2.\n", buffer);
	view_draw(desk->view, VIEW_MAP | VIEW_STRUCTURE);
	fprintf(draft->answers, "\n3. %llu granted - %llu asked for = %llu bytes\n",
		run->stats.now.granted_bytes, run->stats.now.requested_bytes,
		run->stats.now.granted_bytes - run->stats.now.requested_bytes);
	desk_close(desk);
}

bool quiz_on_bitmap(struct draft *draft)
{
	u64 chunk = 8 << pick(draft, 0, 2), chunks = 24;
	struct run run = {
		.moves = 10, .least = chunk / 2, .most = 6 * chunk, .structure = "the bitmap"
	};
	struct desk desk;

	fprintf(draft->sheet,
		"An empty arena of %llu bytes is cut into %llu chunks of %llu bytes. A bitmap has a\n"
		"bit for each, lowest address first, 1 if it is in use. A request is rounded up\n"
		"to whole chunks, and takes the lowest run of free ones that is long enough.\n",
		chunks * chunk, chunks, chunk);
	desk_open(&desk, draft->answers, chunks * chunk, "bitmap:align=8,chunk=%llu", chunk);
	work(draft, &desk, &run);
	return run.reused >= 2 && run.skipped && run.stats.failed <= 1;
}

bool quiz_on_buddy(struct draft *draft)
{
	u64 min = 16 << pick(draft, 0, 1), size = 32 * min;
	struct run run = { .moves = 10,
			   .least = min / 2,
			   .most = 5 * min,
			   .structure = "the free blocks of each size" };
	struct desk desk;

	fprintf(draft->sheet,
		"A buddy allocator has an empty arena of %llu bytes, and its smallest block is\n"
		"%llu bytes. A request is rounded up to a power of two. It takes the smallest free\n"
		"block that is large enough, the lowest if there are several, and halves it as\n"
		"often as it can, keeping the low half. A freed block merges with its free buddy\n"
		"at once.\n",
		size, min);
	desk_open(&desk, draft->answers, size, "buddy:min=%llu", min);
	work(draft, &desk, &run);
	return run.stats.merges >= 2 && run.stats.frees >= 3 && run.stats.live_blocks >= 3 &&
	       run.stats.failed <= 1;
}

bool quiz_on_slab(struct draft *draft)
{
	struct run run = { .moves = MOST_MOVES,
			   .least = 10,
			   .most = 64,
			   .structure = "each slab's class and bitmap" };
	struct desk desk;

	fputs("A slab allocator has an empty arena of 1024 bytes, and classes of 16, 32 and 64\n"
	      "bytes. A slab is 128 bytes, all of them slots. Each class has a list of its\n"
	      "partly used slabs; a slab joins the front of it when it is new, or when it stops\n"
	      "being full. A request takes the lowest free slot of the first slab on that list.\n"
	      "If the list is empty, the lowest free 128 bytes of the arena become a new slab.\n"
	      "A slab that becomes empty goes back to the arena at once.\n",
	      draft->sheet);
	desk_open(&desk, draft->answers, 1024, "slab:slab=128,large=freelist");
	work(draft, &desk, &run);
	return run.slabs_returned && run.stats.frees >= 3 && run.stats.live_blocks >= 4 &&
	       run.stats.highest_byte > 256;
}
