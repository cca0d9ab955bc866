/* SPDX-License-Identifier: GPL-2.0 */
/* A trace file being written: whole or not at all, and compressed as its name suggests. */
#ifndef ALLOCLAB_RECORD_WRITER_H
#define ALLOCLAB_RECORD_WRITER_H

#include "input/lines.h"
#include "util/outfile.h"

struct writer {
	struct outfile file;
	struct archive *archive;
	struct ZSTD_CCtx_s *zstd;
	bool failed;
};

/* The compression is told from the end of `named_like`. */
int writer_open(struct writer *writer, const char *path, const char *named_like, char *why);
void writer_add(struct writer *writer, const struct line *line);
/* Keeps the file if `error` is 0. Returns that error, or else its own. */
int writer_close(struct writer *writer, int error, char *why);

#endif
