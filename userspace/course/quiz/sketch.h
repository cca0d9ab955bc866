/* SPDX-License-Identifier: GPL-2.0 */
/* The small object graphs of the exercises on collectors. Objects are A, B...; roots are p, q... */
#ifndef ALLOCLAB_QUIZ_SKETCH_H
#define ALLOCLAB_QUIZ_SKETCH_H

#include "course/quiz/desk.h"

#define SKETCH_OBJECTS 8
#define SKETCH_ROOTS   3
#define SKETCH_SLOTS   2
#define SKETCH_NIL     (-1)

struct sketch {
	int objects;
	int roots[SKETCH_ROOTS];
	int slots[SKETCH_OBJECTS][SKETCH_SLOTS];
	u64 bytes[SKETCH_OBJECTS]; /* of data */
	u64 sizes[SKETCH_OBJECTS]; /* as granted, once it is built */
};

void sketch_draw(struct sketch *sketch, struct draft *draft, int objects);
/* Makes the objects in order, links them, and leaves only the sketch's roots. */
void sketch_build(struct sketch *sketch, struct desk *desk);
/* With a desk, the table has each object's place too. */
void sketch_print(const struct sketch *sketch, const struct desk *desk, FILE *out);

/* "A", or "nil". */
const char *object_name(int object);

#endif
