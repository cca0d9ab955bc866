/* SPDX-License-Identifier: GPL-2.0 */
/* The small object graphs of the exercises on collectors. Objects are A, B...; roots are p, q... */
#ifndef ALLOCLAB_QUIZ_OBJECTS_H
#define ALLOCLAB_QUIZ_OBJECTS_H

#include "course/quiz/arena.h"
#include "util/graph.h"

#define QUIZ_ROOTS 3
#define QUIZ_SLOTS 2

/* At most 8 objects, of which the reachable ones are marked. The caller frees it. */
struct graph pick_graph(struct quiz *quiz, u32 objects);
/* Makes the objects in order, links them, and leaves only the graph's roots. */
void build_graph(const struct graph *graph, struct quiz_arena *arena);
/* With an arena, the table has each object's place too. */
void print_graph(const struct graph *graph, const struct quiz_arena *arena, FILE *out);

/* "A", or "nil". */
const char *object_name(u32 object);

#endif
