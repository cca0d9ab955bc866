// SPDX-License-Identifier: GPL-2.0
/* Workloads that are lists of steps: the mixed sizes, and traces. */
#include "bench/abi.h"
#include "measure/bench/workloads.h"
#include "base/random.h"
#include "input/read/source.h"
#include "util/memory.h"
#include "util/strings.h"

#define MIXED_BLOCKS 4096
#define MIXED_WAVES  8
#define PAGE	     4096

/* Waves of blocks from 8 bytes to 4 KiB, as many of each doubling, freed in random order. */
void workload_mixed(struct workload *workload)
{
	u32 count = 2 * MIXED_BLOCKS * MIXED_WAVES;
	struct loop_step *steps = xcalloc(count, sizeof(*steps));
	u64 seed = 1;

	*workload = (struct workload){ "mixed", LOOP_REPLAY, 0, count, steps, BENCH_ARENA };
	for (struct loop_step *wave = steps; wave < steps + count; wave += 2L * MIXED_BLOCKS) {
		struct loop_step *frees = wave + MIXED_BLOCKS;

		for (u32 slot = 0; slot < MIXED_BLOCKS; slot++) {
			u32 least = 8U << random_below(&seed, 9);
			u32 size = least + 1 + random_below(&seed, least);
			u32 place = random_below(&seed, slot + 1);

			wave[slot] = (struct loop_step){ ALLOCLAB_ALLOC, slot, size };
			frees[slot] = frees[place];
			frees[place] = (struct loop_step){ ALLOCLAB_FREE, slot, size };
		}
	}
}

/* A trace on its way to being a workload. */
struct builder {
	VECTOR(struct loop_step) steps;
	u32 *sizes; /* by name; 0 if it is not live */
	u64 live_bytes;
	u64 peak_bytes;
	bool pages;
};

/* A size of 0 becomes 1, since the peers do not agree on what 0 means. */
static void add_step(struct builder *builder, u32 op, u32 name, u32 asked)
{
	u32 size = op == ALLOCLAB_FREE ? 0 : max(asked, 1U);

	*vector_push(&builder->steps) =
		(struct loop_step){ op, name, size ?: builder->sizes[name] };
	builder->live_bytes += (u64)size - builder->sizes[name];
	builder->peak_bytes = max(builder->peak_bytes, builder->live_bytes);
	builder->sizes[name] = size;
	if (op == ALLOCLAB_REALLOC || (size && (size < PAGE || !is_power_of_2(size))))
		builder->pages = false;
}

/* Only what every peer can safely be asked to do. */
static bool can_be_timed(const struct builder *builder, const struct step *step)
{
	if (step->op > ALLOCLAB_REALLOC || step->name == NO_NAME)
		return false;
	if (step->op != ALLOCLAB_FREE && (step->size > U32_MAX || step->align))
		return false;
	return (step->op == ALLOCLAB_ALLOC) == !builder->sizes[step->name];
}

static int add_steps(struct builder *builder, const struct source_info *info,
		     const struct step *steps, size_t count, char *why)
{
	for (const struct step *step = steps; step < steps + count; step++) {
		if (!can_be_timed(builder, step))
			return explain(
				why, -EINVAL,
				"%s:%u: bench times only alloc, realloc and free of live names, below 4G and with no alignment",
				info->name, step->line);
		add_step(builder, step->op, step->name, step->size);
	}
	for (u32 name = 0; name < info->names; name++)
		if (builder->sizes[name])
			add_step(builder, ALLOCLAB_FREE, name, 0);
	if (!count || builder->steps.count > BENCH_MAX_COUNT)
		return explain(why, -EINVAL, "%s: bench takes from 1 to %u requests", info->name,
			       BENCH_MAX_COUNT);
	return 0;
}

int workload_from_trace(struct workload *workload, const char *input, char *why)
{
	struct source *source __free(source) = NULL;
	struct step *steps __free(free) = NULL;
	struct builder builder = { .pages = true };
	size_t count;
	int error = source_open(input, SOURCE_MANUAL, &source, why);

	error = error ?: source_load(source, &steps, &count, why);
	if (error)
		return error;
	builder.sizes = xcalloc(source_info(source)->names, sizeof(*builder.sizes));
	error = add_steps(&builder, source_info(source), steps, count, why);
	free(builder.sizes);

	*workload = (struct workload){ .kind = LOOP_REPLAY, .pages = builder.pages };
	snprintf(workload->name, sizeof(workload->name), "%s", base_name(input));
	workload->steps = builder.steps.items;
	workload->count = builder.steps.count;
	workload->arena_size = max(BENCH_ARENA, roundup_pow_of_two(4 * builder.peak_bytes));
	return error;
}
