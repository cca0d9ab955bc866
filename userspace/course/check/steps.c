// SPDX-License-Identifier: GPL-2.0
/* Making a test's steps, from a script, a trace or a seed. */
#include "course/check/steps.h"

#include "base/random.h"
#include "input/read/source.h"

/* Leaving out one block in so many keeps a trace's character, but spoils a table of its answers. */
#define THIN_ONE_IN 50

static bool has_source(const struct step *step)
{
	return (step->op == ALLOCLAB_LET || step->op == ALLOCLAB_SET) && step->source != NO_NAME;
}

u32 steps_names(const struct steps *steps)
{
	u32 names = 0;

	for (size_t i = 0; i < steps->count; i++) {
		names = max(names, steps->items[i].name + 1);
		if (has_source(&steps->items[i]))
			names = max(names, steps->items[i].source + 1);
	}
	return names;
}

void steps_tidy(struct steps *steps)
{
	/* Each name's new number plus one, or 0 if it is dead. */
	u32 *renamed __free(free) = xcalloc(steps_names(steps) + 1, sizeof(*renamed));
	u32 made = 0;
	size_t kept = 0;

	for (size_t i = 0; i < steps->count; i++) {
		struct step step = steps->items[i];
		u32 *name = &renamed[step.name];

		if (step.op == ALLOCLAB_ALLOC || step.op == ALLOCLAB_NEW)
			*name = ++made;
		if (!*name || (has_source(&step) && !renamed[step.source]))
			continue;
		step.name = *name - 1;
		if (has_source(&step))
			step.source = renamed[step.source] - 1;
		if (step.op == ALLOCLAB_FREE || step.op == ALLOCLAB_LET)
			*name = 0;
		steps->items[kept++] = step;
	}
	steps->count = kept;
}

void step_print(const struct step *step, FILE *out)
{
	char line[STEP_TEXT_MAX];
	struct text text = text_in(line, sizeof(line));

	source_format(NULL, step, &text);
	fprintf(out, "%s\n", line);
}

/* Objects with random slots, of which a few stay roots; or one long list. */
static void make_graph(const struct test *test, u64 seed, struct steps *steps)
{
	u32 count = test->objects;

	for (u32 name = 0; name < count; name++)
		*vector_push(steps) =
			(struct step){ ALLOCLAB_NEW, name, .size = 8 * random_below(&seed, 4),
				       .refs = test->chain ? 2 : random_below(&seed, 4) };
	for (u32 name = 0; name < count; name++) {
		for (u64 slot = 0; slot < steps->items[name].refs; slot++) {
			u32 to = test->chain ? name + 1 : random_below(&seed, count + count / 4);

			if (to < count && (!test->chain || slot == name % 2))
				*vector_push(steps) = (struct step){ ALLOCLAB_SET, name,
								     .source = to, .slot = slot };
		}
	}
	for (u32 name = 1; name < count; name++)
		if (test->chain || random_below(&seed, 10))
			*vector_push(steps) =
				(struct step){ ALLOCLAB_LET, name, .source = NO_NAME };
}

static bool is_supported(const struct test *test, const struct step *step)
{
	if (step->name == NO_NAME)
		return false;
	if (test->kind == TEST_COLLECTOR)
		return (step->op == ALLOCLAB_NEW && step->refs < 1000 && step->size < 65536) ||
		       step->op == ALLOCLAB_SET || (step->op == ALLOCLAB_LET && !has_source(step));
	return step->op == ALLOCLAB_FREE || step->op == ALLOCLAB_ALLOC ||
	       step->op == ALLOCLAB_REALLOC;
}

static int keep_steps(const struct test *test, u64 seed, struct steps *steps, char *why)
{
	size_t kept = 0;

	if (test->limit)
		steps->count = min_t(u64, steps->count, test->limit);
	for (size_t i = 0; i < steps->count; i++) {
		struct step step = steps->items[i];

		if (!is_supported(test, &step))
			return explain(why, -EINVAL,
				       "test '%s': a test cannot make the request on line %u",
				       test->name, step.line);
		if (test->kind == TEST_ALLOCATOR)
			step.align = 0;
		if (!test->thin || step.op != ALLOCLAB_ALLOC || random_below(&seed, THIN_ONE_IN))
			steps->items[kept++] = step;
	}
	steps->count = kept;
	steps_tidy(steps);
	return 0;
}

/* An inline script's text, or the INPUT to open. */
static char *describe_input(const struct lab *lab, const struct test *test, u64 seed)
{
	const char *input = test->input;
	struct content text;
	FILE *out;

	if (input && !strncmp(input, "gen:", 4))
		return xasprintf("%s%cseed=%llu", input, strchr(input + 4, ':') ? ',' : ':', seed);
	if (input)
		return lab_path(lab, input);
	out = content_stream(&text);
	for (size_t i = 0; i < json_array_size(test->script); i++)
		fprintf(out, "%s\n", json_string_value(json_array_get(test->script, i)));
	fclose(out);
	return text.bytes;
}

int steps_load(const struct lab *lab, const struct test *test, u64 seed, struct steps *steps,
	       char *why)
{
	char *input __free(free) = NULL;
	struct source *source __free(source) = NULL;
	int error;

	*steps = (struct steps){ 0 };
	if (test->objects) {
		make_graph(test, seed, steps);
		return 0;
	}
	input = describe_input(lab, test, seed);
	error = test->input ? source_open(input, SOURCE_QUIET, &source, why) :
			      source_open_memory(test->name, input, strlen(input), 0, &source, why);
	error = error ?: source_load(source, &steps->items, &steps->count, why);
	return error ?: keep_steps(test, seed, steps, why);
}
