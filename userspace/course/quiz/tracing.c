// SPDX-License-Identifier: GPL-2.0
/* The exercise on tracing: one heap, collected by mark-sweep, by compaction and by copying. */
#include "course/quiz/sketch.h"

#define HEAP_SIZE 512

/* A collection, as its events tell it. */
struct story {
	struct desk desk;
	const struct sketch *sketch;
	FILE *out;
	bool reached[SKETCH_OBJECTS];
	int order[SKETCH_OBJECTS]; /* in which objects were first marked, or copied */
	int count;
	u64 moved_to[SKETCH_OBJECTS];
};

static int follow(const union alloclab_record *record, void *arg)
{
	const struct alloclab_event *event = &record->event;
	bool copy = event->type == ALLOCLAB_EVENT_COPY;
	struct story *story = arg;
	int object = desk_letter_at(&story->desk, copy ? event->other : event->offset);

	if (object < 0 || (!copy && event->type != ALLOCLAB_EVENT_MARK))
		return 0;
	if (!story->reached[object])
		story->order[story->count++] = object;
	story->reached[object] = true;
	story->moved_to[object] = event->offset;
	return 0;
}

/* The caller closes story->desk. */
static void collect(struct story *story, struct sketch *sketch, FILE *out, u64 size,
		    const char *spec)
{
	*story = (struct story){ .sketch = sketch, .out = out };
	desk_open(&story->desk, out, size, "%s", spec);
	sketch_build(sketch, &story->desk);
	desk_run(&story->desk, (struct alloclab_request){ ALLOCLAB_COLLECT });
	alloclab_each(story->desk.lab, ALLOCLAB_WALK_EVENTS, follow, story);
}

/* Names the first root or slot that leads to the object, in the order in which they are scanned. */
static void print_path(const struct story *story, int object)
{
	const struct sketch *sketch = story->sketch;

	for (int root = 0; root < SKETCH_ROOTS; root++) {
		if (sketch->roots[root] == object) {
			fprintf(story->out, "root %c", 'p' + root);
			return;
		}
	}
	for (int i = 0; i < story->count * SKETCH_SLOTS; i++) {
		int holder = story->order[i / SKETCH_SLOTS], slot = i % SKETCH_SLOTS;

		if (sketch->slots[holder][slot] == object) {
			fprintf(story->out, "slot %d of %s", slot, object_name(holder));
			return;
		}
	}
}

static int print_hole(const union alloclab_record *record, void *out)
{
	fprintf(out, "   %3llu bytes at %llu\n", record->extent.size, record->extent.offset);
	return 0;
}

static void answer_sweep(const struct story *story)
{
	fputs("1. No path from a root leads to", story->out);
	for (int object = 0; object < SKETCH_OBJECTS; object++)
		if (!story->reached[object])
			fprintf(story->out, " %s", object_name(object));
	fputs(".\n\n2. The live objects stay where they are, and leave these holes:\n", story->out);
	alloclab_each(story->desk.lab, ALLOCLAB_WALK_FREELIST, print_hole, story->out);
}

static void answer_compaction(const struct story *story)
{
	fputs("\n3. Each live object slides down by the size of the garbage below it:\n",
	      story->out);
	for (int object = 0; object < SKETCH_OBJECTS; object++)
		if (story->reached[object])
			fprintf(story->out, "   %s  %3llu - %3llu = %3llu\n", object_name(object),
				story->desk.offsets[object],
				story->desk.offsets[object] - story->moved_to[object],
				story->moved_to[object]);
}

static void answer_copying(const struct story *story)
{
	fputs("\n4. Each object is copied when it is first found:\n", story->out);
	for (int i = 0; i < story->count; i++) {
		int object = story->order[i];

		fprintf(story->out, "   %s to %3llu, found through ", object_name(object),
			story->moved_to[object] - HEAP_SIZE);
		print_path(story, object);
		fputc('\n', story->out);
	}
}

static void ask(FILE *out, const struct story *story)
{
	fprintf(out, "A heap of %d bytes holds these objects, and the rest of it is free.\n\n",
		HEAP_SIZE);
	sketch_print(story->sketch, &story->desk, out);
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

/* Garbage that something still points to is what sets tracing apart from counting. */
static bool has_linked_garbage(const struct story *story)
{
	for (int i = 0; i < SKETCH_OBJECTS * SKETCH_SLOTS; i++) {
		int target = story->sketch->slots[i / SKETCH_SLOTS][i % SKETCH_SLOTS];

		if (target != SKETCH_NIL && !story->reached[target])
			return true;
	}
	return false;
}

bool quiz_on_tracing(struct draft *draft)
{
	struct sketch sketch;
	struct story story;

	sketch_draw(&sketch, draft, SKETCH_OBJECTS);
	collect(&story, &sketch, draft->answers, HEAP_SIZE, "marksweep:heap=freelist");
	ask(draft->sheet, &story);
	answer_sweep(&story);
	desk_close(&story.desk);
	if (story.count != 5 || !has_linked_garbage(&story))
		return false;

	collect(&story, &sketch, draft->answers, HEAP_SIZE, "compact");
	answer_compaction(&story);
	desk_close(&story.desk);

	collect(&story, &sketch, draft->answers, 2 * HEAP_SIZE, "copying");
	answer_copying(&story);
	desk_close(&story.desk);
	return true;
}
