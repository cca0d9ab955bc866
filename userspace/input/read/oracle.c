// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the very step at which each object becomes unreachable, and frees it there.
 *
 * Tracing after every step would take quadratic time, and counting references would miss cycles.
 * So this uses the Merlin algorithm of Hertz and others: an object is stamped with the time
 * whenever it loses a reference. Now and then a trace finds the dead. Each of them died at the
 * latest stamp on any dead object that reaches it, itself included. Steps are held back until that
 * trace. The more objects there are, the longer it is put off, so that time stays linear.
 *
 * An object becomes a block of its slots, 8 bytes each, and then its data. It has no header.
 */
#include "base/text.h"
#include "format/status.h"
#include "input/read/oracle.h"
#include "util/graph.h"

#define SLOT_BYTES 8
#define MIN_STEPS  4096 /* between two traces */
#define MAX_SLOTS  (1U << 28)

static_assert(NO_NAME == GRAPH_NIL, "an object's number is the name of its block");

/* When an object last lost a reference. */
struct stamp {
	u64 time; /* how many steps were then pending */
	u32 line;
	bool exists;
};

struct oracle {
	const char *name;
	struct graph graph;
	VECTOR(struct stamp) stamps; /* one for each of the graph's objects */
	struct name_pool names;
	VECTOR(u32) dead;
	steps_t pending; /* rewritten, but still without their frees */
	u64 fed;	 /* steps since the last trace */
	u64 survivors;	 /* of that trace, and their slots */
	steps_t ready;
	size_t taken;
};

struct oracle *oracle_new(const char *name)
{
	struct oracle *oracle = xcalloc(1, sizeof(*oracle));

	oracle->name = name;
	return oracle;
}

void oracle_free(struct oracle *oracle)
{
	if (!oracle)
		return;
	graph_free(&oracle->graph);
	free(oracle->stamps.items);
	free(oracle->names.unused.items);
	free(oracle->dead.items);
	free(oracle->pending.items);
	free(oracle->ready.items);
	free(oracle);
}

/* ---- Running the program ---- */

static u32 root_value(const struct oracle *oracle, u32 root)
{
	return root < oracle->graph.roots.count ? oracle->graph.roots.items[root] : NO_NAME;
}

static void assign(struct oracle *oracle, const struct step *step, u32 *edge, u32 object)
{
	if (*edge != NO_NAME)
		oracle->stamps.items[*edge] =
			(struct stamp){ oracle->pending.count, step->line, true };
	*edge = object;
}

static void assign_root(struct oracle *oracle, const struct step *step, u32 object)
{
	while (oracle->graph.roots.count <= step->name)
		*vector_push(&oracle->graph.roots) = NO_NAME;
	assign(oracle, step, &oracle->graph.roots.items[step->name], object);
}

static void rewrite(struct oracle *oracle, const struct step *step, u32 op, u32 block, u64 at,
		    u64 size)
{
	*vector_push(&oracle->pending) = (struct step){ .op = op,
							.name = block,
							.line = step->line,
							.site = step->site,
							.size = size,
							.at = at };
}

/* These three return what is wrong with the step, or NULL. */
static const char *run_new(struct oracle *oracle, const struct step *step)
{
	u32 name;

	if (step->refs > MAX_SLOTS || step->size > ALLOCLAB_MAX_ARENA)
		return "the object is too large";
	name = name_take(&oracle->names);
	graph_make(&oracle->graph, name, step->refs, step->size);
	if (name == oracle->stamps.count)
		*vector_push(&oracle->stamps) = (struct stamp){ 0 };
	oracle->stamps.items[name].exists = true;
	rewrite(oracle, step, ALLOCLAB_ALLOC, name, 0, step->refs * SLOT_BYTES + step->size);
	assign_root(oracle, step, name);
	return NULL;
}

static const char *run_access(struct oracle *oracle, const struct step *step)
{
	u32 op = step->op;
	u32 name = root_value(oracle, op == ALLOCLAB_GET ? step->source : step->name);
	bool reads = op == ALLOCLAB_GET || op == ALLOCLAB_READ || op == ALLOCLAB_LOAD;
	u32 access = reads ? ALLOCLAB_READ : ALLOCLAB_WRITE;
	struct graph_object *object;

	if (name == NO_NAME)
		return cause_text(ALLOCLAB_NIL);
	object = graph_object(&oracle->graph, name);
	if (op != ALLOCLAB_GET && op != ALLOCLAB_SET) {
		u64 length = op == ALLOCLAB_READ || op == ALLOCLAB_WRITE ? step->size : sizeof(u64);

		if ((u64)step->at > object->bytes || length > object->bytes - step->at)
			return "those bytes are outside the object's data";
		rewrite(oracle, step, access, name, object->refs * SLOT_BYTES + step->at, length);
		return NULL;
	}
	if (step->slot >= object->refs)
		return cause_text(ALLOCLAB_BAD_SLOT);
	rewrite(oracle, step, access, name, step->slot * SLOT_BYTES, SLOT_BYTES);
	if (reads)
		assign_root(oracle, step, object->slots[step->slot]);
	else
		assign(oracle, step, &object->slots[step->slot], root_value(oracle, step->source));
	return NULL;
}

