// SPDX-License-Identifier: GPL-2.0
/*
 * Testing allocators as modules. The host sends each test and its steps to a guest, where this
 * program runs the same test as it would here, and prints each verdict as a line of JSON.
 */
#include "course/check/checker.h"
#include "course/check/guest_run.h"
#include "util/strings.h"

#define FILE_LIMIT (256U << 20)

/* ---- In the guest ---- */

static int read_part(size_t index, const char *kind, struct content *content, char *why)
{
	char *path __free(free) = xasprintf("work/%zu.%s", index, kind);

	return read_whole(path, FILE_LIMIT, content, why);
}

static int serve_one(const char *text, struct steps *steps, char *why)
{
	json_auto_t *json = json_loads(text, 0, NULL);
	json_auto_t *reply = NULL;
	struct verdict verdict = { 0 };
	struct test test;
	int error =
		test_read(&test, json, why) ?: test_allocator(&test, NULL, steps, &verdict, why);

	reply = json_pack("[s o s? f f]", symptoms[verdict.symptom].name,
			  json_from_bytes(verdict.details.bytes ?: ""), verdict.script.bytes,
			  verdict.cost, verdict.utilisation);
	if (!error) {
		json_dumpf(reply, stdout, 0);
		puts("");
		fflush(stdout);
	}
	json_decref(test.json);
	verdict_clear(&verdict);
	return error;
}

int lab_serve(size_t first, char *why)
{
	struct content test, bytes;
	int error = 0;

	for (size_t index = first; !error && !read_part(index, "json", &test, why); index++) {
		struct steps steps;

		error = read_part(index, "steps", &bytes, why);
		steps = (struct steps){ (struct step *)bytes.bytes,
					bytes.size / sizeof(struct step) };
		error = error ?: serve_one(test.bytes, &steps, why);
		free(steps.items);
		free(test.bytes);
	}
	return error;
}

/* ---- On the host ---- */

/* Empty for null. */
static struct content content_of(const json_t *json)
{
	const char *text = json_string_value(json);

	return text ? (struct content){ xstrdup(text), strlen(text) } : (struct content){ 0 };
}

static size_t read_verdicts(const struct guest_run *run, size_t next, char *output)
{
	for (char *line; next < run->verdicts.count && (line = strsep(&output, "\n")); next++) {
		struct verdict *verdict = run->verdicts.items[next];
		json_auto_t *reply = json_loads(line, 0, NULL);
		json_t *details, *script;
		const char *symptom;

		if (json_unpack(reply, "[s o o F F]", &symptom, &details, &script, &verdict->cost,
				&verdict->utilisation))
			break;
		verdict->symptom = symptom_named(symptom, strlen(symptom));
		verdict->details = content_of(details);
		verdict->script = content_of(script);
	}
	return next;
}

/* Writes the files that read_part() reads. */
static int put_test(const struct checker *checker, const struct test *test,
		    const struct sandbox *sandbox, size_t index, char *why)
{
	char *json_name __free(free) = xasprintf("%zu.json", index);
	char *steps_name __free(free) = xasprintf("%zu.steps", index);
	struct content json __free(content) = { 0 }, bytes;
	struct steps steps __free(vector) = { 0 };
	int error = steps_load(checker->lab, test, checker_seed(checker, test), &steps, why);

	if (!json_object_get(test->json, "file"))
		json_object_set_new(test->json, "file", json_string(test->file));
	json.bytes = must(json_dumps(test->json, 0));
	json.size = strlen(json.bytes);
	bytes = (struct content){ (char *)steps.items, steps.count * sizeof(struct step) };
	error = error ?: sandbox_put(sandbox, json_name, &json, why);
	return error ?: sandbox_put(sandbox, steps_name, &bytes, why);
}

int test_in_kernel(struct checker *checker, const char *const *modules, char *why)
{
	struct guest_run run = { .command = CHOICES("alloclab", "lab", "serve"),
				 .read = read_verdicts };
	words_t needed __free(words) = { 0 };
	struct sandbox sandbox __free(sandbox) = { 0 };
	int error = sandbox_open(&sandbox, false, why);

	for (size_t i = 0; !error && i < checker->verdicts.count; i++) {
		struct verdict *verdict = &checker->verdicts.items[i];
		const char *module = modules[verdict->test->file_index];

		if (verdict->test->kind != TEST_ALLOCATOR)
			error = explain(why, -ENOTSUP,
					"only allocators can be checked in the kernel");
		if (error || !module)
			continue;
		if (!words_have(&needed, module))
			words_add(&needed, "%s", module);
		error = put_test(checker, verdict->test, &sandbox, run.verdicts.count, why);
		*vector_push(&run.verdicts) = verdict;
	}
	run.options = (struct vm_options){ .modules = words_of(&needed),
					   .put = CHOICES(sandbox.folder),
					   .cpus = 1 };
	error = error ?: guest_run_tests(&run, why);
	free(run.verdicts.items);
	return error;
}
