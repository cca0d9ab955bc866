// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the very step at which each object becomes unreachable, and frees it there.
 *
 * Tracing after every step would take quadratic time, and counting references would miss cycles.
 * So this uses the Merlin algorithm of Hertz and others: an object is stamped with the time
 * whenever it loses a reference. Now and then a trace finds the dead. Each of them died at the
 * latest stamp on any dead object that reaches it, itself included. Steps wait in a window until
 * that trace, and the window grows with the live objects, so that time stays linear.
 *
 * An object becomes a block of its slots, 8 bytes each, and then its data. It has no header.
 */
#include "base/text.h"
#include "format/status.h"
#include "input/read/oracle.h"

#define SLOT_BYTES 8
#define MIN_WINDOW 4096
#define MAX_SLOTS  (1U << 28)

struct object {
	u32 *slots;
	u32 refs;
	u32 line; /* of the step that stamped it */
	u64 bytes;
	u64 stamp; /* how many steps the window then held */
	bool exists;
	bool visited;
};

struct death {
	u64 stamp;
	u32 object;
	u32 line;
};

struct oracle {
	const char *name;
	VECTOR(struct object) objects; /* by the name of their block */
	struct name_pool names;
	VECTOR(u32) roots;
	VECTOR(u32) stack;
	VECTOR(struct death) deaths;
	steps_t window;
	u64 fed; /* steps since the last trace */
	u64 survivors;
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
	for (size_t i = 0; i < oracle->objects.count; i++)
		free(oracle->objects.items[i].slots);
	free(oracle->objects.items);
	free(oracle->names.unused.items);
	free(oracle->roots.items);
	free(oracle->stack.items);
	free(oracle->deaths.items);
	free(oracle->window.items);
	free(oracle->ready.items);
	free(oracle);
}

/* ---- Running the program ---- */

static u32 root_value(const struct oracle *oracle, u32 root)
{
	return root < oracle->roots.count ? oracle->roots.items[root] : NO_NAME;
}

static void assign(struct oracle *oracle, const struct step *step, u32 *place, u32 object)
{
	if (*place != NO_NAME) {
		oracle->objects.items[*place].stamp = oracle->window.count;
		oracle->objects.items[*place].line = step->line;
	}
	*place = object;
}

static void assign_root(struct oracle *oracle, const struct step *step, u32 object)
{
	while (oracle->roots.count <= step->name)
		*vector_push(&oracle->roots) = NO_NAME;
	assign(oracle, step, &oracle->roots.items[step->name], object);
}

static void rewrite(struct oracle *oracle, const struct step *step, u32 op, u32 block, u64 at,
		    u64 size)
{
	*vector_push(&oracle->window) = (struct step){ .op = op,
						       .name = block,
						       .line = step->line,
						       .site = step->site,
						       .size = size,
						       .at = at };
}

/* These three return what is wrong with the step, or NULL. */
static const char *run_new(struct oracle *oracle, const struct step *step)
{
	struct object *object;
	u32 name;

	if (step->refs > MAX_SLOTS || step->size > ALLOCLAB_MAX_ARENA)
		return "the object is too large";
	name = name_take(&oracle->names);
	object = name < oracle->objects.count ? &oracle->objects.items[name] :
						vector_push(&oracle->objects);
	*object = (struct object){ .refs = step->refs, .bytes = step->size, .exists = true };
	if (step->refs)
		object->slots =
			memset(xcalloc(step->refs, sizeof(u32)), 0xff, step->refs * sizeof(u32));
	rewrite(oracle, step, ALLOCLAB_ALLOC, name, 0, step->refs * SLOT_BYTES + step->size);
	assign_root(oracle, step, name);
	return NULL;
}

