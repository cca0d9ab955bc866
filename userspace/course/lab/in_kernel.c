// SPDX-License-Identifier: GPL-2.0
/*
 * Testing allocators as modules. The host sends each test and its steps to a guest, where this
 * program runs the same test as it would here, and prints each verdict as a line of JSON.
 */
#include "course/lab/in_kernel.h"

#include "course/lab/checker.h"
#include "course/lab/guest_run.h"
#include "util/strings.h"

#define JOB_LIMIT (256U << 20)

/* ---- In the guest ---- */

static int read_part(size_t index, const char *kind, struct content *content, char *why)
{
	char *path = xasprintf("work/%zu.%s", index, kind);
	int error = read_whole(path, JOB_LIMIT, content, why);

	free(path);
	return error;
}

static int serve_one(const char *text, struct steps *steps, char *why)
{
	json_t *json = json_loads(text, 0, NULL), *reply;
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
	json_decref(reply);
	json_decref(test.json);
	json_decref(json);
	verdict_free(&verdict);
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
	for (char *line; next < run->count && (line = strsep(&output, "\n")); next++) {
		struct verdict *verdict = run->verdicts[next];
		json_t *reply = json_loads(line, 0, NULL), *details, *script;
		const char *symptom;
		int error = json_unpack(reply, "[s o o F F]", &symptom, &details, &script,
					&verdict->cost, &verdict->utilisation);

		if (!error) {
			verdict->symptom = symptom_named(symptom, strlen(symptom));
			verdict->details = content_of(details);
			verdict->script = content_of(script);
		}
		json_decref(reply);
		if (error)
			break;
	}
	return next;
}

static int put_job(const struct sandbox *sandbox, size_t index, const struct kernel_job *job,
		   char *why)
{
	struct content steps = { (char *)job->steps.items, job->steps.count * sizeof(struct step) };
	char name[32], *text;
	int error;

	if (!json_object_get(job->test->json, "file"))
		json_object_set_new(job->test->json, "file", json_string(job->test->file));
	text = must(json_dumps(job->test->json, 0));
	snprintf(name, sizeof(name), "%zu.json", index);
	error = sandbox_put(sandbox, name, &(struct content){ text, strlen(text) }, why);
	snprintf(name, sizeof(name), "%zu.steps", index);
	free(text);
	return error ?: sandbox_put(sandbox, name, &steps, why);
}

int test_in_kernel(const struct kernel_job *jobs, size_t count, char *why)
{
	const char **modules = xcalloc(count + 1, sizeof(*modules));
	struct verdict **verdicts = xcalloc(count + 1, sizeof(*verdicts));
	struct sandbox sandbox;
	int error = sandbox_open(&sandbox, false, why);

	for (size_t i = 0; !error && i < count; i++) {
		const char **module = modules;

		while (*module && *module != jobs[i].module)
			module++;
		*module = jobs[i].module;
		verdicts[i] = jobs[i].verdict;
		error = put_job(&sandbox, i, &jobs[i], why);
	}
	if (!error)
		error = guest_run_tests(
			&(struct guest_run){
				{ .modules = modules, .put = CHOICES(sandbox.folder), .cpus = 1 },
				CHOICES("alloclab", "lab", "serve"),
				count,
				verdicts,
				read_verdicts },
			why);
	sandbox_close(&sandbox);
	free(verdicts);
	free(modules);
	return error;
}
