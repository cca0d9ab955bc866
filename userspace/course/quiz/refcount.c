// SPDX-License-Identifier: GPL-2.0
/* The exercise on reference counts: follow them through some assignments, and find the leak. */
#include "course/quiz/sketch.h"

#define OBJECTS	    6
#define ASSIGNMENTS 5

/* Each object's count; 0 once it is freed. */
struct counts {
	const struct desk *desk;
	u32 of[OBJECTS];
};

static int note_count(const union alloclab_record *record, void *arg)
{
	struct counts *counts = arg;

	counts->of[desk_letter_at(counts->desk, record->extent.offset)] = record->extent.count;
	return 0;
}

static struct counts read_counts(const struct desk *desk)
{
	struct counts counts = { desk };

	alloclab_each(desk->lab, ALLOCLAB_WALK_BLOCKS, note_count, &counts);
	return counts;
}

/* `p = nil`, `p = q.1`, `p.0 = q` or `p.0 = nil`. */
static struct alloclab_request draw_assignment(struct draft *draft, struct short_text *phrase)
{
	struct text text = text_in(phrase->text, sizeof(phrase->text));
	struct alloclab_request request = { .root = pick(draft, 0, SKETCH_ROOTS - 1) };
	char source[4] = "nil";

	request.op =
		(u8[]){ ALLOCLAB_LET, ALLOCLAB_GET, ALLOCLAB_SET, ALLOCLAB_SET }[pick(draft, 0, 3)];
	request.slot = pick(draft, 0, SKETCH_SLOTS - 1);
	request.source = pick(draft, 0, SKETCH_ROOTS - 1);
	if (request.op == ALLOCLAB_LET || (request.op == ALLOCLAB_SET && pick(draft, 0, 1)))
		request.source = ALLOCLAB_NONE;
	else
		snprintf(source, sizeof(source), "%c", 'p' + (int)request.source);

	text_add(&text, "%c", 'p' + (int)request.root);
	if (request.op == ALLOCLAB_SET)
		text_add(&text, ".%llu", request.slot);
	text_add(&text, " = %s", source);
	if (request.op == ALLOCLAB_GET)
		text_add(&text, ".%llu", request.slot);
	return request;
}

static void print_heading(FILE *out)
{
	fprintf(out, "  %-12s", "");
	for (int object = 0; object < OBJECTS; object++)
		fprintf(out, " %3s", object_name(object));
	fputc('\n', out);
}

/* Prints a blank row on the sheet, and the counts with what changed among the answers. */
static void print_row(struct draft *draft, const char *label, const struct counts *before,
		      const struct counts *after)
{
	const char *separator = "    ";

	fprintf(draft->sheet, "  %-12s", label);
	fprintf(draft->answers, "  %-12s", label);
	for (int object = 0; object < OBJECTS; object++) {
		fputs(" ___", draft->sheet);
		fprintf(draft->answers, after->of[object] ? " %3u" : "   -", after->of[object]);
	}
	for (int object = 0; object < OBJECTS; object++) {
		int change = after->of[object] - before->of[object];

		if (!change)
			continue;
		fprintf(draft->answers, "%s%s %+d%s", separator, object_name(object), change,
			after->of[object] ? "" : " and is freed");
		separator = ", ";
	}
	fputc('\n', draft->sheet);
	fputc('\n', draft->answers);
}

/* What a tracing pass frees, the counts had kept for nothing. Returns how many that is. */
static int answer_leak(FILE *out, struct desk *desk)
{
	struct counts before = read_counts(desk), after;
	int leaked = 0;

	desk_run(desk, (struct alloclab_request){ ALLOCLAB_COLLECT });
	after = read_counts(desk);
	fputs("\n2. ", out);
	for (int object = 0; object < OBJECTS; object++)
		if (before.of[object] && !after.of[object])
			fprintf(out, "%s%s", leaked++ ? ", " : "", object_name(object));
	fputs(". No root reaches them, but each is in a cycle or hangs from one,\n"
	      "   so its count never falls to zero.\n",
	      out);
	return leaked;
}

/* Returns whether every assignment was legal and changed a count. */
static bool work(struct draft *draft, struct desk *desk)
{
	struct counts counts = read_counts(desk), before;

	print_heading(draft->sheet);
	print_heading(draft->answers);
	print_row(draft, "at the start", &counts, &counts);
	for (int i = 0; i < ASSIGNMENTS; i++) {
		struct short_text phrase;

		before = counts;
		if (desk_run(desk, draw_assignment(draft, &phrase)).status)
			return false;
		counts = read_counts(desk);
		if (!memcmp(before.of, counts.of, sizeof(counts.of)))
			return false;
		print_row(draft, phrase.text, &before, &counts);
	}
	return true;
}

bool quiz_on_refcount(struct draft *draft)
{
	struct sketch sketch;
	struct desk desk;
	bool good;

	sketch_draw(&sketch, draft, OBJECTS);
	desk_open(&desk, draft->answers, 1024, "refcount:cycles=on");
	sketch_build(&sketch, &desk);
	desk_run(&desk, (struct alloclab_request){ ALLOCLAB_COLLECT });

	fputs("Each object counts the roots and slots that point to it. When its count falls to\n"
	      "zero it is freed at once, and its own slots stop counting.\n\n",
	      draft->sheet);
	sketch_print(&sketch, NULL, draft->sheet);
	fputs("\n1. Give the counts after each assignment, with - for a freed object. `p.0` is\n"
	      "   slot 0 of the object that p points to.\n\n",
	      draft->sheet);
	fputs("1.\n", draft->answers);
	good = desk_stats(&desk).live_objects == OBJECTS && work(draft, &desk) &&
	       desk_stats(&desk).freed_objects >= 2 && answer_leak(draft->answers, &desk);
	fputs("\n2. Which objects are garbage at the end, yet will never be freed? Why?\n",
	      draft->sheet);
	desk_close(&desk);
	return good;
}
