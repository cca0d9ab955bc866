// SPDX-License-Identifier: GPL-2.0
/* Trying a collector: lay out a heap of objects, call a phase, and check what it leaves. */
#include "course/lab/checker.h"
#include "course/lab/graph.h"
#include "course/lab/quote.h"

struct trial {
	const struct test *test;
	struct remote_plugin *plugin;
	enum symptom wanted; /* while shrinking, the fault to look for */

	struct graph graph;
	struct plugin_memory memory;
	struct remote *remote;
	u64 cost;
};

static u64 call(struct trial *trial, struct plugin_call what)
{
	struct plugin_memory *memory = &trial->memory;
	u64 result;

	if (plugin_failed(memory))
		return ALLOCLAB_NONE;
	memory->call = what;
	memory->accesses = 0;
	memory->budget = 20000 + 20 * trial->graph.size / PLUGIN_WORD;
	result = remote_call(trial->remote);
	trial->cost += memory->accesses;
	return result;
}

static void collect(struct trial *trial)
{
	struct plugin_memory *memory = &trial->memory;
	struct graph *graph = &trial->graph;
	enum phase phase = trial->test->phase;
	u64 roots = graph->root_count, result;

	graph_write(graph, memory, phase == PHASE_SWEEP);
	if (graph->size)
		remote_write(trial->remote, 0, graph->size);
	remote_write(trial->remote, PLUGIN_META, roots * PLUGIN_WORD);
	if (phase == PHASE_MARK || phase == PHASE_MARK_SWEEP) {
		call(trial, (struct plugin_call){ MY_MARK, { roots } });
		graph_check_marked(graph, memory);
	}
	if (phase == PHASE_SWEEP || phase == PHASE_MARK_SWEEP) {
		result = call(trial, (struct plugin_call){ MY_SWEEP, { graph->size } });
		graph_check_swept(graph, memory, result);
	}
	if (phase == PHASE_COPY) {
		result = call(trial, (struct plugin_call){ MY_COPY, { roots, graph->size } });
		graph_check_copied(graph, memory, result);
	}
}

/* The metadata holds the roots, and then a word for each object. Leaves the graph to be freed. */
static int run(struct trial *trial, const struct steps *steps, char *why)
{
	struct plugin_memory *memory = &trial->memory;
	struct graph *graph = &trial->graph;
	int error;

	graph_build(graph, steps);
	memory->file = trial->test->file;
	memory->heap.size = graph->size * (trial->test->phase == PHASE_COPY ? 2 : 1);
	memory->heap.bytes = xcalloc(memory->heap.size + 1, 1);
	memory->meta.size = (graph->root_count + graph->count) * PLUGIN_WORD;
	memory->meta.bytes = xcalloc(memory->meta.size, 1);
	error = remote_open(trial->plugin->build, memory, 0, &trial->remote, why);
	if (!error) {
		collect(trial);
		remote_close(trial->remote);
	}
	free(memory->heap.bytes);
	free(memory->meta.bytes);
	return error;
}

static bool fails_again(struct steps *steps, void *arg, u64 *cost)
{
	struct trial trial = *(struct trial *)arg;
	char why[ALLOCLAB_MESSAGE_MAX];
	bool same = !run(&trial, steps, why) && trial.memory.fault.symptom == trial.wanted;

	*cost = trial.cost;
	graph_free(&trial.graph);
	return same;
}

static void write_script(const struct steps *steps, struct content *script)
{
	FILE *out = content_stream(script);

	for (size_t i = 0; i < steps->count; i++)
		step_print(&steps->items[i], out);
	fputs("collect\n", out);
	fclose(out);
}

/* A whole collection is one request, so it is the smallest failing heap that is worth showing. */
static int tell_failure(const struct trial *failed, struct steps *steps, struct verdict *verdict,
			char *why)
{
	struct trial small = { failed->test, failed->plugin, failed->memory.fault.symptom };
	const struct trial *shown = failed;
	FILE *out = verdict_set(verdict, small.wanted);
	int error = 0;

	if (is_worth_shrinking(small.wanted) && !failed->test->chain) {
		steps_shrink(steps, fails_again, &small);
		write_script(steps, &verdict->script);
		error = run(&small, steps, why);
		if (plugin_failed(&small.memory))
			shown = &small;
	}
	fprintf(out, "%s\n", shown->memory.fault.message);
	quote_plugin_output(failed->plugin, out);
	graph_draw(&shown->graph, out);
	fclose(out);
	graph_free(&small.graph);
	return error;
}

int test_collector(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		   struct verdict *verdict, char *why)
{
	struct trial trial = { test, plugin };
	int error = run(&trial, steps, why);

	verdict->cost = (double)trial.cost / max_t(u64, trial.graph.count, 1);
	if (!error && plugin_failed(&trial.memory))
		error = tell_failure(&trial, steps, verdict, why);
	graph_free(&trial.graph);
	return error;
}
