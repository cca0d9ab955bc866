// SPDX-License-Identifier: GPL-2.0
/*
 * Checking a guest lab: build the submission, and run each test's command in a guest. The guest
 * only tells what happened (see lab/guest.sh); the points are kept here.
 */
#include "course/check/checker.h"
#include "course/check/guest_run.h"
#include "course/check/quote.h"
#include "course/check/target.h"
#include "util/kernel_log.h"
#include "util/paths.h"

#define LINES_SHOWN 16

/* What is built from a submission, and goes into the guest. */
struct guest_lab {
	const struct lab *lab;
	const char *folder;
	VECTOR(struct target) targets;
	words_t put;
};

/* Builds it, unless an earlier test has. */
static int find_target(struct guest_lab *guest, const char *name, struct target **found, char *why)
{
	int error;

	for (size_t i = 0; i < guest->targets.count; i++) {
		*found = &guest->targets.items[i];
		if (!strcmp((*found)->name, name))
			return 0;
	}
	*found = vector_push(&guest->targets);
	error = target_build(*found, guest->lab, guest->folder, name, why);
	if (!error && !(*found)->symptom)
		words_add(&guest->put, "%s/%s", (*found)->sandbox.folder, name);
	return error;
}

/* Builds what a test needs. If the submission does not build, that is the test's verdict. */
static int build_needs(struct guest_lab *guest, struct verdict *verdict, char *why)
{
	const json_t *needs = verdict->test->needs;

	for (size_t i = 0; i < json_array_size(needs); i++) {
		const char *name = json_string_value(json_array_get(needs, i));
		struct target *target;
		int error = find_target(guest, name, &target, why);
		FILE *out;

		if (error)
			return error;
		if (!target->symptom)
			continue;
		out = verdict_set(verdict, target->symptom);
		quote_first_lines(target->messages, 30, out);
		fclose(out);
	}
	return 0;
}

/* Call this last, since the options point into the list of files. */
static struct vm_options guest_options(struct guest_lab *guest)
{
	char *driver __free(free) = project_path("userspace/course/lab/guest.sh");
	char *harness __free(free) = lab_path(guest->lab, "harness/tests.sh");

	words_extend(&guest->put, CHOICES(driver, harness));
	return (struct vm_options){ .kernel = guest->lab->kernel,
				    .no_load = true,
				    .put = words_of(&guest->put) };
}

static void guest_lab_free(struct guest_lab *guest)
{
	for (size_t i = 0; i < guest->targets.count; i++)
		target_free(&guest->targets.items[i]);
	free(guest->targets.items);
	words_free(&guest->put);
}

/* Takes from *output the lines that start with `mark`, less the mark. */
static char *take_lines(char **output, const char *mark)
{
	char *lines = xcalloc(strlen(*output) + 1, 1), *end;

	for (char *to = lines; !strncmp(*output, mark, 2) && (end = strchr(*output, '\n'));
	     *output = end + 1)
		to = stpncpy(to, *output + 2, end - *output - 1);
	return lines;
}

static enum symptom symptom_of_warning(const char *log)
{
	if (first_warning_is_stall(log))
		return SYMPTOM_HANG;
	return strstr(log, "BUG: KASAN") ? SYMPTOM_KASAN : SYMPTOM_KERNEL_WARNING;
}

/* A harness ends a failing test's output with the line "symptom: what happened". */
static enum symptom symptom_of_output(const char *output, struct verdict *verdict)
{
	const char *last = last_lines(output, 1);
	int length = strspn(last, "abcdefghijklmnopqrstuvwxyz-");

	if (!length || last[length] != ':')
		return SYMPTOM_FAILED;
	snprintf(verdict->harness_symptom, sizeof(verdict->harness_symptom), "%.*s", length, last);
	return symptom_named(last, length);
}

