// SPDX-License-Identifier: GPL-2.0
/* Trying a collector: lay out a heap of objects, call a phase, and check what it leaves. */
#include "course/lab/graph.h"
#include "course/lab/trial.h"

struct trial {
	const struct test *test;
	struct remote_plugin *plugin;
	const char *wanted; /* while shrinking, the fault to look for */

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
	const char *phase = trial->test->phase;
	u64 roots = graph->root_count, result;

	graph_write(graph, memory, !strcmp(phase, "sweep"));
	if (graph->size)
		remote_poke(trial->remote, 0, graph->size);
	remote_poke(trial->remote, PLUGIN_META, roots * PLUGIN_WORD);
	if (strstr(phase, "mark")) {
		call(trial, (struct plugin_call){ "my_mark", 1, { roots }, .is_void = true });
		graph_check_marked(graph, memory);
	}
	if (strstr(phase, "sweep")) {
		result = call(trial, (struct plugin_call){ "my_sweep", 1, { graph->size } });
		graph_check_swept(graph, memory, result);
	}
	if (!strcmp(phase, "copy")) {
		result = call(trial, (struct plugin_call){ "my_copy", 2, { roots, graph->size } });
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
	memory->heap.size = graph->size * (strcmp(trial->test->phase, "copy") ? 1 : 2);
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
	bool same = !run(&trial, steps, why) && same_symptom(trial.memory.fault, trial.wanted);

	*cost = trial.cost;
	graph_free(&trial.graph);
	return same;
}

static char *script_of(const struct steps *steps)
{
	char *script;
	size_t size;
	FILE *out = must(open_memstream(&script, &size));

	for (size_t i = 0; i < steps->count; i++) {
		step_print(&steps->items[i], out);
		fputc('\n', out);
	}
	fputs("collect\n", out);
	fclose(out);
	return script;
}

/* A whole collection is one request, so it is the smallest failing heap that is worth showing. */
static int tell_failure(const struct trial *failed, struct steps *steps, struct verdict *verdict,
			char *why)
{
	struct trial small = { failed->test, failed->plugin, failed->memory.fault };
	const struct trial *shown = failed;
	char *account;
	size_t size;
	FILE *out = must(open_memstream(&account, &size));
	int error = 0;

	if (is_worth_shrinking(failed->memory.fault) && !failed->test->chain) {
		steps_shrink(steps, fails_again, &small);
		verdict->script = script_of(steps);
		error = run(&small, steps, why);
		if (plugin_failed(&small.memory))
			shown = &small;
	}
	fprintf(out, "%s\n", shown->memory.fault);
	tell_printed(failed->plugin, out);
	graph_draw(&shown->graph, out);
	fclose(out);
	graph_free(&small.graph);
	verdict_fail_with(verdict, failed->memory.fault, account);
	return error;
}

int try_collector(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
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
