// SPDX-License-Identifier: GPL-2.0
/* Making and destroying an arena. */
#include "core/arena.h"
#include "core/layer/percpu.h"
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
	error = books_check_log(plan->events, why) ?: check_size(plan, spec, why);
	if (error)
		allocator_put(spec->allocator);
	return error;
}

int arena_check_plan(const struct arena_plan *plan, char *why)
{
	struct spec spec;
	int error = read_plan(plan, &spec, why);

	if (!error)
		allocator_put(spec.allocator);
	return error;
}

int arena_init(struct arena *arena, const struct arena_plan *plan, void *memory, char *why)
{
	struct books *books = &arena->books;
	int error;

	memset(arena, 0, sizeof(*arena));
	error = read_plan(plan, &arena->spec, why);
	if (error)
		return error;
	arena->memory = memory;
	arena->size = plan->size;
	lock_init(&books->lock, plan->shared);
	books->id = plan->id;
	books->has_ledger = plan->ledger || arena->spec.value[SPEC_GUARD];
	books->ledger = MAP_OF(struct ledger_entry);

	error = books_set_log(books, plan->events);
	if (!error)
		error = heap_create(&arena->spec, memory, plan->size, books, &arena->heap);
	if (error) {
		arena_destroy(arena);
		return explain(why, error, "there is no memory for the arena's metadata");
	}
	arena->plain = !books->has_ledger && !arena_is_collected(arena);
	arena->calls = arena_choose_calls(arena);
	arena->fast = &percpu_off;
	if (arena->plain && arena->heap->ops == &percpu_layer && !books->log)
		arena->fast = percpu_of(arena->heap);
	return 0;
}

void arena_destroy(struct arena *arena)
{
	struct books *books = &arena->books;

	heap_destroy(arena->heap);
	map_destroy(&books->ledger);
	books_set_log(books, 0);
	allocator_put(arena->spec.allocator);
}

void arena_drain_cpu(struct arena *arena, unsigned int cpu)
{
	if (arena->spec.value[SPEC_PERCPU])
		percpu_drain_offline(arena->heap, cpu);
}
