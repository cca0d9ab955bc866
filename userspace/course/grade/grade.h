/* SPDX-License-Identifier: GPL-2.0 */
/* Grading a class, here or on Gradescope. */
#ifndef ALLOCLAB_GRADE_GRADE_H
#define ALLOCLAB_GRADE_GRADE_H

#include "course/lab/lab.h"

struct grade_options {
	const char *submissions; /* a folder or an archive */
	const char *output;	 /* a folder, or NULL for the default */
	u64 key;
	size_t jobs;
	bool one; /* `submissions` is a single one, and results.json goes straight into `output` */
};

/* Tells standard output of each student. A submission's faults are marks and flags, not errors. */
int grade_class(const struct lab *lab, const struct grade_options *options, char *why);

/* Writes a zip for Gradescope to build its container from. `key_file` may be NULL. */
int grade_export(const struct lab *lab, const char *key_file, const char *path, char *why);

#endif
