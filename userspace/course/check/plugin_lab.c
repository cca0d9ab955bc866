// SPDX-License-Identifier: GPL-2.0
/* Checking a lab of plug-ins. Each file is built once, and each test gets a fresh arena. */
#include "course/check/checker.h"
#include "course/check/quote.h"
#include "plugin/connection.h"

/* One of the files that a student hands in. */
struct plugin_file {
	struct build build;
	struct remote_plugin remote;
	bool opened, registered, messages_shown;
	char refusal[ALLOCLAB_MESSAGE_MAX]; /* why it did not build */
};

static int build_for_host(struct plugin_file *file, char *why)
{
	int error = build_runner(&file->build, why) ?: connection_probe(&file->build, why);

	if (error)
		return error;
	remote_plugin_init(&file->remote, &file->build);
	error = plugin_register(&file->remote.plugin);
	file->registered = !error;
	return error ? explain(why, error, "cannot register %s", file->build.shown) : 0;
}

/* If the student's file is at fault, that is no error: it becomes each test's verdict. */
static int build_file(const struct checker *checker, struct plugin_file *file,
		      const struct test *test, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", checker->folder, test->file);
	struct build_options options = { path, test->file, test->kind == TEST_COLLECTOR,
					 .confined = true };
	int error = build_open(&file->build, &options, file->refusal);

	file->opened = true;
	if (!error && checker->options->in_kernel)
		error = build_module(&file->build, file->refusal);
	else if (!error)
		error = build_for_host(file, file->refusal);
	return error && !file->build.symptom ? explain(why, error, "%s", file->refusal) : 0;
}

/* The compiler's messages go with the first test of their file. */
static void add_build_messages(struct plugin_file *file, struct verdict *verdict)
{
	const struct build *build = &file->build;
	char *details __free(free) = xstrdup(verdict->details.bytes ?: "");
	FILE *out = verdict_set(verdict, build->symptom ?: verdict->symptom);

	if (!file->messages_shown)
		quote_first_lines(build->messages, 40, out);
	file->messages_shown = true;
	if (build->symptom)
		fprintf(out, "%s\n", file->refusal);
	fputs(details, out);
	fclose(out);
}

static int test_on_host(const struct checker *checker, struct plugin_file *file,
			struct verdict *verdict, char *why)
{
	const struct test *test = verdict->test;
	u64 seed = checker_seed(checker, test);
	struct steps steps __free(vector) = { 0 };
	int error = steps_load(checker->lab, test, seed, &steps, why);

	/* The source is in the seed, so that no code can be written to know its own audits. */
	if (is_scored(test->cost) || is_scored(test->utilisation))
		file->remote.audit = (seed ^ file->build.digest) | 1;
	if (!error && test->kind == TEST_COLLECTOR)
		return test_collector(test, &file->remote, &steps, verdict, why);
	return error ?: test_allocator(test, &file->remote, &steps, verdict, why);
}

/* Each test on the host is recorded as it ends, so that its result shows at once. */
static int run_tests(struct checker *checker, struct plugin_file *files, char *why)
{
	for (size_t i = 0; i < checker->verdicts.count; i++) {
		struct verdict *verdict = &checker->verdicts.items[i];
		struct plugin_file *file = &files[verdict->test->file_index];
		int error = file->registered ? test_on_host(checker, file, verdict, why) : 0;

		if (error)
			return error;
		add_build_messages(file, verdict);
		checker_record(checker, verdict);
	}
	return 0;
}

int check_plugins(struct checker *checker, char *why)
{
	size_t count = checker->lab->file_count;
	struct plugin_file *files __free(free) = xcalloc(count, sizeof(*files));
	const char **modules __free(free) = xcalloc(count, sizeof(*modules));
	int error = 0;

	for (size_t i = 0; !error && i < checker->verdicts.count; i++) {
		const struct test *test = checker->verdicts.items[i].test;
		struct plugin_file *file = &files[test->file_index];

		if (!file->opened)
			error = build_file(checker, file, test, why);
		if (!file->build.symptom)
			modules[test->file_index] = file->build.module;
	}
	if (!error && checker->options->in_kernel)
		error = test_in_kernel(checker, modules, why);
	error = error ?: run_tests(checker, files, why);
	for (size_t i = 0; i < count; i++) {
		if (files[i].registered)
			plugin_unregister(&files[i].remote.plugin);
		build_close(&files[i].build);
	}
	return error;
}
