/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads bytes that may be compressed with gzip, bzip2, xz, zstd or lz4, and refuses them if they
 * are damaged, cut short or followed by anything else. Plain bytes pass through.
 *
 * A checksum comes after the bytes that it covers, so none can be trusted until the end is read.
 * Errors are negative errno values with the bare cause in `why`, and every later call repeats them.
 */
#ifndef ALLOCLAB_UTIL_DECOMPRESS_H
#define ALLOCLAB_UTIL_DECOMPRESS_H

#include <sys/types.h>

#include "base/text.h"
#include "util/memory.h"

struct decompressor;

/* The descriptor, or the bytes, must outlive the reader. The first read reports any error. */
struct decompressor *decompress_memory(const void *bytes, size_t size);
/* What it takes from the descriptor is also written to `copy`, unless that is NULL. */
struct decompressor *decompress_fd(int fd, FILE *copy);
void decompress_free(struct decompressor *decompressor);
DEFINE_FREE(decompressor, struct decompressor *, if (_T) decompress_free(_T))

/* Returns how many bytes it gave, which is less than `size` only at the end. */
ssize_t decompress_read(struct decompressor *decompressor, void *buffer, size_t size, char *why);
/* Skips to the end of compressed input, to check it. Gives -EFBIG if that is over 1 GiB away. */
int decompress_verify(struct decompressor *decompressor, char *why);

/* Whether there is nothing to undo and nothing wrong. */
bool decompress_is_plain(const struct decompressor *decompressor);
/* How many bytes have been taken from the descriptor or the memory. */
u64 decompress_position(const struct decompressor *decompressor);

#endif
