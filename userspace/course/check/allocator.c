// SPDX-License-Identifier: GPL-2.0
/*
 * Testing an allocator. The adapter checks each answer by itself; this adds what takes a client to
 * see: that payloads keep their bytes, that requests which fit are served, and that blocks go
 * where the test's model, a built-in allocator, puts them.
 */
#include "base/random.h"
#include "course/check/checker.h"
#include "course/check/quote.h"
#include "lib/alloclab.h"
#include "view/text/view.h"

/* For each request of a test with no scale of cost. It bounds the time that grading takes. */
#define DEFAULT_COST_LIMIT 2000

/* A block that the steps have named. */
struct named_block {
	struct alloclab_extent extent; /* its size is 0 unless it is live */
	u64 model_offset;
};

/* One run of the steps, on a fresh arena. */
struct test_run {
	const struct test *test;
	struct remote_plugin *plugin;
	bool blank;	     /* write nothing in payloads */
	enum symptom wanted; /* while shrinking, the one to look for */

	struct alloclab *arena;
	struct alloclab *model;
	u8 *memory;
	struct named_block *blocks; /* by name */
	u64 live_bytes, peak_bytes, cost;
	struct alloclab_stats stats; /* at the end */

	size_t done; /* steps begun */
	struct plugin_fault fault;
};

/* No byte is 0, and no two words of a heap are likely to be the same. */
static u64 pattern(u32 name, u64 at)
{
	u64 seed = (u64)name << 32 | at / 8;

	return random_next(&seed) | 0x0101010101010101;
}

static void fill(struct test_run *run, u32 name)
{
	const struct alloclab_extent *extent = &run->blocks[name].extent;

	for (u64 at = 0; !run->blank && at < extent->size; at += 8)
		*(u64 *)(run->memory + extent->offset + at) = pattern(name, at);
}

static void verify(struct test_run *run, u32 name)
{
	const struct alloclab_extent *extent = &run->blocks[name].extent;

	for (u64 at = 0; !run->blank && !run->fault.symptom && at < extent->size; at += 8)
		if (*(u64 *)(run->memory + extent->offset + at) != pattern(name, at))
			plugin_fault_set(&run->fault, SYMPTOM_PAYLOAD_CHANGED,
					 "the word at %llu changed while it was live",
					 extent->offset + at);
}

static struct alloclab_result send_request(struct alloclab *arena, const struct step *step,
					   u64 block)
{
	struct alloclab_request request = { .op = step->op };
	struct alloclab_result result = { .status = ALLOCLAB_CORRUPT };

	if (step->op != ALLOCLAB_ALLOC)
		request.block = block;
	if (step->op != ALLOCLAB_FREE)
		request.size = step->size;
	alloclab_run(arena, &request, &result, 1);
	return result;
}

/* Takes the adapter's fault, if any. From the kernel it can only come as the text of a check. */
static void fetch_fault(struct test_run *run)
{
	struct plugin_fault *fault = &run->fault;

	if (run->plugin)
		*fault = *run->plugin->fault;
	else if (alloclab_check(run->arena, fault->message))
		fault->symptom = symptom_named(fault->message, strcspn(fault->message, ":"));
}

static void check_result(struct test_run *run, const struct step *step, struct alloclab_result got,
			 struct alloclab_result model)
{
	const struct test *test = run->test;
	bool placed = test->placement && step->op != ALLOCLAB_FREE;

	if (got.status == ALLOCLAB_CORRUPT)
		fetch_fault(run);
	if (got.status && !model.status && placed)
		plugin_fault_set(&run->fault, SYMPTOM_NO_MEMORY,
				 "it returned NONE, but the block fits at %llu", model.offset);
	else if (got.status && !model.status)
		plugin_fault_set(&run->fault, SYMPTOM_NO_MEMORY,
				 "it returned NONE, with only %llu of %llu bytes live",
				 run->live_bytes, test->heap);
	else if (placed && !got.status && model.status)
		plugin_fault_set(&run->fault, SYMPTOM_MISPLACED,
				 "it returned %llu, but by the rule nothing fits", got.offset);
	else if (placed && !got.status && got.offset != model.offset)
		plugin_fault_set(&run->fault, SYMPTOM_MISPLACED,
				 "it returned %llu, but the rule gives %llu", got.offset,
				 model.offset);
}

static void run_step(struct test_run *run, const struct step *step)
{
	struct named_block *block = &run->blocks[step->name];
	struct alloclab_result got, model = { 0 };

	if (step->op != ALLOCLAB_ALLOC && !block->extent.size)
		return;
	verify(run, step->name);
	if (run->fault.symptom)
		return;
	if (run->model) {
		model = send_request(run->model, step, block->model_offset);
		block->model_offset = model.offset;
	}
	got = send_request(run->arena, step, block->extent.offset);
	run->cost += got.searched;
	check_result(run, step, got, model);
	if (got.status || run->fault.symptom)
		return;
	run->live_bytes -= block->extent.requested;
	block->extent =
		(struct alloclab_extent){ .kind = ALLOCLAB_EXTENT_LIVE, .origin.site = step->name };
	if (step->op == ALLOCLAB_FREE)
		return;
	block->extent.offset = got.offset;
	block->extent.size = got.size;
	block->extent.requested = step->size;
	run->live_bytes += step->size;
	run->peak_bytes = max(run->peak_bytes, run->live_bytes);
	fill(run, step->name);
}

