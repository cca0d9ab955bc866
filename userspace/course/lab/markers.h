/* SPDX-License-Identifier: GPL-2.0 */
/* The comments that mark the parts of a solution which its skeleton leaves out. */
#ifndef ALLOCLAB_LAB_MARKERS_H
#define ALLOCLAB_LAB_MARKERS_H

#include "util/files.h"

enum marker {
	MARKER_NONE,
	MARKER_BEGIN,
	MARKER_END,
	MARKER_SKELETON,
	MARKER_MISSPELT, /* taken for an ordinary line, it would give a part away */
};

enum marker marker_of(const char *line);
/* Writes what a MARKER_SKELETON line puts in the skeleton. */
void marker_print_skeleton(const char *line, FILE *out);
/* Whether a line opens with the comment that begins a part, as in any copy of a solution. */
bool has_marked_part(const struct content *content);

#endif
