// SPDX-License-Identifier: GPL-2.0
/* Grades a class: a round for everyone, a second for those who ran out of time, then the sheets. */
#include <sys/wait.h>
#include <unistd.h>

#include "course/grade/grade.h"
#include "course/grade/mark.h"
#include "course/grade/output.h"
#include "course/grade/pool.h"
#include "course/grade/sheets.h"
#include "util/numeral.h"
#include "util/outfile.h"
#include "util/scratch.h"

/* If so many fail before any succeeds, the machine is at fault, and the rest would fail too. */
#define EARLY_FAILURE_LIMIT 5

enum { WORKER_GRADED, WORKER_FAILED, WORKER_KEPT };

struct batch {
	const struct grade_options *options;
	struct marking marking;
	struct scratch scratch;
	struct roster roster;
	struct output output;
	VECTOR(struct graded) class; /* in the roster's order, until it is graded */
	bool last_round;
	size_t graded;
	size_t kept;
	size_t failures;
};

static int work(size_t student, void *arg)
{
	const struct batch *batch = arg;
	const struct submission *submission = &batch->roster.students.items[student];
	char *path __free(free) = output_results_path(&batch->output, submission->id);
	char why[ALLOCLAB_MESSAGE_MAX];
	int status;

	/* Whatever an interrupted worker leaves behind goes when the scratch folder does. */
	setenv("TMPDIR", batch->scratch.folder, 1);
	status = mark_submission(&batch->marking, submission, path, why);
	if (status < 0)
		fprintf(stderr, "alloclab: %s: %s\n", submission->id, why);
	return status < 0 ? WORKER_FAILED : status ? WORKER_KEPT : WORKER_GRADED;
}

static bool needs_another_try(const struct graded *student)
{
	return !student->results || results_timed_out(student->results);
}

static void print_student(const struct batch *batch, const struct graded *student)
{
	char *flags __free(free) = flags_text(student, false);

	printf("%s: ", student->id);
	if (student->results)
		printf("%g of %g", json_number_value(json_object_get(student->results, "score")),
		       batch->marking.lab->points);
	if (!batch->last_round && needs_another_try(student))
		printf("%swill be tried again\n", student->results ? ", out of time; " : "");
	else
		printf("%s%s\n", *flags && student->results ? ", flagged: " : "", flags);
	fflush(stdout);
}

static bool done(size_t index, int status, void *arg)
{
	struct batch *batch = arg;
	struct graded *student = &batch->class.items[index];
	char *path __free(free) = output_results_path(&batch->output, student->id);
	char why[ALLOCLAB_MESSAGE_MAX];

	if (WIFSIGNALED(status))
		fprintf(stderr, "alloclab: %s: grading ended: %s\n", student->id,
			strsignal(WTERMSIG(status)));
	if (WIFEXITED(status) &&
	    (WEXITSTATUS(status) == WORKER_GRADED || WEXITSTATUS(status) == WORKER_KEPT)) {
		json_decref(student->results);
		student->results = json_load_file(path, 0, NULL);
		batch->kept += WEXITSTATUS(status) == WORKER_KEPT;
		batch->graded++;
	} else if (!student->results) {
		/* Results of an older submission must not pass for this one's. */
		if (!outfile_check(path, why))
			unlink(path);
		batch->failures++;
	}
	print_student(batch, student);
	return batch->graded || batch->failures < EARLY_FAILURE_LIMIT;
}

static int run_round(struct batch *batch, char *why)
{
	struct pool pool = { batch->options->jobs, work, done, batch };
	VECTOR(size_t) due __free(vector) = { 0 };
	int error;

	for (size_t i = 0; i < batch->roster.students.count; i++)
		if (needs_another_try(&batch->class.items[i]))
			*vector_push(&due) = i;
	error = pool_run(&pool, due.items, due.count, why);
	if (!error && !batch->graded &&
	    (batch->last_round || batch->failures >= EARLY_FAILURE_LIMIT))
		return explain(why, -EIO, "nothing could be graded");
	batch->last_round = true;
	return error;
}

/* The sheets also keep those who were graded before and not now, such as another section. */
static void add_earlier(struct batch *batch)
{
	json_t *others = batch->output.earlier, *results;
	const char *id;

	for (size_t i = 0; i < batch->class.count; i++)
		json_object_del(others, batch->class.items[i].id);
	json_object_foreach(others, id, results) {
		results_flag_if_stale(&batch->marking, results);
		*vector_push(&batch->class) = (struct graded){ id, json_incref(results) };
	}
	qsort(batch->class.items, batch->class.count, sizeof(*batch->class.items), graded_by_id);
}

static int write_summary(struct batch *batch, char *why)
{
	size_t flagged = 0, ungraded = 0, count;
	int error;

	add_earlier(batch);
	count = batch->class.count;
	error = sheets_write(batch->marking.lab, batch->class.items, count, batch->output.folder,
			     why);
	if (error)
		return error;
	for (size_t i = 0; i < count; i++) {
		flagged += json_object_size(results_flags(batch->class.items[i].results)) > 0;
		ungraded += !batch->class.items[i].results;
	}
	printf("%s/grades.csv: %zu student%s, %zu flagged", batch->output.folder, count,
	       PLURAL(count), flagged);
	if (count > batch->roster.students.count)
		printf(", %zu from earlier runs", count - batch->roster.students.count);
	printf(batch->kept ? ", %zu unchanged since the last run\n" : "\n", batch->kept);
	if (ungraded)
		return explain(why, -EIO, "%zu could not be graded, and have no score", ungraded);
	return 0;
}

static int grade_roster(struct batch *batch, char *why)
{
	int error = output_open(&batch->output, batch->marking.lab, batch->options, why);

	if (!error && !batch->options->one)
		error = sheets_check(batch->marking.lab, batch->output.folder, why);
	for (size_t i = 0; i < batch->roster.students.count; i++)
		*vector_push(&batch->class) = (struct graded){ batch->roster.students.items[i].id };
	for (int round = 0; !error && round < 2; round++)
		error = run_round(batch, why);
	if (!error && !batch->options->one)
		error = write_summary(batch, why);
	for (size_t i = 0; i < batch->class.count; i++)
		json_decref(batch->class.items[i].results);
	free(batch->class.items);
	output_close(&batch->output);
	return error;
}

int grade_class(const struct lab *lab, const struct grade_options *options, char *why)
{
	struct batch batch = { options };
	int error;

	pool_catch_signals();
	marking_init(&batch.marking, lab, options->key);
	error = scratch_open(&batch.scratch, NULL, why);
	error = error ?: roster_read(&batch.roster, lab, options, batch.scratch.folder, why);
	error = error ?: grade_roster(&batch, why);
	roster_free(&batch.roster);
	scratch_close(&batch.scratch);
	return error;
}