/* `status` is as guest.sh prints it: the command's exit status, or "timeout". */
static void read_verdict(const char *status, const char *output, const char *log,
			 struct verdict *verdict)
{
	bool warned = !verdict->test->warnings && first_warning(log);
	FILE *out;

	if (!strcmp(status, "timeout"))
		out = verdict_set(verdict, SYMPTOM_TIMEOUT);
	else if (warned)
		out = verdict_set(verdict, symptom_of_warning(log));
	else if (strcmp(status, "0"))
		out = verdict_set(verdict, symptom_of_output(output, verdict));
	else
		return;
	quote_last_lines(output, LINES_SHOWN, out);
	if (warned) {
		fputs("The kernel reported:\n", out);
		quote_kernel_log(log, out);
	}
	fclose(out);
}

static size_t read_verdicts(const struct guest_run *run, size_t next, char *output)
{
	for (; next < run->verdicts.count; next++) {
		char *printed __free(free) = take_lines(&output, "| ");
		char *log __free(free) = take_lines(&output, "! ");

		if (strncmp(output, "= ", 2) || !strchr(output, '\n'))
			break;
		read_verdict(strsep(&output, "\n") + 2, printed, log, run->verdicts.items[next]);
	}
	return next;
}

/* Runs the tests whose needs were built. The file `plan` gives guest.sh their commands. */
static int run_tests(struct guest_lab *guest, struct checker *checker, char *why)
{
	struct guest_run run = { .command = CHOICES("sh", "guest.sh"), .read = read_verdicts };
	struct content plan __free(content) = { 0 };
	FILE *out = content_stream(&plan);
	struct sandbox sandbox __free(sandbox) = { 0 };
	int error;

	for (size_t i = 0; i < checker->verdicts.count; i++) {
		struct verdict *verdict = &checker->verdicts.items[i];

		if (verdict->symptom)
			continue;
		fprintf(out, "%llu %s\n", checker_seed(checker, verdict->test), verdict->test->run);
		*vector_push(&run.verdicts) = verdict;
	}
	fclose(out);
	error = sandbox_open(&sandbox, false, why) ?: sandbox_put(&sandbox, "plan", &plan, why);
	if (!error) {
		words_add(&guest->put, "%s/plan", sandbox.folder);
		run.options = guest_options(guest);
		error = guest_run_tests(&run, why);
	}
	free(run.verdicts.items);
	return error;
}

int check_guest_lab(struct checker *checker, char *why)
{
	struct guest_lab guest = { checker->lab, checker->folder };
	int error = 0;

	for (size_t i = 0; !error && i < checker->verdicts.count; i++)
		error = build_needs(&guest, &checker->verdicts.items[i], why);
	error = error ?: run_tests(&guest, checker, why);
	for (size_t i = 0; !error && i < checker->verdicts.count; i++)
		checker_record(checker, &checker->verdicts.items[i]);
	guest_lab_free(&guest);
	return error;
}

int lab_shell(const struct lab *lab, const char *folder, const char *const *command, char *why)
{
	struct guest_lab guest = { lab, folder };
	struct vm_result result = { 0 };
	struct vm_options options;
	int error = 0;

	if (!lab->kernel)
		return explain(why, -EINVAL, "%s needs no guest; try `alloclab shell -a ./%s`",
			       lab->name, lab->files[0]);
	for (size_t i = 0; !error && i < lab->tests.count; i++) {
		struct verdict verdict = { &lab->tests.items[i] };

		if (!verdict.test->hidden)
			error = build_needs(&guest, &verdict, why);
		verdict_clear(&verdict);
	}
	for (size_t i = 0; i < guest.targets.count; i++)
		fputs(guest.targets.items[i].messages ?: "", stderr);
	options = guest_options(&guest);
	options.input = "-";
	if (!error && vm_run(&options, command, &result))
		error = explain(why, -EIO, "cannot run a guest");
	if (!error && vm_report(&result) && !result.status)
		result.status = 1;
	free(result.log);
	guest_lab_free(&guest);
	return error ?: result.status;
}
