// SPDX-License-Identifier: GPL-2.0
/* Running a series of tests in a guest, which any of them may bring down. */
#include "course/lab/boot.h"

#include "util/kernel_log.h"
#include "util/word_list.h"

/* Several times what a test takes in the debug kernel, emulated on a busy machine. */
#define SECONDS_A_TEST 60
#define OUTPUT_LIMIT   (4U << 20)
#define LOG_LINES      24

/* A task that sleeps for ever would otherwise use up the time of all the tests after it. */
#define END_HUNG_TASKS "sysctl.kernel.hung_task_panic=1 sysctl.kernel.hung_task_timeout_secs=60"

/* Registers, and the frames of the reporting and of the system call. */
static bool is_noise(const char *line)
{
	static const char *const marks[] = {
		"RSP:",	       "RAX:",	       "RDX:",	   "RBP:",    "R10:",	 "R13:",
		"FS: ",	       "CS: ",	       "CR2:",	   "Code:",   " ? ",	 "TASK>",
		"PGD ",	       "====",	       "Hardware", "Tainted", "kasan_",	 "__asan",
		"dump_stack",  "print_report", "syscall",  "SYSCALL", "x64_sys", "_module+",
		"_from_file+", "_initcall+",   "RIP: 0033"
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(line, marks[i]))
			return true;
	return !*line;
}

void quote_kernel_log(const char *log, FILE *out)
{
	char *copy = xstrdup(first_warning(log) ?: last_lines(log, LOG_LINES)), *rest = copy, *line;

	for (size_t shown = 0; shown < LOG_LINES && (line = strsep(&rest, "\n"));) {
		if (line[0] == '[' && strstr(line, "] "))
			line = strstr(line, "] ") + 2;
		if (!is_noise(line) && ++shown)
			quote_lines(line, 1, out);
	}
	free(copy);
}

static void blame(const struct vm_result *result, const char *errors, struct verdict *verdict)
{
	static const char *const outcomes[][2] = {
		[VM_EXITED] = { "crash", "The guest's checker stopped in this test." },
		[VM_PANICKED] = { "panic", "The kernel panicked." },
		[VM_HUNG] = { "hang", "The kernel locked up." },
		[VM_TIMED_OUT] = { "timeout", "The guest passed its time limit." },
	};
	char *account;
	size_t size;
	FILE *out = must(open_memstream(&account, &size));

	fprintf(out, "%s\n", outcomes[result->outcome][1]);
	quote_lines(last_lines(errors, 5), 5, out);
	quote_kernel_log(result->log ?: "", out);
	fclose(out);
	verdict_fail(verdict, outcomes[result->outcome][0], account);
}

static int boot(const struct series *series, size_t *next, char *why)
{
	struct vm_options options = series->options;
	words_t command = { 0 };
	char *output, *errors;
	struct vm_result result;
	size_t sizes[2];
	int error;

	words_extend(&command, series->command);
	words_add(&command, "%zu", *next);
	options.out = must(open_memstream(&output, &sizes[0]));
	options.err = must(open_memstream(&errors, &sizes[1]));
	options.kernel_arguments = END_HUNG_TASKS;
	options.output_limit = OUTPUT_LIMIT;
	options.time_limit = SECONDS_A_TEST * (series->count - *next + 1);
	options.memory = 512ULL << (strcmp(options.kernel ?: "", "debug") ? 20 : 21);
	error = vm_run(&options, words_of(&command), &result);
	fclose(options.out);
	fclose(options.err);
	if (error)
		explain_why(why, "cannot run a guest; `alloclab doctor` may say why");
	else if ((*next = series->read(series, *next, output)) < series->count)
		blame(&result, errors, series->verdicts[(*next)++]);
	free(result.log);
	words_free(&command);
	free(output);
	free(errors);
	return error;
}

static int run_from(const struct series *series, size_t next, char *why)
{
	int error = 0;

	while (!error && next < series->count)
		error = boot(series, &next, why);
	return error;
}

/* A hang that comes with a script was found by counting, and is the same on every run. */
static bool stalled(const struct verdict *verdict)
{
	return !strcmp(verdict->symptom, "hang") && !verdict->script;
}

/* A guest runs on to the last test, so those on the way that did not stall report to `ignored`. */
static int repeat_stalled(const struct series *series, char *why)
{
	struct series again = *series;
	struct verdict *ignored = xcalloc(series->count + 1, sizeof(*ignored));
	size_t first = series->count;
	int error;

	again.verdicts = xcalloc(series->count + 1, sizeof(*again.verdicts));
	for (size_t i = series->count; i--;) {
		again.verdicts[i] = &ignored[i];
		if (!stalled(series->verdicts[i]))
			continue;
		again.verdicts[i] = series->verdicts[i];
		verdict_free(again.verdicts[i]);
		*again.verdicts[i] = (struct verdict){ 0 };
		first = i;
	}
	error = run_from(&again, first, why);
	for (size_t i = 0; i < series->count; i++)
		verdict_free(&ignored[i]);
	free(ignored);
	free(again.verdicts);
	return error;
}

int series_run(const struct series *series, char *why)
{
	return run_from(series, 0, why) ?: repeat_stalled(series, why);
}