static void run_steps(struct test_run *run, const struct steps *steps)
{
	const struct test *test = run->test;
	u64 most = (is_scored(test->cost) ? test->cost.none : DEFAULT_COST_LIMIT) * steps->count;

	fetch_fault(run); /* my_init() has run */
	while (!run->fault.symptom && run->done < steps->count) {
		run_step(run, &steps->items[run->done++]);
		if (run->cost > most + 100000)
			plugin_fault_set(&run->fault, SYMPTOM_TOO_COSTLY,
					 "it has used all of this test's %llu loads and stores",
					 most);
	}
	for (u32 name = 0, names = steps_names(steps); name < names; name++)
		verify(run, name);
}

static int open_arenas(struct test_run *run, char *why)
{
	const struct test *test = run->test;
	char *spec __free(free) = xasprintf("%s:option=%d", test->file, test->option);
	struct alloclab_options own = { run->plugin ? ALLOCLAB_HOST : ALLOCLAB_KERNEL, spec,
					test->heap };
	struct alloclab_options model = { ALLOCLAB_HOST, test->model, test->heap };
	int error = alloclab_open(&own, &run->arena, why);

	if (!error && test->model)
		error = alloclab_open(&model, &run->model, why);
	if (!error && !(run->memory = alloclab_memory(run->arena)))
		error = explain(why, -ENOMEM, "cannot map the heap");
	return error;
}

/* Leaves run->blocks for the caller to free. */
static int run_test(struct test_run *run, const struct steps *steps, char *why)
{
	int error = open_arenas(run, why);

	run->blocks = xcalloc(steps_names(steps) + 1, sizeof(*run->blocks));
	if (!error) {
		run_steps(run, steps);
		alloclab_stats(run->arena, &run->stats);
	}
	alloclab_close(run->model);
	alloclab_close(run->arena);
	return error;
}

static bool fails_again(struct steps *steps, void *arg, u64 *cost)
{
	struct test_run run = *(struct test_run *)arg;
	char why[ALLOCLAB_MESSAGE_MAX];
	bool same = !run_test(&run, steps, why) && run.fault.symptom == run.wanted;

	*cost = run.stats.searched;
	free(run.blocks);
	if (same)
		steps->count = run.done;
	return same;
}

static int by_offset(const void *one, const void *other)
{
	const struct alloclab_extent *a = one, *b = other;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static const char *name_block(void *buffer, const struct alloclab_extent *live)
{
	snprintf(buffer, 16, "b%u", live->origin.site);
	return buffer;
}

/* Draws as much of the heap as is in use, so that small blocks in a large heap can be seen. */
static void draw(const struct test_run *run, const struct steps *steps, FILE *out)
{
	VECTOR(struct alloclab_extent) live __free(vector) = { 0 };
	char name[16];
	u64 top = 256;

	for (u32 i = 0, names = steps_names(steps); i < names; i++) {
		if (run->blocks[i].extent.size)
			*vector_push(&live) = run->blocks[i].extent;
		top = max(top, run->blocks[i].extent.offset + run->blocks[i].extent.size);
	}
	if (!live.count) {
		fputs("No block was live before it.\n", out);
		return;
	}
	qsort(live.items, live.count, sizeof(*live.items), by_offset);
	fputs("The live payloads before it:\n", out);
	view_draw_extents(out, &(struct view_names){ name_block, NULL, name },
			  min_t(u64, roundup_pow_of_two(top), run->test->heap), live.items,
			  live.count, ALLOCLAB_NONE);
}

static void print_failure(const struct test_run *run, const struct steps *steps, FILE *out)
{
	if (run->done) {
		fprintf(out, "Request %zu of %zu went wrong: ", run->done, steps->count);
		step_print(&steps->items[run->done - 1], out);
	}
	fprintf(out, "%s\n", run->fault.message);
	quote_plugin_output(run->plugin, out);
	if (run->done)
		draw(run, steps, out);
}

/* A script leaves its payloads blank, so it gets `write` lines if the failure needs them. */
static void print_shrunk_script(const struct test_run *failed, struct steps *steps, FILE *out)
{
	struct test_run again = { failed->test, failed->plugin, .wanted = failed->fault.symptom };
	bool writes;
	u64 cost;

	steps->count = failed->done;
	steps_shrink(steps, fails_again, &again);
	again.blank = true;
	writes = !fails_again(steps, &again, &cost);
	for (size_t i = 0; i < steps->count; i++) {
		const struct step *step = &steps->items[i];

		step_print(step, out);
		if (writes && step->op != ALLOCLAB_FREE && i + 1 < steps->count)
			fprintf(out, "write b%u 0 %llu\n", step->name, step->size);
	}
	if (!steps->count)
		fputs("show\n", out);
}

static void report_failure(const struct test_run *run, struct steps *steps, struct verdict *verdict)
{
	FILE *out = verdict_set(verdict, run->fault.symptom);

	print_failure(run, steps, out);
	fclose(out);
	if (!is_worth_shrinking(run->fault.symptom))
		return;
	out = content_stream(&verdict->script);
	print_shrunk_script(run, steps, out);
	fclose(out);
}

int test_allocator(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		   struct verdict *verdict, char *why)
{
	struct test_run run = { test, plugin };
	int error = run_test(&run, steps, why);

	if (plugin)
		plugin->audit = 0;
	if (!error && run.fault.symptom)
		report_failure(&run, steps, verdict);
	/* What the arena copies for a plug-in with no my_realloc() costs a load and a store too. */
	verdict->cost = (double)(run.stats.searched + 2 * run.stats.words_copied) /
			max_t(u64, steps->count, 1);
	verdict->utilisation = (double)run.peak_bytes / max_t(u64, run.stats.footprint_bytes, 1);
	free(run.blocks);
	return error;
}
