// SPDX-License-Identifier: GPL-2.0
/* From a verdict to a score, and to words that a student can act on. */
#include "course/check/verdict.h"

#include <math.h>

#include "util/strings.h"

#define OUTPUT_LIMIT	   12000
#define SCRIPT_LINES_SHOWN 24

FILE *verdict_set(struct verdict *verdict, enum symptom symptom)
{
	verdict->symptom = symptom;
	free(verdict->details.bytes);
	return content_stream(&verdict->details);
}

void verdict_clear(struct verdict *verdict)
{
	free(verdict->details.bytes);
	free(verdict->script.bytes);
	*verdict = (struct verdict){ verdict->test };
}

/* The part of the marks that a measure earns, from 0 to 1. */
static double share(struct scale scale, double value)
{
	if (!is_scored(scale))
		return 1;
	return fmin(1, fmax(0, (value - scale.none) / (scale.full - scale.none)));
}

/*
 * Each of a lab's tests needs one more idea than the last. So for a symptom that could come from
 * anywhere, such as a block in the wrong place, the first test to fail names the missing idea.
 */
static void print_cause(enum symptom symptom, const struct test *test, const struct test *first,
			FILE *out)
{
	const char *of_test = first && first->cause ? first->cause : test->cause;
	const char *likely = symptoms[symptom].cause;

	if (of_test && !symptoms[symptom].specific)
		fprintf(out, "Likely cause: %s\n", of_test);
	else if (of_test && likely)
		fprintf(out, "Likely cause: %s\nOr else: %s\n", likely, of_test);
	else if (likely)
		fprintf(out, "Likely cause: %s\n", likely);
}

static void print_measures(const struct verdict *verdict, const struct test *test, FILE *out)
{
	if (is_scored(test->utilisation))
		fprintf(out, "utilisation %.1f%% (full marks at %g%%, none at %g%%)\n",
			100 * verdict->utilisation, 100 * test->utilisation.full,
			100 * test->utilisation.none);
	if (is_scored(test->cost))
		fprintf(out, "cost %.1f loads and stores each (full marks at %g, none at %g)\n",
			verdict->cost, test->cost.full, test->cost.none);
}

static void print_script(const char *script, const char *saved, FILE *out)
{
	size_t lines = 0;

	fprintf(out, "A script that shows it%s:\n", saved ? "" : " (save it as fail.al)");
	for (const char *at = script; *at; at += strcspn(at, "\n") + 1)
		if (++lines <= SCRIPT_LINES_SHOWN)
			fprintf(out, "    %.*s\n", (int)strcspn(at, "\n"), at);
	if (lines > SCRIPT_LINES_SHOWN)
		fprintf(out, "    ... and %zu lines more\n", lines - SCRIPT_LINES_SHOWN);
}

static void print_replay(const struct test *test, const char *script, FILE *out)
{
	if (test->kind == TEST_COLLECTOR) {
		fprintf(out, "Again:    alloclab lab check --only %s\n", test->name);
		fprintf(out, "Expected: alloclab run %s -a %s --size 4K --steps\n", script,
			test->phase == PHASE_COPY ? "copying" : "marksweep");
		return;
	}
	fprintf(out, "Replay:   alloclab run %s -a ./%s", script, test->file);
	if (test->option)
		fprintf(out, ":option=%d", test->option);
	fprintf(out, " --size %llu --steps\n", test->heap);
	if (test->placement)
		fprintf(out, "Expected: alloclab run %s -a %s --size %llu --steps\n", script,
			test->model, test->heap);
}

/* Part of it is the student's own output, which must not steer a terminal or break a JSON file. */
static char *sanitize(char *text)
{
	json_auto_t *valid = NULL;

	if (strlen(text) > OUTPUT_LIMIT)
		memcpy(text + OUTPUT_LIMIT - 5, "...\n", 5);
	for (u8 *at = (u8 *)text; *at; at++)
		if ((iscntrl(*at) && *at != '\n' && *at != '\t') || (*at == 0xc2 && at[1] < 0xa0))
			*at = '?';
	valid = json_from_bytes(text);
	return xstrdup(json_string_value(valid));
}

void verdict_score(const struct verdict *verdict, const struct test *first, const char *saved,
		   struct lab_result *result)
{
	const struct test *test = verdict->test;
	double earned =
		share(test->cost, verdict->cost) * share(test->utilisation, verdict->utilisation);
	struct content output __free(content) = { 0 };
	FILE *out = content_stream(&output);

	*result = (struct lab_result){
		.name = test->name,
		.points = test->points,
		.hidden = test->hidden,
		.symptom = verdict->symptom,
	};
	if (!verdict->symptom) {
		result->symptom = earned == 1 ? SYMPTOM_NONE : SYMPTOM_BELOW_TARGET;
		result->score =
			earned == 1 ? test->points : floor(100 * earned * test->points) / 100;
		print_measures(verdict, test, out);
	}
	snprintf(result->symptom_name, sizeof(result->symptom_name), "%s",
		 *verdict->harness_symptom ? verdict->harness_symptom :
					     symptoms[result->symptom].name);
	fputs(verdict->details.bytes ?: "", out);
	print_cause(result->symptom, test, first, out);
	if (verdict->script.bytes) {
		print_script(verdict->script.bytes, saved, out);
		print_replay(test, saved ?: "fail.al", out);
	}
	fclose(out);
	result->output = sanitize(output.bytes);
}
