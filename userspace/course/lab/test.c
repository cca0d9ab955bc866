// SPDX-License-Identifier: GPL-2.0
/* Reading one test. An unknown or ill-typed field is refused, since a slip would change marks. */
#include "course/lab/test.h"

bool is_plain_name(const char *name)
{
	size_t length = 0;

	while (isalnum((u8)name[length]) || (length && name[length] && strchr("._-", name[length])))
		length++;
	return length && !name[length] && length < ALLOCLAB_NAME_MAX;
}

static bool is_list_of_strings(const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (!json_is_string(json_array_get(list, i)))
			return false;
	return !list || json_is_array(list);
}

static enum phase phase_named(const char *name)
{
	static const char *const names[] = {
		[PHASE_MARK] = "mark",
		[PHASE_SWEEP] = "sweep",
		[PHASE_MARK_SWEEP] = "mark-sweep",
		[PHASE_COPY] = "copy",
	};

	for (enum phase phase = PHASE_MARK; phase < ARRAY_SIZE(names); phase++)
		if (!strcmp(name, names[phase]))
			return phase;
	return PHASE_NONE;
}

/* Reads the two fields that are words, and checks them all. Returns what is wrong, or NULL. */
static const char *check_fields(struct test *test, const char *heap, const char *phase)
{
	if (!is_plain_name(test->name))
		return "a name is up to 31 letters, digits, dots, dashes and underscores";
	if (test->points < 0 || test->option < 0 || test->limit < 0 || test->objects < 0 ||
	    test->objects > 1000000)
		return "points, option, limit or objects is out of range";
	if (!is_list_of_strings(test->script) || !is_list_of_strings(test->needs))
		return "script and needs are lists of strings";
	if (phase && !(test->phase = phase_named(phase)))
		return "phase is mark, sweep, mark-sweep or copy";
	if (parse_size(heap, strlen(heap), &test->heap) || test->heap < ALLOCLAB_MIN_ARENA ||
	    test->heap > 256 << 20)
		return "heap is a size from \"16\" to \"256M\"";
	if (test->placement && !test->model)
		return "placement needs a model";
	if (!!test->script + !!test->input + !!test->objects + !!test->run != 1)
		return "it needs just one of script, input, objects and run";
	return test->objects && !test->phase ? "objects needs a phase" : NULL;
}

int test_read(struct test *test, json_t *json, char *why)
{
	const char *heap = "1M", *phase = NULL, *mistake;
	json_error_t error;

	*test = (struct test){ .json = json_incref(json) };
	/* clang-format off */
	if (json_unpack_ex(json, &error, JSON_STRICT,
			   "{s:s s?s s:F s?b  s?s s?o s?s s?b s?i  s?s s?i s?s s?b"
			   " s?{s:F s:F} s?{s:F s:F}  s?s s?i s?b  s?s s?o s?b}",
			   "name", &test->name, "cause", &test->cause, "points", &test->points,
			   "hidden", &test->hidden,
			   "file", &test->file, "script", &test->script, "input", &test->input,
			   "thin", &test->thin, "limit", &test->limit,
			   "heap", &heap, "option", &test->option, "model", &test->model,
			   "placement", &test->placement,
			   "cost", "full", &test->cost.full, "none", &test->cost.none,
			   "utilisation", "full", &test->utilisation.full,
			   "none", &test->utilisation.none,
			   "phase", &phase, "objects", &test->objects, "chain", &test->chain,
			   "run", &test->run, "needs", &test->needs, "warnings", &test->warnings))
		mistake = error.text;
	else
		mistake = check_fields(test, heap, phase);
	/* clang-format on */
	if (mistake)
		return explain(why, -EINVAL, "test '%s': %s", test->name ?: "", mistake);
	test->kind = test->run ? TEST_GUEST : test->phase ? TEST_COLLECTOR : TEST_ALLOCATOR;
	return 0;
}
