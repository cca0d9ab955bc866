// SPDX-License-Identifier: GPL-2.0
/* Running tests in a guest, which any of them may bring down. */
#include "course/check/guest_run.h"

#include "course/check/quote.h"

/* Several times what a test takes in the debug kernel, emulated on a busy machine. */
#define SECONDS_A_TEST 60
#define OUTPUT_LIMIT   (4U << 20)

/* A task that sleeps for ever would otherwise use up the time of all the tests after it. */
#define END_HUNG_TASKS "sysctl.kernel.hung_task_panic=1 sysctl.kernel.hung_task_timeout_secs=60"

/* The guest ended before this test did. */
static void record_crash(const struct vm_result *result, const char *errors,
			 struct verdict *verdict)
{
	static const struct {
		enum symptom symptom;
		const char *message;
	} outcomes[] = {
		[VM_EXITED] = { SYMPTOM_CRASH, "The guest's checker stopped in this test." },
		[VM_PANICKED] = { SYMPTOM_PANIC, "The kernel panicked." },
		[VM_HUNG] = { SYMPTOM_HANG, "The kernel locked up." },
		[VM_TIMED_OUT] = { SYMPTOM_TIMEOUT, "The guest passed its time limit." },
	};
	FILE *out = verdict_set(verdict, outcomes[result->outcome].symptom);

	fprintf(out, "%s\n", outcomes[result->outcome].message);
	quote_last_lines(errors, 5, out);
	quote_kernel_log(result->log ?: "", out);
	fclose(out);
}

/* Runs the tests from *next on, for as long as the guest lasts, and moves *next past them. */
static int boot(const struct guest_run *run, size_t *next, char *why)
{
	struct vm_options options = run->options;
	words_t command __free(words) = { 0 };
	struct content output __free(content) = { 0 }, errors __free(content) = { 0 };
	struct vm_result result;
	int error;

	words_extend(&command, run->command);
	words_add(&command, "%zu", *next);
	options.out = content_stream(&output);
	options.err = content_stream(&errors);
	options.kernel_arguments = END_HUNG_TASKS;
	options.output_limit = OUTPUT_LIMIT;
	options.time_limit = SECONDS_A_TEST * (run->verdicts.count - *next + 1);
	options.memory = strcmp(options.kernel ?: "", "debug") ? 512ULL << 20 : 1ULL << 30;
	error = vm_run(&options, words_of(&command), &result);
	fclose(options.out);
	fclose(options.err);
	if (error)
		explain_why(why, "cannot run a guest; `alloclab doctor` may say why");
	else if ((*next = run->read(run, *next, output.bytes)) < run->verdicts.count)
		record_crash(&result, errors.bytes, run->verdicts.items[(*next)++]);
	free(result.log);
	return error;
}

static int run_from(const struct guest_run *run, size_t next, char *why)
{
	int error = 0;

	while (!error && next < run->verdicts.count)
		error = boot(run, &next, why);
	return error;
}

/* A hang that comes with a script was found by counting, and is the same on every run. */
static bool stalled(const struct verdict *verdict)
{
	return verdict->symptom == SYMPTOM_HANG && !verdict->script.bytes;
}

/* A guest runs on to the last test, so those on the way that did not stall report to `ignored`. */
static int repeat_stalled(const struct guest_run *run, char *why)
{
	size_t count = run->verdicts.count, first = count;
	struct verdict *ignored __free(free) = xcalloc(count + 1, sizeof(*ignored));
	struct guest_run again = { run->options, run->command, .read = run->read };
	int error;

	for (size_t i = 0; i < count; i++) {
		struct verdict *verdict = run->verdicts.items[i];

		ignored[i].test = verdict->test;
		if (stalled(verdict)) {
			verdict_clear(verdict);
			first = min(first, i);
		} else {
			verdict = &ignored[i];
		}
		*vector_push(&again.verdicts) = verdict;
	}
	error = run_from(&again, first, why);
	for (size_t i = 0; i < count; i++)
		verdict_clear(&ignored[i]);
	free(again.verdicts.items);
	return error;
}

int guest_run_tests(const struct guest_run *run, char *why)
{
	return run_from(run, 0, why) ?: repeat_stalled(run, why);
}
