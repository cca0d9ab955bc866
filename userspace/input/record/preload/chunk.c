// SPDX-License-Identifier: GPL-2.0
/*
 * The spool is opened once, as the program loads. After that, each mapping is made from an earlier
 * one. So a process may close or use up its descriptors, drop root, chroot or limit the size of
 * its files. And nothing is ever buffered: a log survives _exit(), exec, a crash and SIGKILL.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/record/preload/chunk.h"

struct spool_header *spool;

void spool_attach(const char *path)
{
	int saved_errno = errno, file = open(path, O_RDWR | O_CLOEXEC);

	if (file >= 0) {
		void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

		close(file);
		if (page != MAP_FAILED)
			spool = page;
	}
	errno = saved_errno;
}

bool spool_is_open(void)
{
	if (!spool || spool->closed)
		return false;
	if (pthread_mutex_trylock(&spool->recorder) == EBUSY)
		return true;
	spool->closed = true;
	pthread_mutex_unlock(&spool->recorder);
	return false;
}

/*
 * Maps the bytes that lie `distance` further on in the file than the mapped page `known`. A copy
 * of that page slides there, by growing at the front and being unmapped at the back.
 */
static void *map_beyond(void *known, size_t distance, size_t size)
{
	size_t page = getpagesize(), stride = distance;
	char *at = mremap(known, 0, page, MREMAP_MAYMOVE), *grown = MAP_FAILED;

	if (at == MAP_FAILED)
		return NULL;
	while (distance && stride) {
		stride = stride < distance ? stride : distance;
		grown = mremap(at, page, stride + page, MREMAP_MAYMOVE);
		if (grown == MAP_FAILED) {
			stride = stride / 2 & -page; /* the address space is limited */
			continue;
		}
		munmap(grown, stride);
		at = grown + stride;
		distance -= stride;
	}
	if (!distance)
		grown = mremap(at, page, size, MREMAP_MAYMOVE);
	if (grown != MAP_FAILED)
		return grown;
	munmap(at, page);
	return NULL;
}

/* Has the kernel make the first write to each page. On a full disk, ours would raise SIGBUS. */
static bool reserve_disk(char *start, size_t size)
{
	if (!madvise(start, size, MADV_POPULATE_WRITE))
		return true;
	if (errno != EINVAL)
		return false;
	/* Linux before 5.14 lacks that, but any system call that writes will do. */
	for (size_t end = 0; end < size; end += getpagesize())
		if (sigpending((sigset_t *)(start + end + sizeof(struct chunk))))
			return false;
	return true;
}

static struct chunk *map_at(uint64_t offset, size_t size, struct chunk *latest)
{
	struct chunk *chunk = NULL;

	if (offset + size <= spool->size) {
		chunk = latest ? map_beyond(latest, offset - latest->offset, size) :
				 map_beyond(spool, offset, size);
		if (!chunk || reserve_disk((char *)chunk, size))
			return chunk;
		munmap(chunk, size);
	}
	spool->full = spool->closed = true;
	return NULL;
}

struct chunk *chunk_map(size_t size, struct chunk *latest)
{
	int saved_errno = errno;
	struct chunk *chunk;
	uint64_t offset;

	if (!spool_is_open())
		return NULL;
	offset = __atomic_fetch_add(&spool->next, size, __ATOMIC_SEQ_CST);
	chunk = map_at(offset, size, latest);
	if (chunk) {
		chunk->offset = offset;
		chunk->size = size;
	}
	errno = saved_errno;
	return chunk;
}

void chunk_publish(struct chunk *chunk, enum chunk_kind kind)
{
	__atomic_store_n(&chunk->kind, kind, __ATOMIC_RELEASE);
}
