// SPDX-License-Identifier: GPL-2.0
/* Trying a collector: lay out a heap of objects, call a phase, and check what it leaves. */
#include "course/check/checker.h"
#include "course/check/heap.h"
#include "course/check/quote.h"

struct trial {
	const struct test *test;
	struct remote_plugin *plugin;
	enum symptom wanted; /* while shrinking, the fault to look for */

	struct lab_heap heap;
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
	memory->budget = 20000 + 20 * trial->heap.size / PLUGIN_WORD;
	result = remote_call(trial->remote);
	trial->cost += memory->accesses;
	return result;
}

static void collect(struct trial *trial)
{
	struct plugin_memory *memory = &trial->memory;
	struct lab_heap *heap = &trial->heap;
	enum phase phase = trial->test->phase;
	u64 roots = heap->graph.roots.count, result;

	lab_heap_write(heap, memory, phase == PHASE_SWEEP);
	if (heap->size)
		remote_write(trial->remote, 0, heap->size);
	remote_write(trial->remote, PLUGIN_META, roots * PLUGIN_WORD);
	if (phase == PHASE_MARK || phase == PHASE_MARK_SWEEP) {
		call(trial, (struct plugin_call){ MY_MARK, { roots } });
		check_marked(heap, memory);
	}
	if (phase == PHASE_SWEEP || phase == PHASE_MARK_SWEEP) {
		result = call(trial, (struct plugin_call){ MY_SWEEP, { heap->size } });
		check_swept(heap, memory, result);
	}
	if (phase == PHASE_COPY) {
		result = call(trial, (struct plugin_call){ MY_COPY, { roots, heap->size } });
		check_copied(heap, memory, result);
	}
}

/* The metadata holds the roots, and then a word for each object. Leaves the heap to be freed. */
static int run(struct trial *trial, const struct steps *steps, char *why)
{
	struct plugin_memory *memory = &trial->memory;
	struct lab_heap *heap = &trial->heap;
	int error;

	lab_heap_build(heap, steps);
	memory->file = trial->test->file;
	memory->heap.size = heap->size * (trial->test->phase == PHASE_COPY ? 2 : 1);
	memory->heap.bytes = xcalloc(memory->heap.size + 1, 1);
	memory->meta.size = (heap->graph.roots.count + heap->count) * PLUGIN_WORD;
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
	lab_heap_free(&trial.heap);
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
static int report_failure(const struct trial *failed, struct steps *steps, struct verdict *verdict,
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
	lab_heap_draw(&shown->heap, out);
	fclose(out);
	lab_heap_free(&small.heap);
	return error;
}

int test_collector(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		   struct verdict *verdict, char *why)
{
	struct trial trial = { test, plugin };
	int error = run(&trial, steps, why);

	verdict->cost = (double)trial.cost / max_t(u64, trial.heap.count, 1);
	if (!error && plugin_failed(&trial.memory))
		error = report_failure(&trial, steps, verdict, why);
	lab_heap_free(&trial.heap);
	return error;
}
