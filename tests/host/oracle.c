// SPDX-License-Identifier: GPL-2.0
/* Explicit freeing, against a model that traces the whole heap after every step. */
#include "../common/test.h"
#include "input/read/source.h"

#define ROOTS 6
#define SLOTS 2
/* Enough for several of the oracle's traces. */
#define LINES 15000

/* An object is known by the line that made it; 0 is nil. */
struct model {
	u32 roots[ROOTS];
	u32 slots[LINES + 1][SLOTS];
	u32 last_reached[LINES + 1]; /* the last line after which it was reachable */
};

static void reach(struct model *model, u32 object, u32 line)
{
	if (!object || model->last_reached[object] == line)
		return;
	model->last_reached[object] = line;
	for (int i = 0; i < SLOTS; i++)
		reach(model, model->slots[object][i], line);
}

static void write_line(struct model *model, u32 line, u64 *random, FILE *out)
{
	u32 a = line <= ROOTS ? line - 1 : random_below(random, ROOTS);
	u32 b = random_below(random, ROOTS), slot = random_below(random, SLOTS);
	u32 kind = line <= ROOTS ? 0 : random_below(random, 8);

	if (kind < 2) {
		fprintf(out, "new r%u refs=%d\n", a, SLOTS);
		model->roots[a] = line;
	} else if (kind < 6 && model->roots[a]) {
		fprintf(out, "set r%u.%u r%u\n", a, slot, b);
		model->slots[model->roots[a]][slot] = model->roots[b];
	} else if (kind == 6 && model->roots[b]) {
		fprintf(out, "let r%u r%u.%u\n", a, b, slot);
		model->roots[a] = model->slots[model->roots[b]][slot];
	} else {
		fprintf(out, "let r%u r%u\n", a, b);
		model->roots[a] = model->roots[b];
	}
	for (int i = 0; i < ROOTS; i++)
		reach(model, model->roots[i], line);
}

static void check_steps(const struct model *model, const struct step *steps, size_t count)
{
	u32 *objects __free(free) =
		xcalloc(LINES, sizeof(*objects)); /* by the name of their block */
	u32 line = 0, frees = 0;

	for (const struct step *step = steps; step < steps + count; step++) {
		if (step->op == ALLOCLAB_FREE) {
			assert_int_equal(step->line, model->last_reached[objects[step->name]] + 1);
			assert_true(step->line >= line);
			objects[step->name] = 0;
			frees++;
			continue;
		}
		assert_int_equal(!objects[step->name], step->op == ALLOCLAB_ALLOC);
		objects[step->name] = objects[step->name] ?: step->line;
		line = step->line;
	}
	for (u32 name = 0; name < LINES; name++)
		assert_true(!objects[name] || model->last_reached[objects[name]] == LINES);
	assert_true(frees > LINES / 5);
}

TEST(each_object_is_freed_as_it_becomes_unreachable)
{
	for (u64 seed = 0; seed < 5; seed++) {
		struct model *model __free(free) = xcalloc(1, sizeof(*model));
		char *script __free(free) = NULL;
		struct source *source;
		struct step *steps __free(free) = NULL;
		size_t size, count;
		FILE *out = open_memstream(&script, &size);
		u64 random = seed;

		for (u32 line = 1; line <= LINES; line++)
			write_line(model, line, &random, out);
		fclose(out);
		assert_ok(source_open_memory("s", script, size, SOURCE_MANUAL, &source, why));
		assert_ok(source_load(source, &steps, &count, why));
		check_steps(model, steps, count);
		source_close(source);
	}
}
