// SPDX-License-Identifier: GPL-2.0
/* Sizes arenas by trying them: only a replay can tell how much an allocator needs. */
#include <unistd.h>

#include "cli/sizing.h"
#include "base/text.h"
#include "util/files.h"
#include "util/numeral.h"

#define DEFAULT_ARENA (64ULL << 20)

enum { FITS, TOO_SMALL, CANNOT_BE_MADE };

static int stop_at_failure(const struct outcome *outcome, void *arg)
{
	return outcome->result.status == ALLOCLAB_NO_MEMORY ? TOO_SMALL : 0;
}

/* Replays in silence. Returns one of the above, or an error. `figures` may be NULL. */
static int try_size(const struct target *target, struct input *input, const char *spec, u64 size,
		    struct figures *figures, char *why)
{
	char *label __free(free) = xasprintf("trying %s in %s", spec, SIZE(size));
	struct replay_options options = {
		.watch = stop_at_failure, .notable = true, .ahead = true, .progress = label
	};
	struct alloclab *lab __free(alloclab) = NULL;
	struct source *source __free(source) = NULL;
	struct replay *replay __free(replay) = NULL;
	bool collected;
	int result;

	if (target_open_spec(target, spec, size, 0, &lab, why))
		return CANNOT_BE_MADE;
	collected = alloclab_info(lab)->collected;
	result = input_open_for(input, collected, SOURCE_QUIET | (collected ? 0 : SOURCE_MANUAL),
				&source, why);
	if (result)
		return result;
	replay = replay_new(lab, source, &options);
	result = replay_run(replay, why);
	return result == FITS && figures ? figures_measure(figures, lab, why) : result;
}

/* A container may have less than its machine. Its file says `max` if it has no limit. */
static u64 memory_of_machine(void)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit;
	FILE *file __free(fclose) = fopen("/sys/fs/cgroup/memory.max", "re");
	char line[32];

	if (!file || !fgets(line, sizeof(line), file))
		return memory;
	return parse_size(line, strcspn(line, "\n"), &limit) ? memory : min(memory, limit);
}

/* Tries each power of two from `size` up. Sets one of the figures' two sizes, if it tries any. */
static int search(const struct target *target, struct input *input, const char *spec, u64 size,
		  struct figures *figures, char *why)
{
	/* A replay may write to all of its arena, so half of the machine is left alone. */
	u64 largest = min(memory_of_machine() / 2, ALLOCLAB_MAX_ARENA);
	int result = TOO_SMALL;

	for (; size <= largest && result == TOO_SMALL; size *= 2) {
		result = try_size(target, input, spec, size, NULL, why);
		if (result == TOO_SMALL)
			figures->size_too_small = size;
		if (result == FITS) {
			figures->size_too_small = 0;
			figures->size_needed = size;
		}
	}
	return result < 0 ? result : 0;
}

bool sizing_is_automatic(const struct target *target, const struct input *input)
{
	return input->recorded && !target_has_size(target);
}

int sizing_fit(struct target *target, struct input *input, char *why)
{
	int error = target_has_size(target) ? 0 : input_peek(input, why);

	if (error || !sizing_is_automatic(target, input))
		return error;
	for (size_t i = 0; !error && i < target->specs.count; i++) {
		struct figures figures = { 0 };

		error = search(target, input, target->specs.items[i], target->size, &figures, why);
		target->size = max(target->size, figures.size_needed);
	}
	return error;
}

/*
 * A buddy makes several trees of an arena that is no power of two, and starts with the smallest.
 * Where a run's large blocks then fall depends on those sizes, so it is measured in one tree.
 */
static int measure_in_one_tree(struct input *input, const char *spec, struct figures *figures,
			       char *why)
{
	struct alloclab_stats *stats = &figures->stats;
	struct figures again = { 0 };
	int result = try_size(&(struct target){ .home = ALLOCLAB_HOST }, input, spec,
			      roundup_pow_of_two(stats->size), &again, why);

	/* If that takes more than the arena had, then none of the arena was left over. */
	if (result != FITS || again.stats.highest_byte > stats->size)
		return result < 0 ? result : 0;
	stats->footprint_bytes = again.stats.footprint_bytes;
	stats->metadata_bytes = again.stats.metadata_bytes;
	stats->at_peak = again.stats.at_peak;
	stats->now = again.stats.now;
	figures->memory = again.memory;
	return 0;
}

int sizing_review(const struct target *target, struct input *input, const char *spec,
		  struct figures *figures, char *why)
{
	const struct alloclab_stats *stats = &figures->stats;

	if (!input_can_reopen(input))
		return 0;
	if (figures->incomplete && figures->totals.failed) {
		figures->size_too_small = stats->size;
		return search(target, input, spec, 2ULL << ilog2(stats->size), figures, why);
	}
	if (!figures->incomplete && !input->script && !is_power_of_2(stats->size) &&
	    stats->highest_byte != stats->footprint_bytes - stats->metadata_bytes)
		return measure_in_one_tree(input, spec, figures, why);
	return 0;
}

/* What the files need on the host. Any error is left for the guest to report. */
static u64 size_for_guest(const struct target *target, const char *const *specs, char **names)
{
	struct target host = { .home = ALLOCLAB_HOST, .size = DEFAULT_ARENA };
	char why[ALLOCLAB_MESSAGE_MAX];

	for (size_t i = 0; target->specs.count ? i < target->specs.count : !!specs[i]; i++)
		*vector_push(&host.specs) = target->specs.count ? target->specs.items[i] : specs[i];
	for (; *names; names++) {
		struct input input = { *names };

		if (is_regular(*names))
			sizing_fit(&host, &input, why);
		input_close(&input);
	}
	target_destroy(&host);
	return host.size;
}

void sizing_settle(struct target *target, const char *const *specs, char **argv, const char *output)
{
	u64 size = DEFAULT_ARENA;

	if (target_needs_guest(target) && !target_has_size(target))
		size = size_for_guest(target, specs, argv + optind);
	target_settle(target, specs[1] ? NULL : specs[0], size, argv, output);
}
