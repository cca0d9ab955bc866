/* SPDX-License-Identifier: GPL-2.0 */
/* A recorded process's side of the spool. Nothing here allocates, locks or changes errno. */
#ifndef ALLOCLAB_RECORD_PRELOAD_CHUNK_H
#define ALLOCLAB_RECORD_PRELOAD_CHUNK_H

#include <stddef.h>

#include "input/record/spool.h"

#pragma GCC visibility push(hidden)

/* NULL in a process that is not being recorded. */
extern struct spool_header *spool;

void spool_attach(const char *path);
bool spool_is_open(void);

/*
 * Maps a new chunk, or returns NULL. It is found fastest from the process's `latest` one, if there
 * is one, of which the first page must still be mapped.
 */
struct chunk *chunk_map(size_t size, struct chunk *latest);
/* Shows the chunk to the recorder, once its other fields are filled in. */
void chunk_publish(struct chunk *chunk, enum chunk_kind kind);

#pragma GCC visibility pop

#endif
