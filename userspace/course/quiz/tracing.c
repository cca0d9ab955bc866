// SPDX-License-Identifier: GPL-2.0
/* The exercise on tracing: one heap, collected by mark-sweep, by compaction and by copying. */
#include "course/quiz/objects.h"

#define HEAP_SIZE 512
#define OBJECTS	  8

/* A collection, as its events record it. */
struct collection {
	struct quiz_arena arena;
	bool reached[OBJECTS];
	u32 order[OBJECTS]; /* in which objects were first marked, or copied */
	int count;
	u64 moved_to[OBJECTS];
};

static int note_event(const union alloclab_record *record, void *arg)
{
	const struct alloclab_event *event = &record->event;
	bool copy = event->type == ALLOCLAB_EVENT_COPY;
	struct collection *gc = arg;
	int object = quiz_letter_at(&gc->arena, copy ? event->other : event->offset);

	if (object < 0 || (!copy && event->type != ALLOCLAB_EVENT_MARK))
		return 0;
	if (!gc->reached[object])
		gc->order[gc->count++] = object;
	gc->reached[object] = true;
	gc->moved_to[object] = event->offset;
	return 0;
}

/* The caller closes gc->arena. */
static void collect(struct collection *gc, const struct graph *graph, FILE *out, u64 size,
		    const char *spec)
{
	*gc = (struct collection){ 0 };
	quiz_open(&gc->arena, out, size, spec);
	build_graph(graph, &gc->arena);
	quiz_run(&gc->arena, (struct alloclab_request){ ALLOCLAB_COLLECT });
	alloclab_each(gc->arena.lab, ALLOCLAB_WALK_EVENTS, note_event, gc);
}

/* Names the first root or slot that leads to the object, in the order in which they are scanned. */
static struct short_text first_edge(const struct collection *gc, const struct graph *graph,
				    u32 object)
{
	int i = 0;

	for (int root = 0; root < QUIZ_ROOTS; root++)
		if (graph->roots.items[root] == object)
			return short_printf("root %c", 'p' + root);
	while (graph_object(graph, gc->order[i / QUIZ_SLOTS])->slots[i % QUIZ_SLOTS] != object)
		i++;
	return short_printf("slot %d of %s", i % QUIZ_SLOTS,
			    object_name(gc->order[i / QUIZ_SLOTS]));
}

static void ask(FILE *out, const struct graph *graph, const struct quiz_arena *arena)
{
	fprintf(out, "A heap of %d bytes holds these objects, and the rest of it is free.\n\n",
		HEAP_SIZE);
	print_graph(graph, arena, out);
	fputs("\nEach question starts from this heap.\n\n"
	      "1. Which objects are garbage?\n\n"
	      "2. Mark-sweep runs, and neighbouring holes merge. Give each hole's offset and size.\n\n"
	      "3. Mark-compact slides the live objects down to offset 0, in order. Give their\n"
	      "   new offsets.\n\n"
	      "4. Cheney's collector copies them to an empty space: first what the roots point\n"
	      "   to, in order, and then what each copy's slots point to, breadth first. Give the\n"
	      "   order of the copies, and their offsets in that space.\n",
	      out);
}

static int print_hole(const union alloclab_record *record, void *out)
{
	fprintf(out, "   %3llu bytes at %llu\n", record->extent.size, record->extent.offset);
	return 0;
}

/* The sheet is written here too, since it shows where this arena put the objects. */
static void answer_sweep(const struct graph *graph, struct quiz *quiz)
{
	FILE *out = quiz->answers;
	struct collection gc;

	collect(&gc, graph, out, HEAP_SIZE, "marksweep:heap=freelist");
	ask(quiz->sheet, graph, &gc.arena);
	fputs("1. No path from a root leads to", out);
	for (int i = 0; i < OBJECTS; i++)
		if (!gc.reached[i])
			fprintf(out, " %s", object_name(i));
	fputs(".\n\n2. The live objects stay where they are, and leave these holes:\n", out);
	alloclab_each(gc.arena.lab, ALLOCLAB_WALK_FREELIST, print_hole, out);
	quiz_close(&gc.arena);
}

static void answer_compaction(const struct graph *graph, FILE *out)
{
	struct collection gc;

	collect(&gc, graph, out, HEAP_SIZE, "compact");
	fputs("\n3. Each live object slides down by the size of the garbage below it:\n", out);
	for (int i = 0; i < OBJECTS; i++)
		if (gc.reached[i])
			fprintf(out, "   %s  %3llu - %3llu = %3llu\n", object_name(i),
				gc.arena.offsets[i], gc.arena.offsets[i] - gc.moved_to[i],
				gc.moved_to[i]);
	quiz_close(&gc.arena);
}

static void answer_copying(const struct graph *graph, FILE *out)
{
	struct collection gc;

	collect(&gc, graph, out, 2 * HEAP_SIZE, "copying");
	fputs("\n4. Each object is copied when it is first found:\n", out);
	for (const u32 *object = gc.order; object < gc.order + gc.count; object++)
		fprintf(out, "   %s to %3llu, found through %s\n", object_name(*object),
			gc.moved_to[*object] - HEAP_SIZE, first_edge(&gc, graph, *object).text);
	quiz_close(&gc.arena);
}

/* Garbage that something still points to is what sets tracing apart from counting. */
static bool has_linked_garbage(const struct graph *graph)
{
	for (int i = 0; i < OBJECTS * QUIZ_SLOTS; i++) {
		u32 target = graph_object(graph, i / QUIZ_SLOTS)->slots[i % QUIZ_SLOTS];

		if (target != GRAPH_NIL && !graph_object(graph, target)->marked)
			return true;
	}
	return false;
}

bool quiz_on_tracing(struct quiz *quiz)
{
	struct graph graph = pick_graph(quiz, OBJECTS);
	bool good = graph.marked.count == 5 && has_linked_garbage(&graph);

	if (good) {
		answer_sweep(&graph, quiz);
		answer_compaction(&graph, quiz->answers);
		answer_copying(&graph, quiz->answers);
	}
	graph_free(&graph);
	return good;
}
