/* SPDX-License-Identifier: GPL-2.0 */
/* Who handed in what: sorts the files of a class's folder or archive by student. */
#ifndef ALLOCLAB_GRADE_ROSTER_H
#define ALLOCLAB_GRADE_ROSTER_H

#include "course/grade/tree.h"
#include "course/lab/lab.h"
#include "util/scratch.h"

struct item {
	char *path; /* as the student knows it */
	mode_t mode;
	char *disk;	  /* NULL unless it may matter to the lab */
	char *read_error; /* why it could not be taken out of the class's archive, or NULL */
};

struct submission {
	char *id; /* fit to be a file's name, and to be printed */
	VECTOR(struct item) items;
};

struct roster {
	VECTOR(struct submission) students; /* by id */
};

struct roster_options {
	const struct lab *lab;
	const struct scratch *scratch; /* for what is taken out of an archive */
	const char *output;	       /* the folder of -o, which is no student's; or NULL */
	bool one;		       /* all of it is one submission */
};

int roster_read(struct roster *roster, const char *path, const struct roster_options *options,
		char *why);
void roster_free(struct roster *roster);

#endif