static const char *run_access(struct oracle *oracle, const struct step *step)
{
	u32 op = step->op,
	    name = root_value(oracle, op == ALLOCLAB_GET ? step->source : step->name);
	bool reads = op == ALLOCLAB_GET || op == ALLOCLAB_READ || op == ALLOCLAB_LOAD;
	u32 access = reads ? ALLOCLAB_READ : ALLOCLAB_WRITE;
	struct object *object;

	if (name == NO_NAME)
		return cause_text(ALLOCLAB_NIL);
	object = &oracle->objects.items[name];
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

/* Visits what `name` reaches and no earlier visit did; with `cause`, they all died with it. */
static void visit(struct oracle *oracle, u32 name, const struct death *cause)
{
	*vector_push(&oracle->stack) = name;
	while (oracle->stack.count) {
		struct object *object;

		name = oracle->stack.items[--oracle->stack.count];
		if (name == NO_NAME || oracle->objects.items[name].visited)
			continue;
		object = &oracle->objects.items[name];
		object->visited = true;
		if (cause) {
			object->stamp = cause->stamp;
			object->line = cause->line;
		}
		for (u32 i = 0; i < object->refs; i++)
			*vector_push(&oracle->stack) = object->slots[i];
	}
}

static int earlier_first(const void *left, const void *right)
{
	const struct death *a = left, *b = right;

	if (a->stamp != b->stamp)
		return a->stamp < b->stamp ? -1 : 1;
	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return a->object < b->object ? -1 : 1;
}

static void sort_deaths(struct oracle *oracle)
{
	for (size_t i = 0; i < oracle->deaths.count; i++) {
		struct death *death = &oracle->deaths.items[i];

		death->stamp = oracle->objects.items[death->object].stamp;
		death->line = oracle->objects.items[death->object].line;
	}
	if (oracle->deaths.count)
		qsort(oracle->deaths.items, oracle->deaths.count, sizeof(struct death),
		      earlier_first);
}

static void find_deaths(struct oracle *oracle)
{
	oracle->deaths.count = 0;
	for (size_t i = 0; i < oracle->roots.count; i++)
		visit(oracle, oracle->roots.items[i], NULL);
	for (u32 i = 0; i < oracle->objects.count; i++)
		if (oracle->objects.items[i].exists && !oracle->objects.items[i].visited)
			vector_push(&oracle->deaths)->object = i;
	/* Latest first, so that the first stamp to reach an object is its last. */
	sort_deaths(oracle);
	for (size_t i = oracle->deaths.count; i--;)
		visit(oracle, oracle->deaths.items[i].object, &oracle->deaths.items[i]);
	sort_deaths(oracle);
}

static void bury(struct oracle *oracle, const struct death *death)
{
	struct object *object = &oracle->objects.items[death->object];

	*vector_push(&oracle->ready) = (struct step){
		.op = ALLOCLAB_FREE, .name = death->object, .line = death->line, .site = death->line
	};
	free(object->slots);
	*object = (struct object){ 0 };
	name_give(&oracle->names, death->object);
}

/* Moves the window's steps to `ready`, with each free in its place. */
static void close_window(struct oracle *oracle)
{
	size_t next = 0;

	find_deaths(oracle);
	oracle->ready.count = oracle->taken = 0;
	for (size_t i = 0; i <= oracle->window.count; i++) {
		while (next < oracle->deaths.count && oracle->deaths.items[next].stamp == i)
			bury(oracle, &oracle->deaths.items[next++]);
		if (i < oracle->window.count)
			*vector_push(&oracle->ready) = oracle->window.items[i];
	}
	oracle->window.count = oracle->fed = oracle->survivors = 0;
	for (size_t i = 0; i < oracle->objects.count; i++) {
		struct object *object = &oracle->objects.items[i];

		oracle->survivors += object->exists + object->refs;
		object->visited = false;
		object->stamp = 0;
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
	if (last || oracle->fed >= MIN_WINDOW + (oracle->survivors + oracle->objects.count) / 4)
		close_window(oracle);
	return 0;
}

int oracle_take(struct oracle *oracle, const struct step **steps, size_t most)
{
	size_t left = oracle->ready.count - oracle->taken, count = left < most ? left : most;

	*steps = count ? oracle->ready.items + oracle->taken : NULL;
	oracle->taken += count;
	return count;
}

u32 oracle_names(const struct oracle *oracle)
{
	return oracle->names.count;
}
