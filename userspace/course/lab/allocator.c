// SPDX-License-Identifier: GPL-2.0
/*
 * Trying an allocator. The adapter checks each answer by itself; this adds what takes a client to
 * see: that payloads keep their bytes, that requests which fit are served, and that blocks go
 * where the test's model, a built-in allocator, puts them.
 */
#include "base/random.h"
#include "course/lab/trial.h"
#include "view/text/view.h"

/* For each request of a test with no scale of cost. It bounds the time that grading takes. */
#define GENEROUS_COST 2000

struct held {
	struct alloclab_extent own; /* its size is 0 unless it is live */
	u64 in_model;
};

struct trial {
	const struct test *test;
	struct remote_plugin *plugin;
	bool blank;	    /* write nothing in payloads */
	const char *wanted; /* while shrinking, the fault to look for */

	struct alloclab *arena;
	struct alloclab *model;
	u8 *memory;
	struct held *held;
	u64 live_bytes, peak_bytes, cost;

	size_t done; /* steps begun */
	char fault[ALLOCLAB_MESSAGE_MAX];
};

#define fail(trial, ...) explain_why((trial)->fault, __VA_ARGS__)

/* No byte is 0, and no two words of a heap are likely to be the same. */
static u64 pattern(u32 name, u64 at)
{
	u64 seed = (u64)name << 32 | at / 8;

	return random_next(&seed) | 0x0101010101010101;
}

static void fill(struct trial *trial, u32 name)
{
	const struct alloclab_extent *own = &trial->held[name].own;

	for (u64 at = 0; !trial->blank && at < own->size; at += 8)
		*(u64 *)(trial->memory + own->offset + at) = pattern(name, at);
}

static void verify(struct trial *trial, u32 name)
{
	const struct alloclab_extent *own = &trial->held[name].own;

	for (u64 at = 0; !trial->blank && !trial->fault[0] && at < own->size; at += 8)
		if (*(u64 *)(trial->memory + own->offset + at) != pattern(name, at))
			fail(trial, "payload-changed: the word at %llu changed while it was live",
			     own->offset + at);
}

static struct alloclab_result ask(struct alloclab *arena, const struct step *step, u64 block)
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

static void judge(struct trial *trial, const struct step *step, struct alloclab_result got,
		  struct alloclab_result model)
{
	const struct test *test = trial->test;
	bool placed = test->placement && step->op != ALLOCLAB_FREE;

	if (got.status == ALLOCLAB_CORRUPT && alloclab_check(trial->arena, trial->fault))
		return;
	if (got.status && !model.status && placed)
		fail(trial, "no-memory: it returned NONE, but the block fits at %llu",
		     model.offset);
	else if (got.status && !model.status)
		fail(trial, "no-memory: it returned NONE, with only %llu of %llu bytes live",
		     trial->live_bytes, test->heap);
	else if (placed && !got.status && model.status)
		fail(trial, "misplaced: it returned %llu, but by the rule nothing fits",
		     got.offset);
	else if (placed && !got.status && got.offset != model.offset)
		fail(trial, "misplaced: it returned %llu, but the rule gives %llu", got.offset,
		     model.offset);
}

static void take_step(struct trial *trial, const struct step *step)
{
	struct held *held = &trial->held[step->name];
	struct alloclab_result got, model = { 0 };

	if (step->op != ALLOCLAB_ALLOC && !held->own.size)
		return;
	verify(trial, step->name);
	if (trial->fault[0])
		return;
	if (trial->model) {
		model = ask(trial->model, step, held->in_model);
		held->in_model = model.offset;
	}
	got = ask(trial->arena, step, held->own.offset);
	trial->cost += got.searched;
	judge(trial, step, got, model);
	if (got.status || trial->fault[0])
		return;
	trial->live_bytes -= held->own.requested;
	held->own =
		(struct alloclab_extent){ .kind = ALLOCLAB_EXTENT_LIVE, .origin.site = step->name };
	if (step->op == ALLOCLAB_FREE)
		return;
	held->own.offset = got.offset;
	held->own.size = got.size;
	held->own.requested = step->size;
	trial->live_bytes += step->size;
	trial->peak_bytes = max(trial->peak_bytes, trial->live_bytes);
	fill(trial, step->name);
}

static void take_steps(struct trial *trial, const struct steps *steps)
{
	const struct test *test = trial->test;
	u64 most = (is_scored(test->cost) ? test->cost.none : GENEROUS_COST) * steps->count;

	if (!alloclab_check(trial->arena, trial->fault))
		trial->fault[0] = '\0';
	while (!trial->fault[0] && trial->done < steps->count) {
		take_step(trial, &steps->items[trial->done++]);
		if (!trial->fault[0] && trial->cost > most + 100000)
			fail(trial,
			     "too-costly: it has used all of this test's %llu loads and stores",
			     most);
	}
	for (u32 name = 0, names = steps_names(steps); name < names; name++)
		verify(trial, name);
}

