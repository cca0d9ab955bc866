// SPDX-License-Identifier: GPL-2.0
/* The exercise on reference counts: follow them through some assignments, and find the leak. */
#include "course/quiz/objects.h"

#define OBJECTS	    6
#define ASSIGNMENTS 5

/* Each object's count; 0 once it is freed. */
struct counts {
	const struct quiz_arena *arena;
	u32 of[OBJECTS];
};

static int note_count(const union alloclab_record *record, void *arg)
{
	struct counts *counts = arg;

	counts->of[quiz_letter_at(counts->arena, record->extent.offset)] = record->extent.count;
	return 0;
}

static struct counts read_counts(const struct quiz_arena *arena)
{
	struct counts counts = { arena };

	alloclab_each(arena->lab, ALLOCLAB_WALK_BLOCKS, note_count, &counts);
	return counts;
}

/* `p = nil`, `p = q.1`, `p.0 = q` or `p.0 = nil`. */
static struct alloclab_request pick_assignment(struct quiz *quiz, struct short_text *label)
{
	static const u8 ops[] = { ALLOCLAB_LET, ALLOCLAB_GET, ALLOCLAB_SET, ALLOCLAB_SET };
	int root = pick(quiz, 0, QUIZ_ROOTS - 1);
	u8 op = ops[pick(quiz, 0, ARRAY_SIZE(ops) - 1)];
	int slot = pick(quiz, 0, QUIZ_SLOTS - 1);
	int source = pick(quiz, 0, QUIZ_ROOTS - 1);
	bool nil = op == ALLOCLAB_LET || (op == ALLOCLAB_SET && pick(quiz, 0, 1));

	if (op == ALLOCLAB_LET)
		*label = short_printf("%c = nil", 'p' + root);
	else if (op == ALLOCLAB_GET)
		*label = short_printf("%c = %c.%d", 'p' + root, 'p' + source, slot);
	else
		*label = short_printf(nil ? "%c.%d = nil" : "%c.%d = %c", 'p' + root, slot,
				      'p' + source);
	return (struct alloclab_request){ op, .root = root, .slot = slot,
					  .source = nil ? ALLOCLAB_NONE : (u64)source };
}

static void print_heading(FILE *out)
{
	fprintf(out, "  %-12s", "");
	for (int object = 0; object < OBJECTS; object++)
		fprintf(out, " %3s", object_name(object));
	fputc('\n', out);
}

/* Prints a blank row on the sheet, and the counts with what changed among the answers. */
static void print_row(struct quiz *quiz, const char *label, const struct counts *before,
		      const struct counts *after)
{
	const char *separator = "    ";

	fprintf(quiz->sheet, "  %-12s", label);
	fprintf(quiz->answers, "  %-12s", label);
	for (int object = 0; object < OBJECTS; object++) {
		fputs(" ___", quiz->sheet);
		fprintf(quiz->answers, after->of[object] ? " %3u" : "   -", after->of[object]);
	}
	for (int object = 0; object < OBJECTS; object++) {
		int change = after->of[object] - before->of[object];

		if (!change)
			continue;
		fprintf(quiz->answers, "%s%s %+d%s", separator, object_name(object), change,
			after->of[object] ? "" : " and is freed");
		separator = ", ";
	}
	fputc('\n', quiz->sheet);
	fputc('\n', quiz->answers);
}

/* The leaked objects are those that a trace now frees. Returns how many there are. */
static int answer_leak(FILE *out, struct quiz_arena *arena)
{
	struct counts before = read_counts(arena), after;
	int leaked = 0;

	quiz_run(arena, (struct alloclab_request){ ALLOCLAB_COLLECT });
	after = read_counts(arena);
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
static bool solve(struct quiz *quiz, struct quiz_arena *arena)
{
	struct counts counts = read_counts(arena), before;

	print_heading(quiz->sheet);
	print_heading(quiz->answers);
	print_row(quiz, "at the start", &counts, &counts);
	for (int i = 0; i < ASSIGNMENTS; i++) {
		struct short_text label;

		before = counts;
		if (quiz_run(arena, pick_assignment(quiz, &label)).status)
			return false;
		counts = read_counts(arena);
		if (!memcmp(before.of, counts.of, sizeof(counts.of)))
			return false;
		print_row(quiz, label.text, &before, &counts);
	}
	return true;
}

bool quiz_on_refcount(struct quiz *quiz)
{
	struct graph graph = pick_graph(quiz, OBJECTS);
	struct quiz_arena arena;
	bool good;

	quiz_open(&arena, quiz->answers, 1024, "refcount:cycles=on");
	build_graph(&graph, &arena);
	fputs("Each object counts the roots and slots that point to it. When its count falls to\n"
	      "zero it is freed at once, and its own slots stop counting.\n\n",
	      quiz->sheet);
	print_graph(&graph, NULL, quiz->sheet);
	fputs("\n1. Give the counts after each assignment, with - for a freed object. `p.0` is\n"
	      "   slot 0 of the object that p points to.\n\n",
	      quiz->sheet);
	fputs("1.\n", quiz->answers);
	good = graph.marked.count == OBJECTS && solve(quiz, &arena) &&
	       quiz_stats(&arena).freed_objects >= 2 && answer_leak(quiz->answers, &arena);
	fputs("\n2. Which objects are garbage at the end, yet will never be freed? Why?\n",
	      quiz->sheet);
	quiz_close(&arena);
	graph_free(&graph);
	return good;
}
