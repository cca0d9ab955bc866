// SPDX-License-Identifier: GPL-2.0
/* From a verdict to a score, and to words that a student can act on. */
#include "course/lab/verdict.h"

#include <math.h>

#include "course/lab/causes.h"
#include "util/strings.h"

#define OUTPUT_LIMIT	   12000
#define SCRIPT_LINES_SHOWN 24

void verdict_fail(struct verdict *verdict, const char *symptom, char *account)
{
	snprintf(verdict->symptom, sizeof(verdict->symptom), "%s", symptom);
	free(verdict->account);
	verdict->account = account;
}

void verdict_fail_with(struct verdict *verdict, const char *fault, char *account)
{
	verdict_fail(verdict, fault, account);
	verdict->symptom[strcspn(verdict->symptom, ":")] = '\0';
}

bool same_symptom(const char *fault, const char *other)
{
	return !strncmp(fault, other, strcspn(other, ":") + 1);
}

bool is_worth_shrinking(const char *fault)
{
	return !same_symptom(fault, "timeout:") && !same_symptom(fault, "too-costly:") &&
	       !same_symptom(fault, "hidden-state:");
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->account);
	free(verdict->script);
}

static double share(struct scale scale, double value)
{
	return is_scored(scale) ?
		       fmin(1, fmax(0, (value - scale.none) / (scale.full - scale.none))) :
		       1;
}

static void tell_measures(const struct verdict *verdict, const struct test *test, FILE *out)
{
	if (is_scored(test->utilisation))
		fprintf(out, "utilisation %.1f%% (full marks at %g%%, none at %g%%)\n",
			100 * verdict->utilisation, 100 * test->utilisation.full,
			100 * test->utilisation.none);
	if (is_scored(test->cost))
		fprintf(out, "cost %.1f loads and stores each (full marks at %g, none at %g)\n",
			verdict->cost, test->cost.full, test->cost.none);
}

static void tell_script(const char *script, const char *saved, FILE *out)
{
	size_t lines = 0;

	fprintf(out, "A script that shows it%s:\n", saved ? "" : " (save it as fail.al)");
	for (const char *at = script; *at; at += strcspn(at, "\n") + 1)
		if (++lines <= SCRIPT_LINES_SHOWN)
			fprintf(out, "    %.*s\n", (int)strcspn(at, "\n"), at);
	if (lines > SCRIPT_LINES_SHOWN)
		fprintf(out, "    ... and %zu lines more\n", lines - SCRIPT_LINES_SHOWN);
}

static void tell_replay(const struct test *test, const char *script, FILE *out)
{
	if (test->kind == TEST_COLLECTOR) {
		fprintf(out, "Again:    alloclab lab check --only %s\n", test->name);
		fprintf(out, "Expected: alloclab run %s -a %s --size 4K --steps\n", script,
			strcmp(test->phase, "copy") ? "marksweep" : "copying");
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
static char *made_plain(char *text)
{
	json_t *valid;

	if (strlen(text) > OUTPUT_LIMIT)
		memcpy(text + OUTPUT_LIMIT - 5, "...\n", 5);
	for (u8 *at = (u8 *)text; *at; at++)
		if ((iscntrl(*at) && *at != '\n' && *at != '\t') || (*at == 0xc2 && at[1] < 0xa0))
			*at = '?';
	valid = json_from_bytes(text);
	free(text);
	text = xstrdup(json_string_value(valid));
	json_decref(valid);
	return text;
}

void verdict_score(const struct verdict *verdict, const struct test *test, const struct test *first,
		   const char *saved, struct lab_result *result)
{
	double earned =
		share(test->cost, verdict->cost) * share(test->utilisation, verdict->utilisation);
	const char *symptom =
		verdict->symptom[0] || earned == 1 ? verdict->symptom : "below-target";
	size_t size;
	FILE *out;

	*result = (struct lab_result){
		.name = xstrdup(test->name),
		.points = test->points,
		.hidden = test->hidden,
		.timed_out = !strcmp(symptom, "timeout"),
	};
	snprintf(result->symptom, sizeof(result->symptom), "%s", symptom);
	out = must(open_memstream(&result->output, &size));
	if (!verdict->symptom[0]) {
		result->score =
			earned == 1 ? test->points : floor(100 * earned * test->points) / 100;
		tell_measures(verdict, test, out);
	}
	fputs(verdict->account ?: "", out);
	tell_cause(symptom, test, first, out);
	if (verdict->script) {
		tell_script(verdict->script, saved, out);
		tell_replay(test, saved ?: "fail.al", out);
	}
	fclose(out);
	result->output = made_plain(result->output);
}

const char *last_lines(const char *text, size_t lines)
{
	const char *at = text + strlen(text);

	for (at -= at > text; at > text; at--)
		if (at[-1] == '\n' && !--lines)
			break;
	return at;
}

void quote_lines(const char *text, size_t lines, FILE *out)
{
	for (; *text && lines; lines--) {
		size_t length = strcspn(text, "\n");

		fprintf(out, "  | %.*s\n", (int)min_t(u64, length, 200), text);
		text += length + !!text[length];
	}
}
