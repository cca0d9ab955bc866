/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Visits the entries of a folder or of an archive alike. Nothing is unpacked under a name that an
 * archive chose, and no link is followed, so a submission cannot reach outside itself.
 */
#ifndef ALLOCLAB_GRADE_TREE_H
#define ALLOCLAB_GRADE_TREE_H

#include <sys/stat.h>

#include "util/files.h"

#define ARCHIVE_LIMIT (64U << 20)

struct entry {
	const char *path;	 /* from the top, with slashes */
	mode_t mode;		 /* 0 for a folder that cannot be listed */
	const char *disk;	 /* where it is, */
	struct archive *archive; /* or what its bytes can be read from, during the visit */
};

/* A nonzero result ends the walk. Hidden entries, and macOS's __MACOSX, are never visited. */
typedef int entry_visitor(const struct entry *entry, void *arg, char *why);

/* In the order of their names. Links at the very top are the instructor's own, and are followed. */
int walk_folder(const char *folder, entry_visitor *visit, void *arg, char *why);
/* Damage may show only at the end, so what was visited counts for nothing if this fails. */
int walk_archive_file(const char *path, entry_visitor *visit, void *arg, char *why);
/*
 * For a student's archive, so it stops at limits that no honest one reaches. A checksum that covers
 * the whole is verified before the first visit.
 */
int walk_archive_bytes(const struct content *bytes, entry_visitor *visit, void *arg, char *why);

/* As read_whole(), but `why` is the bare cause. */
int entry_read(const struct entry *entry, size_t limit, struct content *content, char *why);

/* The length of the name less its ending, if that is an archive's, such as .zip; else 0. */
size_t archive_stem(const char *name);

#endif
