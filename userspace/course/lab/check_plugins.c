// SPDX-License-Identifier: GPL-2.0
/*
 * Checking a lab of plug-ins: each file is built once, and each test gets a fresh runner or
 * arena.
 */
#include "course/lab/checker.h"
#include "course/lab/in_kernel.h"
#include "plugin/link.h"

struct entry {
	struct build build;
	struct remote_plugin remote;
	bool opened, registered, told;
	char refusal[ALLOCLAB_MESSAGE_MAX]; /* why it did not build */
};

static struct entry *entry_of(const struct checker *checker, struct entry *entries,
			      const struct test *test)
{
	for (const char **file = checker->lab->files; strcmp(*file, test->file); file++)
		entries++;
	return entries;
}

static int prepare(const struct checker *checker, struct entry *entry, const struct test *test,
		   char *why)
{
	char *path = xasprintf("%s/%s", checker->folder, test->file);
	struct recipe recipe = { path, test->file, test->kind == TEST_COLLECTOR, true };
	bool in_kernel = checker->options->in_kernel;
	struct build *build = &entry->build;
	int error = build_open(build, &recipe, entry->refusal);

	entry->opened = true;
	free(path);
	if (!error && in_kernel)
		error = build_module(build, entry->refusal);
	else if (!error)
		error = build_runner(build, entry->refusal) ?: link_probe(build, entry->refusal);
	if (!error && !in_kernel) {
		remote_plugin_init(&entry->remote, build);
		error = plugin_register(&entry->remote.plugin);
		entry->registered = !error;
		explain_why(entry->refusal, "cannot register %s", test->file);
	}
	return error && !build->symptom ? explain(why, error, "%s", entry->refusal) : 0;
}

/* The compiler's messages go with the first test of their file. */
static void tell_build(struct entry *entry, struct verdict *verdict)
{
	const struct build *build = &entry->build;
	char *account;
	size_t size;
	FILE *out = must(open_memstream(&account, &size));

	if (!entry->told)
		quote_lines(build->messages, 40, out);
	if (build->symptom)
		fprintf(out, "%s\n", entry->refusal);
	fputs(verdict->account ?: "", out);
	fclose(out);
	free(verdict->account);
	verdict->account = NULL;
	if (build->symptom)
		verdict_fail(verdict, build->symptom, NULL);
	verdict->account = account;
	entry->told = true;
}

static int try_on_host(const struct checker *checker, struct entry *entry, const struct test *test,
		       struct verdict *verdict, char *why)
{
	u64 seed = checker_seed(checker, test);
	struct steps steps;
	int error = steps_load(checker->lab, test, seed, &steps, why);

	/* The source is in the seed, so that no code can be written to know its own audits. */
	if (is_scored(test->cost) || is_scored(test->utilisation))
		entry->remote.audit = (seed ^ entry->build.digest) | 1;
	if (!error)
		error = (test->kind == TEST_COLLECTOR ? try_collector : try_allocator)(
			test, &entry->remote, &steps, verdict, why);
	free(steps.items);
	return error;
}

static int try_all_in_kernel(const struct checker *checker, struct entry *entries,
			     struct verdict *verdicts, char *why)
{
	VECTOR(struct kernel_job) jobs = { 0 };
	int error = 0;

	for (size_t i = 0; !error && i < checker->tests.count; i++) {
		const struct test *test = checker->tests.items[i];
		const struct build *build = &entry_of(checker, entries, test)->build;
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
	error = error ?: try_in_kernel(jobs.items, jobs.count, why);
	for (size_t i = 0; i < jobs.count; i++)
		free(jobs.items[i].steps.items);
	free(jobs.items);
	return error;
}

static int run_tests(struct checker *checker, struct entry *entries, char *why)
{
	struct verdict *verdicts = xcalloc(checker->tests.count, sizeof(*verdicts));
	bool in_kernel = checker->options->in_kernel;
	int error = in_kernel ? try_all_in_kernel(checker, entries, verdicts, why) : 0;

	for (size_t i = 0; i < checker->tests.count; i++) {
		const struct test *test = checker->tests.items[i];
		struct entry *entry = entry_of(checker, entries, test);

		if (!error && !in_kernel && !entry->build.symptom)
			error = try_on_host(checker, entry, test, &verdicts[i], why);
		if (error) {
			verdict_free(&verdicts[i]);
			continue;
		}
		tell_build(entry, &verdicts[i]);
		checker_record(checker, &verdicts[i]);
	}
	free(verdicts);
	return error;
}

int check_plugins(struct checker *checker, char *why)
{
	size_t files = 0;
	struct entry *entries;
	int error = 0;

	while (checker->lab->files[files])
		files++;
	entries = xcalloc(files, sizeof(*entries));
	for (size_t i = 0; !error && i < checker->tests.count; i++) {
		struct entry *entry = entry_of(checker, entries, checker->tests.items[i]);

		if (!entry->opened)
			error = prepare(checker, entry, checker->tests.items[i], why);
	}
	error = error ?: run_tests(checker, entries, why);
	for (struct entry *entry = entries; entry < entries + files; entry++) {
		if (entry->registered)
			plugin_unregister(&entry->remote.plugin);
		build_close(&entry->build);
	}
	free(entries);
	return error;
}
