// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the tests named, one on each CPU, and adds up their results.
 *
 * A test fails if it says so, exits with an error, breaks its plan or outstays its time. Its
 * output is shown only then. A name such as lint-sparse is a make target, and counts as one case.
 */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/settings.h"
#include "tap.h"
#include "util/child.h"
#include "util/strings.h"

#define TIME_LIMIT "900"

struct test {
	char *name;
	pid_t pid;
	FILE *output;
	time_t start;
};

static struct test *tests;
static int started;
static struct tally total;

static bool is_linter(const char *name)
{
	return starts_with(name, "lint-");
}

static void start(struct test *test, char *name)
{
	FILE *output = must(tmpfile());
	const int streams[] = { CHILD_NO_INPUT, fileno(output), fileno(output) };
	words_t argv __free(words) = { 0 };

	/* timeout(1) gives the test a process group, and passes a signal on to all of it. */
	words_extend(&argv, CHOICES("timeout", "--verbose", "--kill-after=10", TIME_LIMIT));
	if (is_linter(name))
		words_extend(&argv, CHOICES("make", "-s"));
	else if (ends_with(name, ".bats"))
		words_extend(&argv, CHOICES("bats", "--tap", "--print-output-on-failure"));
	else if (ends_with(name, "js"))
		words_extend(&argv, CHOICES("node", "--test", "--test-reporter=tap"));
	words_add(&argv, "%s", name);
	*test = (struct test){ .name = name, .output = output, .start = time(NULL) };
	test->pid = child_start(&(struct child){ streams, .argv = words_of(&argv) });
	if (test->pid < 0) {
		fprintf(stderr, "%s: %s\n", name, strerror(-test->pid));
		exit(2);
	}
}

/* Of a test that passed, only the cases that it skipped. */
static void show_output(FILE *output, bool failed)
{
	char line[4096];

	rewind(output);
	while (fgets(line, sizeof(line), output))
		if (failed || (strstr(line, "ok ") && strcasestr(line, "# skip")))
			printf("     | %s", line);
}

static void finish(struct test *test, int status, const struct rusage *used)
{
	struct tally tally = { .passed = !status };

	rewind(test->output);
	if (!is_linter(test->name))
		tally = tap_count(test->output);
	if (getenv("CI")) {
		tally.failed += tally.skipped;
		tally.skipped = 0;
	}
	if (!tally.failed && (status || tally.broken))
		tally.failed = 1;
	printf("%-4s %-40s %4u passed %4lds, %3lds of CPU\n", tally.failed ? "FAIL" : "ok",
	       test->name, tally.passed, (long)(time(NULL) - test->start),
	       (long)(used->ru_utime.tv_sec + used->ru_stime.tv_sec));
	show_output(test->output, tally.failed);
	if (tally.broken)
		puts("     | it did not give the results that its plan promised");
	fflush(stdout);
	fclose(test->output);
	test->pid = 0;
	total.passed += tally.passed;
	total.failed += tally.failed;
	total.skipped += tally.skipped;
}

static void finish_one(void)
{
	struct rusage used;
	int status;
	pid_t pid = wait3(&status, 0, &used);

	for (int i = 0; i < started; i++)
		if (tests[i].pid == pid)
			finish(&tests[i], status, &used);
}

static void stop_all(int number)
{
	for (int i = 0; i < started; i++)
		if (tests[i].pid > 0)
			kill(tests[i].pid, SIGTERM);
	_exit(128 + number);
}

int main(int argc, char **argv)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN), running = 0;

	tests = xcalloc(argc, sizeof(*tests));
	signal(SIGINT, stop_all);
	signal(SIGTERM, stop_all);
	setenv("ALLOCLAB_STRICT", "1", 1); /* a kernel warning fails `alloclab vm` */
	unsetenv("MAKEFLAGS");
	unsetenv("MAKELEVEL");
	while (started < argc - 1 || running) {
		if (started < argc - 1 && running < cpus) {
			start(&tests[started], argv[started + 1]);
			started++;
			running++;
		} else {
			finish_one();
			running--;
		}
	}
	if (total.skipped)
		printf("%u skipped\n", total.skipped);
	printf("%u passed, %u failed\n", total.passed, total.failed);
	return total.failed || !total.passed;
}
