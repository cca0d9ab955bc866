// SPDX-License-Identifier: GPL-2.0
/* Checking a lab of plug-ins. Each file is built once, and each test gets a fresh arena. */
#include "course/lab/checker.h"
#include "course/lab/in_kernel.h"
#include "course/lab/quote.h"
#include "plugin/connection.h"

/* One of the files that a student hands in. */
struct plugin_file {
	struct build build;
	struct remote_plugin remote;
	bool opened, registered, messages_shown;
	char refusal[ALLOCLAB_MESSAGE_MAX]; /* why it did not build */
};

static int build_file(const struct checker *checker, struct plugin_file *file,
		      const struct test *test, char *why)
{
	char *path = xasprintf("%s/%s", checker->folder, test->file);
	struct build_options options = { path, test->file, test->kind == TEST_COLLECTOR, true };
	bool in_kernel = checker->options->in_kernel;
	struct build *build = &file->build;
	int error = build_open(build, &options, file->refusal);

	file->opened = true;
	free(path);
	if (!error && in_kernel)
		error = build_module(build, file->refusal);
	else if (!error)
		error = build_runner(build, file->refusal) ?:
							     connection_probe(build, file->refusal);
	if (!error && !in_kernel) {
		remote_plugin_init(&file->remote, build);
		error = plugin_register(&file->remote.plugin);
		file->registered = !error;
		explain_why(file->refusal, "cannot register %s", test->file);
	}
	return error && !build->symptom ? explain(why, error, "%s", file->refusal) : 0;
}

/* The compiler's messages go with the first test of their file. */
static void add_build_messages(struct plugin_file *file, struct verdict *verdict)
{
	const struct build *build = &file->build;
	char *details = xstrdup(verdict->details.bytes ?: "");
	FILE *out = verdict_set(verdict, build->symptom ?: verdict->symptom);

	if (!file->messages_shown)
		quote_first_lines(build->messages, 40, out);
	file->messages_shown = true;
	if (build->symptom)
		fprintf(out, "%s\n", file->refusal);
	fputs(details, out);
	fclose(out);
	free(details);
}

static int test_on_host(const struct checker *checker, struct plugin_file *file,
			const struct test *test, struct verdict *verdict, char *why)
{
	u64 seed = checker_seed(checker, test);
	struct steps steps;
	int error = steps_load(checker->lab, test, seed, &steps, why);

	/* The source is in the seed, so that no code can be written to know its own audits. */
	if (is_scored(test->cost) || is_scored(test->utilisation))
		file->remote.audit = (seed ^ file->build.digest) | 1;
	if (!error && test->kind == TEST_COLLECTOR)
		error = test_collector(test, &file->remote, &steps, verdict, why);
	else if (!error)
		error = test_allocator(test, &file->remote, &steps, verdict, why);
	free(steps.items);
	return error;
}

static int test_all_in_kernel(const struct checker *checker, struct plugin_file *files,
			      struct verdict *verdicts, char *why)
{
	VECTOR(struct kernel_job) jobs = { 0 };
	int error = 0;

	for (size_t i = 0; !error && i < checker->tests.count; i++) {
		const struct test *test = checker->tests.items[i];
		const struct build *build = &files[test->file_index].build;
		struct kernel_job job = { test, build->module, &verdicts[i] };

		if (test->kind != TEST_ALLOCATOR)
			error = explain(why, -ENOTSUP,
					"only allocators can be checked in the kernel");
		else if (!build->symptom)
			error = steps_load(checker->lab, test, checker_seed(checker, test),
					   &job.steps, why);
		if (!build->symptom)
			*vector_push(&jobs) = job;
	}
	error = error ?: test_in_kernel(jobs.items, jobs.count, why);
	for (size_t i = 0; i < jobs.count; i++)
		free(jobs.items[i].steps.items);
	free(jobs.items);
	return error;
}

static int run_tests(struct checker *checker, struct plugin_file *files, char *why)
{
	struct verdict *verdicts = xcalloc(checker->tests.count, sizeof(*verdicts));
	bool in_kernel = checker->options->in_kernel;
	int error = in_kernel ? test_all_in_kernel(checker, files, verdicts, why) : 0;

	for (size_t i = 0; i < checker->tests.count; i++) {
		const struct test *test = checker->tests.items[i];
		struct plugin_file *file = &files[test->file_index];

		if (!error && !in_kernel && !file->build.symptom)
			error = test_on_host(checker, file, test, &verdicts[i], why);
		if (error) {
			verdict_free(&verdicts[i]);
			continue;
		}
		add_build_messages(file, &verdicts[i]);
		checker_record(checker, &verdicts[i]);
	}
	free(verdicts);
	return error;
}

int check_plugins(struct checker *checker, char *why)
{
	size_t count = checker->lab->file_count;
	struct plugin_file *files = xcalloc(count, sizeof(*files));
	int error = 0;

	for (size_t i = 0; !error && i < checker->tests.count; i++) {
		struct plugin_file *file = &files[checker->tests.items[i]->file_index];

		if (!file->opened)
			error = build_file(checker, file, checker->tests.items[i], why);
	}
	error = error ?: run_tests(checker, files, why);
	for (struct plugin_file *file = files; file < files + count; file++) {
		if (file->registered)
			plugin_unregister(&file->remote.plugin);
		build_close(&file->build);
	}
	free(files);
	return error;
}
