/* SPDX-License-Identifier: GPL-2.0 */
/* The folder that marks go in. It holds one lab's, and no other lab replaces them. */
#ifndef ALLOCLAB_GRADE_OUTPUT_H
#define ALLOCLAB_GRADE_OUTPUT_H

#include "course/grade/grade.h"

struct output {
	char *folder;
	bool one;	 /* it holds one submission's results.json, and no sheets */
	int lock;	 /* a descriptor, if there is a folder */
	json_t *earlier; /* the results that it held when it was opened, by id */
};

/* Chooses the folder, makes it, and keeps other graders out of it until it is closed. */
int output_open(struct output *output, const struct lab *lab, const struct grade_options *options,
		char *why);
void output_close(struct output *output);
/* Where a student's results go. The caller frees it. */
char *output_results_path(const struct output *output, const char *id);

/* Whether a folder is one that output_open() might choose by itself, for any lab. */
bool is_default_output(const char *path);

#endif
