// SPDX-License-Identifier: GPL-2.0
/* Making and destroying an arena. */
#include "core/ledger.h"
#include "core/registry.h"

static int check_size(const struct arena_plan *plan, const struct spec *spec, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	u64 most = heap_max_size(spec);

	if (plan->size >= ALLOCLAB_MIN_ARENA && plan->size <= most)
		return 0;
	text_add(&text, "an arena for %s holds from %llu bytes to ", plan->spec,
		 ALLOCLAB_MIN_ARENA);
	text_add_size(&text, most);
	text_add(&text, ", not ");
	text_add_size(&text, plan->size);
	return -EINVAL;
}

/* On success the allocator is held. */
static int read_plan(const struct arena_plan *plan, struct spec *spec, char *why)
{
	int error = spec_parse(spec, plan->spec, why);

	if (error)
		return error;
	error = arena_check_log(plan->events, why) ?: check_size(plan, spec, why);
	if (error)
		allocator_put(spec->allocator);
	return error;
}

/**
 * arena_check_plan() - refuse a bad plan, before any memory is reserved for it
 * @plan: the arena that is wanted
 * @why: receives the cause of an error
 *
 * Return: 0 or -EINVAL.
 */
int arena_check_plan(const struct arena_plan *plan, char *why)
{
	struct spec spec;
	int error = read_plan(plan, &spec, why);

	if (!error)
		allocator_put(spec.allocator);
	return error;
}

static u32 flags_for(const struct arena_plan *plan, const struct spec *spec)
{
	return (plan->ledger ? ALLOCLAB_LEDGER : 0) |
	       (spec->value[SPEC_GUARD] ? ALLOCLAB_GUARDED | ALLOCLAB_LEDGER : 0) |
	       (spec->allocator->request ? ALLOCLAB_COLLECTED : 0) |
	       (spec->allocator->is_plugin ? ALLOCLAB_PLUGIN : 0);
}

/**
 * arena_init() - make an arena over some memory
 * @arena: filled in; it must not move until arena_destroy()
 * @plan: the arena that is wanted
 * @memory: plan->size zeroed bytes, which stay the caller's to free
 * @why: receives the cause of an error
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
int arena_init(struct arena *arena, const struct arena_plan *plan, void *memory, char *why)
{
	int error;

	might_sleep();
	memset(arena, 0, sizeof(*arena));
	error = read_plan(plan, &arena->spec, why);
	if (error)
		return error;
	arena->fast = &percpu_off;
	arena->memory = memory;
	arena->size = plan->size;
	arena->flags = flags_for(plan, &arena->spec);
	arena->id = plan->id;
	arena->ledger = MAP_OF(struct ledger_entry);
	lock_init(&arena->lock, plan->shared);

	error = arena_set_log(arena, plan->events) ?:
						     heap_create(arena, &arena->spec, &arena->heap);
	if (!error)
		return 0;
	arena_destroy(arena);
	return explain(why, error, "there is no memory for the arena's metadata");
}

void arena_destroy(struct arena *arena)
{
	heap_destroy(arena->heap);
	map_destroy(&arena->ledger);
	arena_set_log(arena, 0);
	allocator_put(arena->spec.allocator);
}
