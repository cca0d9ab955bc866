// SPDX-License-Identifier: GPL-2.0
/* Running typed lines, and running them again. */
#include "view/shell/session.h"

#include "util/files.h"
#include "util/numeral.h"

/* A piped script's first lines are each drawn, and so is any heap with so few extents and edges. */
#define ALWAYS_DRAWN 1000

static int explain_outcome(const struct outcome *outcome, void *arg)
{
	struct session *session = arg;

	if (session->replaying)
		return 0;
	if (outcome->requested)
		puts(view_explain(session->view, &outcome->request, &outcome->result));
	else
		view_skip(session->view);
	fflush(stdout);
	outcome_report(session->source, outcome, stderr);
	session->faulted |= outcome->requested && outcome->result.status > ALLOCLAB_NO_MEMORY;
	return 0;
}

static void detach(struct session *session)
{
	view_close(session->view);
	replay_free(session->replay);
	source_close(session->source);
	alloclab_close(session->lab);
}

static void attach(struct session *session, struct alloclab *lab, const char *spec)
{
	struct replay_options options = { .watch = explain_outcome,
					  .arg = session,
					  .single = true };
	char *copy = spec ? xstrdup(spec) : NULL;

	free(session->spec);
	session->spec = copy;
	session->lab = lab;
	session->source = source_open_typed("shell");
	session->replay = replay_new(lab, session->source, &options);
	session->view = view_open_replay(lab, stdout, session->source, session->replay);
}

int session_begin(struct session *session, arena_opener *open, void *arg, const char *spec,
		  char *why)
{
	struct alloclab *lab;
	int error = open(arg, spec, &lab, why);

	*session = (struct session){ .open = open, .open_arg = arg };
	if (!error)
		attach(session, lab, spec);
	return error;
}

static void keep_lines(struct session *session, size_t lines)
{
	while (session->script.count > lines)
		free(session->script.items[--session->script.count].text);
}

void session_end(struct session *session)
{
	detach(session);
	keep_lines(session, 0);
	free(session->script.items);
	free(session->spec);
}

/* Returns 1 with the step that it ran, or 0 if the line holds none. */
static int run_line(struct session *session, const char *line, struct step *step, char *why)
{
	int found = source_type(session->source, line, step, why);

	/* Other clients of a named arena may have been busy while the user typed. */
	view_skip(session->view);
	return found > 0 ? replay_steps(session->replay, step, 1, why) ?: 1 : found;
}

void session_draw(struct session *session)
{
	view_draw(session->view, VIEW_ALL);
	session->undrawn = 0;
}

/* A picture reads the whole heap, so one for each line of a script would take quadratic time. */
static void draw_if_due(struct session *session, const struct step *step)
{
	size_t cost = view_cost(session->view);

	if (!session->piped || step->op == STEP_SHOW ||
	    min(session->script.count, cost) <= ALWAYS_DRAWN || ++session->undrawn >= cost)
		session_draw(session);
	else if (session->undrawn == 1)
		printf("(the heap is large, so its next picture comes in %zu lines, or after `show`)\n",
		       cost - 1);
}

int session_run(struct session *session, const char *line, char *why)
{
	struct step step;
	int found = run_line(session, line, &step, why);

	if (found < 0)
		return found;
	*vector_push(&session->script) =
		(struct typed_line){ xstrdup(line), found && step.op != STEP_SHOW };
	if (found)
		draw_if_due(session, &step);
	return 0;
}

int session_rewind(struct session *session, const char *spec, size_t lines, char *why)
{
	struct alloclab *lab;
	struct step step;
	int error;

	if (!session->spec)
		return explain(why, -EPERM,
			       "other programs share the arena %s, so it cannot be rewound",
			       alloclab_info(session->lab)->name);
	error = session->open(session->open_arg, spec, &lab, why);
	if (error)
		return error;
	detach(session);
	attach(session, lab, spec);
	keep_lines(session, lines);
	session->replaying = true;
	for (size_t i = 0; i < lines && error >= 0; i++)
		error = run_line(session, session->script.items[i].text, &step, why);
	session->replaying = false;
	view_skip(session->view);
	return error < 0 ? error : 0;
}

const char *session_spec(const struct session *session)
{
	return session->spec ?: alloclab_info(session->lab)->spec;
}

char *session_script(const struct session *session)
{
	const struct alloclab_info *info = alloclab_info(session->lab);
	struct content script;
	FILE *out = content_stream(&script);

	fprintf(out, "# To replay: alloclab run FILE -a %s --size %s --steps\n",
		session_spec(session), SIZE(info->size));
	for (size_t i = 0; i < session->script.count; i++)
		fprintf(out, "%s\n", session->script.items[i].text);
	fclose(out);
	return must(script.bytes);
}
