// SPDX-License-Identifier: GPL-2.0
/* Draws an object graph, prints it, and builds it in a collector's arena. */
#include "course/quiz/sketch.h"

const char *object_name(int object)
{
	static const char *const names[SKETCH_OBJECTS] = { "A", "B", "C", "D", "E", "F", "G", "H" };

	return object == SKETCH_NIL ? "nil" : names[object];
}

void sketch_draw(struct sketch *sketch, struct draft *draft, int objects)
{
	sketch->objects = objects;
	for (int root = 0; root < SKETCH_ROOTS; root++)
		sketch->roots[root] = pick(draft, 0, objects - 1);
	for (int object = 0; object < objects; object++) {
		sketch->bytes[object] = 4 + 8 * pick(draft, 0, 3);
		for (int slot = 0; slot < SKETCH_SLOTS; slot++) {
			int other = (object + pick(draft, 1, objects - 1)) % objects;

			sketch->slots[object][slot] = pick(draft, 0, 2) ? other : SKETCH_NIL;
		}
	}
}

/* While the graph is being linked, each object has a root of its own. */
static u64 scaffold(int object)
{
	return object == SKETCH_NIL ? ALLOCLAB_NONE : (u64)(SKETCH_ROOTS + object);
}

static void let(struct desk *desk, u64 root, u64 source)
{
	desk_run(desk, (struct alloclab_request){ ALLOCLAB_LET, .root = root, .source = source });
}

static void set(struct desk *desk, u64 root, u64 slot, u64 source)
{
	struct alloclab_request request = { ALLOCLAB_SET, .root = root, .slot = slot,
					    .source = source };

	desk_run(desk, request);
}

void sketch_build(struct sketch *sketch, struct desk *desk)
{
	for (int object = 0; object < sketch->objects; object++) {
		struct alloclab_request request = { ALLOCLAB_NEW, .root = scaffold(object),
						    .size = sketch->bytes[object],
						    .refs = SKETCH_SLOTS };
		struct alloclab_result made = desk_run(desk, request);

		desk->offsets[object] = made.offset;
		sketch->sizes[object] = made.size;
	}
	for (int object = 0; object < sketch->objects; object++)
		for (int slot = 0; slot < SKETCH_SLOTS; slot++)
			set(desk, scaffold(object), slot, scaffold(sketch->slots[object][slot]));
	for (int root = 0; root < SKETCH_ROOTS; root++)
		let(desk, root, scaffold(sketch->roots[root]));
	for (int object = 0; object < sketch->objects; object++)
		let(desk, scaffold(object), ALLOCLAB_NONE);
}

void sketch_print(const struct sketch *sketch, const struct desk *desk, FILE *out)
{
	fputs("  roots:", out);
	for (int root = 0; root < SKETCH_ROOTS; root++)
		fprintf(out, "%s %c -> %s", root ? "," : "", 'p' + root,
			object_name(sketch->roots[root]));
	fprintf(out, "\n\n  object  slot 0  slot 1%s\n", desk ? "  offset  size" : "");
	for (int object = 0; object < sketch->objects; object++) {
		fprintf(out, "  %6s  %6s  %6s", object_name(object),
			object_name(sketch->slots[object][0]),
			object_name(sketch->slots[object][1]));
		if (desk)
			fprintf(out, "  %6llu  %4llu", desk->offsets[object],
				sketch->sizes[object]);
		fputc('\n', out);
	}
}
