/* SPDX-License-Identifier: GPL-2.0 */
/* Small files, read and written whole. */
#ifndef ALLOCLAB_UTIL_FILES_H
#define ALLOCLAB_UTIL_FILES_H

#include "base/text.h"
#include "util/memory.h"

/* The bytes, then a NUL that `size` leaves out. The caller frees them. */
struct content {
	char *bytes;
	size_t size;
};
DEFINE_FREE(content, struct content, free(_T.bytes))

/* A stream to print to. Once it is closed, `content` holds what was printed. */
FILE *content_stream(struct content *content);
/* Reads a regular file. If it is longer than `limit`, gives that much and returns -EFBIG. */
int read_whole(const char *path, size_t limit, struct content *content, char *why);
/* Replaces the file in one step, and makes the folders above it. */
int write_whole(const char *path, const void *bytes, size_t size, char *why);
/* Makes each folder that a slash in `path` ends; and, for the second, `path` too. */
int make_parents(const char *path, char *why);
int make_folders(const char *path, char *why);
bool exists(const char *path);
bool is_regular(const char *path);
/* Whether both paths lead to one file or folder. */
bool same_file(const char *one, const char *other);

#endif