static int open_arenas(struct trial *trial, char *why)
{
	const struct test *test = trial->test;
	char *spec = xasprintf("%s:option=%d", test->file, test->option);
	struct alloclab_options own = { trial->plugin ? ALLOCLAB_HOST : ALLOCLAB_KERNEL, spec,
					test->heap };
	struct alloclab_options model = { ALLOCLAB_HOST, test->model, test->heap };
	int error = alloclab_open(&own, &trial->arena, why);

	free(spec);
	if (!error && test->model)
		error = alloclab_open(&model, &trial->model, why);
	if (!error && !(trial->memory = alloclab_memory(trial->arena)))
		error = explain(why, -ENOMEM, "cannot map the heap");
	return error;
}

/* Leaves trial->held for the caller to free. */
static int run(struct trial *trial, const struct steps *steps, struct alloclab_stats *stats,
	       char *why)
{
	int error = open_arenas(trial, why);

	trial->held = xcalloc(steps_names(steps) + 1, sizeof(*trial->held));
	if (!error)
		take_steps(trial, steps);
	if (!error)
		alloclab_stats(trial->arena, stats);
	if (trial->model)
		alloclab_close(trial->model);
	if (trial->arena)
		alloclab_close(trial->arena);
	return error;
}

static bool fails_again(struct steps *steps, void *arg, u64 *cost)
{
	struct trial trial = *(struct trial *)arg;
	struct alloclab_stats stats = { 0 };
	char why[ALLOCLAB_MESSAGE_MAX];
	bool same = !run(&trial, steps, &stats, why) && same_symptom(trial.fault, trial.wanted);

	*cost = stats.searched;
	free(trial.held);
	if (same)
		steps->count = trial.done;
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
static void draw(const struct trial *trial, const struct steps *steps, FILE *out)
{
	VECTOR(struct alloclab_extent) live = { 0 };
	char name[16];
	u64 top = 256;

	for (u32 i = 0, names = steps_names(steps); i < names; i++) {
		if (trial->held[i].own.size)
			*vector_push(&live) = trial->held[i].own;
		top = max(top, trial->held[i].own.offset + trial->held[i].own.size);
	}
	if (!live.count) {
		fputs("No block was live before it.\n", out);
		return;
	}
	qsort(live.items, live.count, sizeof(*live.items), by_offset);
	fputs("The live payloads before it:\n", out);
	view_draw_extents(out, &(struct view_names){ name_block, NULL, name },
			  min_t(u64, roundup_pow_of_two(top), trial->test->heap), live.items,
			  live.count, ALLOCLAB_NONE);
	free(live.items);
}

static char *tell_failure(const struct trial *trial, const struct steps *steps)
{
	char *account;
	size_t size;
	FILE *out = must(open_memstream(&account, &size));

	if (trial->done) {
		fprintf(out, "Request %zu of %zu went wrong: ", trial->done, steps->count);
		step_print(&steps->items[trial->done - 1], out);
		fputc('\n', out);
	}
	fprintf(out, "%s\n", trial->fault);
	tell_printed(trial->plugin, out);
	if (trial->done)
		draw(trial, steps, out);
	fclose(out);
	return account;
}

/* A script leaves its payloads blank, unless it is told to write in them. */
static char *shrunk_script(const struct trial *failed, struct steps *steps)
{
	struct trial again = { failed->test, failed->plugin, .wanted = failed->fault };
	char *script;
	size_t size;
	FILE *out = must(open_memstream(&script, &size));
	bool writes;
	u64 cost;

	steps->count = failed->done;
	steps_shrink(steps, fails_again, &again);
	again.blank = true;
	writes = !fails_again(steps, &again, &cost);
	for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
		step_print(step, out);
		fputc('\n', out);
		if (writes && step->op != ALLOCLAB_FREE && step + 1 < steps->items + steps->count)
			fprintf(out, "write b%u 0 %llu\n", step->name, step->size);
	}
	fputs(steps->count ? "" : "show\n", out);
	fclose(out);
	return script;
}

int try_allocator(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		  struct verdict *verdict, char *why)
{
	struct trial trial = { test, plugin };
	struct alloclab_stats stats = { 0 };
	int error = run(&trial, steps, &stats, why);

	if (plugin)
		plugin->audit = 0;
	if (!error && trial.fault[0]) {
		verdict_fail_with(verdict, trial.fault, tell_failure(&trial, steps));
		if (is_worth_shrinking(trial.fault))
			verdict->script = shrunk_script(&trial, steps);
	}
	/* What the arena copies for a plug-in with no my_realloc() costs a load and a store too. */
	verdict->cost =
		(double)(stats.searched + 2 * stats.words_copied) / max_t(u64, steps->count, 1);
	verdict->utilisation = (double)trial.peak_bytes / max_t(u64, stats.footprint_bytes, 1);
	free(trial.held);
	return error;
}
