/* SPDX-License-Identifier: GPL-2.0 */
/* Small files, read and written whole. */
#ifndef ALLOCLAB_LAB_FILES_H
#define ALLOCLAB_LAB_FILES_H

#include "core/text.h"

#define SOURCE_LIMIT (256U << 10)

/* The bytes, then a NUL that `size` leaves out. The caller frees them. */
struct content {
	char *bytes;
	size_t size;
};

/* Reads a regular file. If it is longer than `limit`, gives that much and returns -EFBIG. */
int read_whole(const char *path, size_t limit, struct content *content, char *why);
/* Replaces the file in one step, and makes the folders above it. */
int write_whole(const char *path, const void *bytes, size_t size, char *why);
int make_folders(const char *path, char *why);
bool exists(const char *path);

#endif