static const char *run_step(struct oracle *oracle, const struct step *step)
{
	switch (step->op) {
	case ALLOCLAB_ALLOC:
	case ALLOCLAB_FREE:
	case ALLOCLAB_REALLOC:
		return "a script that makes objects cannot also alloc or free";
	case ALLOCLAB_NEW:
		return run_new(oracle, step);
	case ALLOCLAB_LET:
		assign_root(oracle, step, root_value(oracle, step->source));
		return NULL;
	case STEP_SHOW:
		rewrite(oracle, step, STEP_SHOW, NO_NAME, 0, 0);
		return NULL;
	case ALLOCLAB_COLLECT:
	case ALLOCLAB_STEP:
		return NULL;
	default:
		return run_access(oracle, step);
	}
}

/* ---- Finding the deaths ---- */

static int earlier_first(const void *left, const void *right, void *stamps)
{
	u32 i = *(const u32 *)left, j = *(const u32 *)right;
	const struct stamp *a = (struct stamp *)stamps + i, *b = (struct stamp *)stamps + j;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return i < j ? -1 : 1;
}

/* Lists the unreachable objects in the order of their deaths, each stamped with its own. */
static void find_dead(struct oracle *oracle)
{
	struct stamp *stamps = oracle->stamps.items;
	struct graph *graph = &oracle->graph;

	graph_mark_live(graph);
	oracle->dead.count = 0;
	for (u32 i = 0; i < graph->objects.count; i++)
		if (stamps[i].exists && !graph_object(graph, i)->marked)
			*vector_push(&oracle->dead) = i;
	if (!oracle->dead.count)
		return;
	qsort_r(oracle->dead.items, oracle->dead.count, sizeof(u32), earlier_first, stamps);
	/* Latest first, so that the first stamp to reach an object is its last. */
	for (size_t i = oracle->dead.count; i--;) {
		size_t found = graph->marked.count;

		graph_mark(graph, &oracle->dead.items[i], 1);
		for (; found < graph->marked.count; found++)
			stamps[graph->marked.items[found]] = stamps[oracle->dead.items[i]];
	}
	qsort_r(oracle->dead.items, oracle->dead.count, sizeof(u32), earlier_first, stamps);
}

static void free_object(struct oracle *oracle, u32 name)
{
	u32 line = oracle->stamps.items[name].line;

	*vector_push(&oracle->ready) =
		(struct step){ .op = ALLOCLAB_FREE, .name = name, .line = line, .site = line };
	graph_make(&oracle->graph, name, 0, 0);
	oracle->stamps.items[name] = (struct stamp){ 0 };
	name_give(&oracle->names, name);
}

/* Moves the pending steps to `ready`, with each free in its place. */
static void flush(struct oracle *oracle)
{
	struct stamp *stamps = oracle->stamps.items;
	size_t next = 0;

	find_dead(oracle);
	oracle->ready.count = oracle->taken = 0;
	for (size_t i = 0; i <= oracle->pending.count; i++) {
		while (next < oracle->dead.count && stamps[oracle->dead.items[next]].time == i)
			free_object(oracle, oracle->dead.items[next++]);
		if (i < oracle->pending.count)
			*vector_push(&oracle->ready) = oracle->pending.items[i];
	}
	oracle->pending.count = oracle->fed = oracle->survivors = 0;
	for (u32 i = 0; i < oracle->stamps.count; i++) {
		oracle->survivors += stamps[i].exists + graph_object(&oracle->graph, i)->refs;
		stamps[i].time = 0;
	}
}

int oracle_feed(struct oracle *oracle, const steps_t *steps, bool last, char *why)
{
	for (size_t i = 0; i < steps->count; i++) {
		const char *cause = run_step(oracle, &steps->items[i]);

		if (cause)
			return explain(why, -EINVAL, "%s:%u: %s", oracle->name,
				       steps->items[i].line, cause);
	}
	oracle->fed += steps->count;
	if (last || oracle->fed >= MIN_STEPS + (oracle->survivors + oracle->stamps.count) / 4)
		flush(oracle);
	return 0;
}

int oracle_take(struct oracle *oracle, const struct step **steps, size_t most)
{
	size_t count = min(oracle->ready.count - oracle->taken, most);

	*steps = count ? oracle->ready.items + oracle->taken : NULL;
	oracle->taken += count;
	return count;
}

u32 oracle_names(const struct oracle *oracle)
{
	return oracle->names.count;
}
