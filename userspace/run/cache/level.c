// SPDX-License-Identifier: GPL-2.0
/* Runs accesses through one level, and classifies its misses. */
#include "run/cache/level.h"

/* Accesses go a chunk at a time through each cache in turn: short loops beat one long one. */
#define CHUNK	   1024
#define CHUNK_ROOM (CHUNK + ACCESS_MAX_SIZE + LOOKAHEAD)

struct chunk {
	u64 blocks[CHUNK_ROOM];
	u16 spans[CHUNK]; /* how many blocks each access touches */
	u8 real[CHUNK_ROOM];
	u8 ideal[CHUNK_ROOM];
	u8 verdicts[CHUNK_ROOM];
	size_t block_count;
	size_t access_count;
};

const char *const verdict_names[VERDICTS] = { "hit", "conflict", "capacity", "cold" };

void level_init(struct level *level, const struct cache_config *config, bool classify)
{
	struct cache_config ideal = *config;

	*level = (struct level){ .config = *config, .used = NO_USED_BLOCKS, .classify = classify };
	cache_init(&level->cache, config);
	ideal.ways = CACHE_FULL;
	if (classify && cache_config_sets(config) > 1)
		cache_init(&level->ideal, &ideal);
}

void level_destroy(struct level *level)
{
	cache_destroy(&level->cache);
	cache_destroy(&level->ideal);
	used_destroy(&level->used);
}

static void fill(struct chunk *chunk, const struct access *accesses, size_t count, u32 shift)
{
	size_t taken = 0, filled = 0;

	for (; taken < count && filled < CHUNK; taken++) {
		u64 block = access_first_block(&accesses[taken], shift);
		u64 last = access_last_block(&accesses[taken], shift);

		chunk->spans[taken] = last - block + 1;
		chunk->blocks[filled++] = block;
		while (unlikely(block != last))
			chunk->blocks[filled++] = ++block;
	}
	memset(chunk->blocks + filled, 0, LOOKAHEAD * sizeof(u64));
	chunk->access_count = taken;
	chunk->block_count = filled;
}

/* Runs the chunk's blocks from `from` up to `end`, and gives each its verdict. */
static void judge(struct level *level, struct chunk *chunk, size_t from, size_t end,
		  const u32 *future)
{
	const u8 *ideal = level->ideal.lines ? chunk->ideal : chunk->real;
	const u64 *blocks = chunk->blocks;

	if (future)
		future += from << level->config.prefetch;
	cache_run(&level->cache, blocks + from, end - from, future, chunk->real + from);
	if (level->ideal.lines)
		cache_run(&level->ideal, blocks + from, end - from, future, chunk->ideal + from);

	/* Whether an access hits is as good as random, so this is arithmetic and has no branch. */
	for (size_t i = from; i < end; i++)
		chunk->verdicts[i] = (chunk->real[i] & TOUCH_MISSED) << (ideal[i] & TOUCH_MISSED);
	for (size_t i = from; level->classify && i < end; i++) {
		used_look_ahead(&level->used, blocks[i + LOOKAHEAD]);
		chunk->verdicts[i] |=
			(used_add(&level->used, blocks[i]) & chunk->real[i]) * VERDICT_COLD;
	}
}

static void judge_in_steps(struct level *level, struct chunk *chunk, const struct access *accesses,
			   const u32 *future)
{
	for (size_t n = 0, i = 0; n < chunk->access_count; n++) {
		for (size_t first = i; i < first + chunk->spans[n]; i++) {
			struct level_step step = { level, &accesses[n], chunk->blocks[i],
						   i == first };

			judge(level, chunk, i, i + 1, future);
			step.verdict = chunk->verdicts[i];
			step.outcome = chunk->real[i];
			level->observe(&step, level->arg);
		}
	}
}

static void prefetch_below(struct level *level, u64 block)
{
	*vector_push(level->below) =
		(struct access){ block * level->config.line, 1, .prefetch = true };
}

static void pass_down(struct level *level, const struct chunk *chunk, const struct access *accesses)
{
	for (size_t n = 0, first = 0, end; n < chunk->access_count; n++, first = end) {
		u8 outcomes = 0;

		end = first + chunk->spans[n];
		for (size_t i = first; i < end; i++)
			outcomes |= chunk->real[i];
		if (outcomes & TOUCH_MISSED)
			*vector_push(level->below) = accesses[n];
		for (size_t i = first; outcomes & TOUCH_PREFETCHED && i < end; i++)
			if (chunk->real[i] & TOUCH_PREFETCHED)
				prefetch_below(level, chunk->blocks[i] + 1);
	}
}

static void tally(struct level *level, const struct chunk *chunk, const struct access *accesses)
{
	const u8 *next = chunk->verdicts;

	for (size_t n = 0, count = chunk->access_count; n < count; n++) {
		u8 verdict = *next++;

		for (u32 more = chunk->spans[n] - 1; unlikely(more); more--)
			verdict = max(verdict, *next++);
		level->verdicts[verdict] += !accesses[n].prefetch;
	}
	for (size_t i = 0; level->config.prefetch && i < chunk->block_count; i++)
		level->prefetches += !!(chunk->real[i] & TOUCH_PREFETCHED);
}

void level_run(struct level *level, const struct access *accesses, size_t count, const u32 *future)
{
	struct chunk chunk;

	for (; count; accesses += chunk.access_count, count -= chunk.access_count) {
		fill(&chunk, accesses, count, __ffs64(level->config.line));
		if (level->observe)
			judge_in_steps(level, &chunk, accesses, future);
		else
			judge(level, &chunk, 0, chunk.block_count, future);
		tally(level, &chunk, accesses);
		if (level->below)
			pass_down(level, &chunk, accesses);
		if (future)
			future += chunk.block_count << level->config.prefetch;
	}
}
