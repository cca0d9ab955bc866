/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the preloaded library and `alloclab record` agree on.
 *
 * The spool is one large sparse file, which every recorded process maps. Its first page is a
 * header. The rest is handed out in chunks of whole pages, each to the one process that writes it.
 * A *log* is a process's lines from its fork or exec to its next exec or its end.
 */
#ifndef ALLOCLAB_RECORD_SPOOL_H
#define ALLOCLAB_RECORD_SPOOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define SPOOL_LARGEST_CHUNK (1UL << 20)
#define SPOOL_NAME_BYTES    128

struct spool_header {
	uint64_t size;
	uint64_t next;	  /* the offset of the next chunk */
	uint64_t tickets; /* how many execs have been given one */
	uint32_t forking; /* children that have no log yet */
	uint32_t gaps;	  /* of the processes that could not start a log */
	bool full;
	bool closed;		  /* nobody will read any more */
	pthread_mutex_t recorder; /* robust, and held by the recorder, so that its death shows */
};

enum chunk_kind {
	CHUNK_UNUSED,
	CHUNK_FIRST, /* the start of a log, one page long */
	CHUNK_MORE,  /* more of its lines */
	CHUNK_EXEC,  /* its text is the path of a program that was about to run */
	CHUNK_EXEC_FAILED,
};

/* Why some calls are missing from a log. */
enum spool_gap {
	GAP_ADDRESS_SPACE = 1,
	GAP_OWN_MALLOC = 2,
	GAP_SANITIZER = 4,
	GAP_HOOKS = 8,
	GAP_HEAPS = 16,
	GAP_LATE_ALLOCATOR = 32,
	GAP_WORDEXP = 64,
	GAP_ACCESS = 128, /* of an exec: the process could not open the spool or the library */
};

struct chunk {
	uint32_t kind; /* written last */
	uint32_t size;
	uint32_t used; /* bytes of text; never part of a request */
	uint32_t requests;
	uint64_t offset;
	uint64_t log; /* the offset of the log's first chunk */

	/* The rest is for a first chunk or an exec. A log bears the ticket of its exec. */
	uint64_t ticket;
	int32_t pid;
	uint32_t gaps;
	uint64_t first_resident; /* the peak of resident bytes, at the start and at the last look */
	uint64_t last_resident;
	bool ended;
	char program[SPOOL_NAME_BYTES + 1];
	char text[];
};

#endif
