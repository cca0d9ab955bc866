// SPDX-License-Identifier: GPL-2.0
/* A ring of chunks of steps, which one thread fills and another empties. */
#include "input/read/ahead.h"
#include "input/read/reader.h"

#define CHUNKS 4
/* So many that the threads seldom have to wake each other. */
#define CHUNK_STEPS 8192

struct chunk {
	steps_t steps;
	double progress;
	int result; /* the latest source_read(); if not positive, this chunk is the last */
};

struct ahead {
	struct source *source;
	pthread_t thread;
	struct chunk chunks[CHUNKS];
	char why[ALLOCLAB_MESSAGE_MAX];
	struct chunk *lent; /* to the caller of ahead_read() */

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	u64 filled;
	u64 emptied;
	bool stopping;
};

static void fill_chunk(struct ahead *ahead, struct chunk *chunk)
{
	const struct step *steps;

	chunk->steps.count = 0;
	while (chunk->steps.count < CHUNK_STEPS &&
	       (chunk->result = source_read(ahead->source, &steps, ahead->why)) > 0)
		steps_append(&chunk->steps, steps, chunk->result);
	chunk->progress = source_progress(ahead->source);
}

static void *read_ahead(void *arg)
{
	struct ahead *ahead = arg;
	bool more = true;

	while (more) {
		struct chunk *chunk = &ahead->chunks[ahead->filled % CHUNKS];

		fill_chunk(ahead, chunk);
		pthread_mutex_lock(&ahead->lock);
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
		while (ahead->filled - ahead->emptied == CHUNKS && !ahead->stopping)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		more = chunk->result > 0 && !ahead->stopping;
		pthread_mutex_unlock(&ahead->lock);
	}
	return NULL;
}

struct ahead *ahead_start(struct source *source)
{
	struct ahead *ahead;

	/* Names and callers grow as they are read. A thread that waits on a pipe cannot stop. */
	if (source->ended || source->info.script || source->flags & SOURCE_CALLERS ||
	    !source->lines || lines_progress(source->lines) < 0)
		return NULL;
	ahead = xcalloc(1, sizeof(*ahead));
	ahead->source = source;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	if (!pthread_create(&ahead->thread, NULL, read_ahead, ahead))
		return ahead;
	free(ahead);
	return NULL;
}

void ahead_stop(struct ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	pthread_join(ahead->thread, NULL);
	for (int i = 0; i < CHUNKS; i++)
		free(ahead->chunks[i].steps.items);
	free(ahead);
}

int ahead_read(struct ahead *ahead, const struct step **steps, double *progress, char *why)
{
	while (!ahead->lent || ahead->lent->result > 0) {
		pthread_mutex_lock(&ahead->lock);
		ahead->emptied += ahead->lent != NULL;
		pthread_cond_signal(&ahead->changed);
		while (ahead->filled == ahead->emptied)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		ahead->lent = &ahead->chunks[ahead->emptied % CHUNKS];
		pthread_mutex_unlock(&ahead->lock);

		*steps = ahead->lent->steps.items;
		*progress = ahead->lent->progress;
		if (ahead->lent->steps.count)
			return ahead->lent->steps.count;
	}
	return ahead->lent->result ? explain(why, ahead->lent->result, "%s", ahead->why) : 0;
}
