// SPDX-License-Identifier: GPL-2.0
/* Gathers the figures of a replay. */
#include "run/figures.h"

static void take_off(struct alloclab_stats *stats, const struct alloclab_stats *before)
{
	stats->allocs -= before->allocs;
	stats->frees -= before->frees;
	stats->reallocs -= before->reallocs;
	stats->searched -= before->searched;
	stats->splits -= before->splits;
	stats->merges -= before->merges;
	stats->words_copied -= before->words_copied;
}

struct page_count {
	u64 size;
	u64 count;
	u64 next; /* the first page that has not been counted */
};

/* Blocks come by address. */
static void count_pages(struct page_count *pages, const struct alloclab_extent *block)
{
	u64 first = max(block->offset / pages->size, pages->next);

	pages->next = (block->offset + block->size - 1) / pages->size + 1;
	pages->count += pages->next - first;
}

static int visit_block(const union alloclab_record *record, void *arg)
{
	struct page_count *pages = arg;

	count_pages(&pages[0], &record->extent);
	count_pages(&pages[1], &record->extent);
	return 0;
}

static int measure_memory(struct memory_use *memory, struct alloclab *lab)
{
	struct page_count pages[] = { { SMALL_PAGE }, { HUGE_PAGE } };
	union alloclab_record moments[2];
	u64 cursor = 0;
	int count = alloclab_walk(lab, ALLOCLAB_WALK_FOOTPRINT, &cursor, moments, 2);
	int error =
		count < 0 ? count : alloclab_each(lab, ALLOCLAB_WALK_BLOCKS, visit_block, pages);

	if (!error)
		*memory = (struct memory_use){ moments[0].footprint, moments[1].footprint,
					       pages[0].count, pages[1].count };
	return error;
}

int figures_measure(struct figures *figures, struct alloclab *lab, char *why)
{
	int error = alloclab_stats(lab, &figures->stats);

	if (!error && !alloclab_info(lab)->collected)
		error = measure_memory(&figures->memory, lab);
	return error ? explain(why, error, "cannot inspect the arena: %s", strerror(-error)) : 0;
}

int figures_gather(struct figures *figures, struct alloclab *lab, struct source *source,
		   struct replay *replay, const struct alloclab_stats *before, char *why)
{
	int broken = alloclab_check(lab, why), error;
	const struct alloclab_fault *faults;
	int late = replay_late_faults(replay, &faults);

	for (int i = 0; i < late; i++)
		fault_report(source, &faults[i], stderr);
	if (broken > 0 && !late)
		fprintf(stderr, "%s: %s fails its check: %s\n", source_info(source)->name,
			alloclab_info(lab)->spec, why);
	*figures = (struct figures){ .arena = *alloclab_info(lab),
				     .totals = *replay_totals(replay),
				     .skipped = source_info(source)->skipped,
				     .broken = broken > 0 };
	/* A script's failures are part of its lesson, so its figures still stand. */
	figures->incomplete = !source_info(source)->script &&
			      (figures->totals.failed || figures->totals.rejected);
	if (broken < 0)
		return explain(why, broken, "cannot check the arena: %s", strerror(-broken));
	error = figures_measure(figures, lab, why);
	if (before)
		take_off(&figures->stats, before);
	return error;
}

bool figures_show_fault(const struct figures *figures)
{
	return figures->broken || figures->totals.rejected || figures->totals.faults;
}
