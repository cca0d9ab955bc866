// SPDX-License-Identifier: GPL-2.0
/* Checking a submission: choosing its tests, and keeping the score. */
#include <math.h>
#include <unistd.h>

#include "course/check/checker.h"
#include "util/outfile.h"

/* On the leaderboard, halving the cost is worth this many points of utilisation. */
#define POINTS_A_HALVING 5

u64 checker_seed(const struct checker *checker, const struct test *test)
{
	return lab_seed(checker->options->key, test->name);
}

/* Only an allocator's tests build on one another, and only those of one file and option. */
static const struct test *first_failure(const struct checker *checker, const struct test *test)
{
	if (test->kind != TEST_ALLOCATOR)
		return NULL;
	for (size_t i = 0; i < checker->report->results.count; i++) {
		const struct test *earlier = checker->verdicts.items[i].test;

		if (checker->report->results.items[i].symptom && !earlier->hidden &&
		    earlier->option == test->option && earlier->file_index == test->file_index)
			return earlier;
	}
	return NULL;
}

/* Gives the script's path from the submission's folder, or NULL. A mended failure's script goes. */
static char *save_script(const struct checker *checker, const struct test *test,
			 const struct content *script)
{
	char *name __free(free) = xasprintf("failures/%s.al", test->name);
	char *path __free(free) = xasprintf("%s/%s", checker->folder, name);
	char why[ALLOCLAB_MESSAGE_MAX];

	if (script->bytes)
		return write_whole(path, script->bytes, script->size, why) ? NULL : xstrdup(name);
	if (!outfile_check(path, why))
		unlink(path);
	return NULL;
}

void checker_record(struct checker *checker, const struct verdict *verdict)
{
	struct lab_report *report = checker->report;
	const struct test *test = verdict->test;
	char *saved __free(free) =
		checker->options->keep ? save_script(checker, test, &verdict->script) : NULL;
	struct lab_result result;

	verdict_score(verdict, first_failure(checker, test), saved, &result);
	*vector_push(&report->results) = result;
	report->score = round(100 * (report->score + result.score)) / 100;
	report->points += result.points;
	checker->failed |= verdict->symptom != SYMPTOM_NONE;
	if (is_scored(test->utilisation)) {
		checker->measured++;
		checker->cost += verdict->cost;
		checker->utilisation += verdict->utilisation;
	}
	if (checker->options->progress)
		checker->options->progress(&result);
}

static void add_figure(struct lab_report *report, const char *name, double value, bool lower)
{
	*vector_push(&report->figures) =
		(struct lab_figure){ name, round(100 * value) / 100, lower };
}

static void add_figures(const struct checker *checker)
{
	double utilisation = 100 * checker->utilisation / checker->measured;
	double cost = checker->cost / checker->measured;

	add_figure(checker->report, "rating", utilisation - POINTS_A_HALVING * log2(fmax(cost, 1)),
		   false);
	add_figure(checker->report, "utilisation", utilisation, false);
	add_figure(checker->report, "cost", cost, true);
}

int lab_check(const struct lab *lab, const char *folder, const struct lab_options *options,
	      struct lab_report *report, char *why)
{
	struct checker checker = { lab, folder, options, .report = report };
	int error;

	*report = (struct lab_report){ 0 };
	for (size_t i = 0; i < lab->tests.count; i++) {
		const struct test *test = &lab->tests.items[i];

		if ((options->hidden || !test->hidden) &&
		    (!options->only || !strcmp(options->only, test->name)))
			*vector_push(&checker.verdicts) = (struct verdict){ test };
	}
	if (!checker.verdicts.count)
		return explain(why, -ENOENT,
			       "%s has no test '%s'; `alloclab lab list %s` names them", lab->name,
			       options->only ?: "", lab->name);
	error = lab->kernel ? check_guest_lab(&checker, why) : check_plugins(&checker, why);
	if (!error && lab->leaderboard && checker.measured && !checker.failed && !options->only)
		add_figures(&checker);
	for (size_t i = 0; i < checker.verdicts.count; i++)
		verdict_clear(&checker.verdicts.items[i]);
	free(checker.verdicts.items);
	if (error)
		lab_report_free(report);
	return error;
}

void lab_report_free(struct lab_report *report)
{
	for (size_t i = 0; i < report->results.count; i++)
		free(report->results.items[i].output);
	free(report->results.items);
	free(report->figures.items);
	*report = (struct lab_report){ 0 };
}
