/* SPDX-License-Identifier: GPL-2.0 */
/* Who handed in what: sorts the files of a class's folder or archive by student. */
#ifndef ALLOCLAB_GRADE_ROSTER_H
#define ALLOCLAB_GRADE_ROSTER_H

#include "course/grade/grade.h"
#include "course/grade/tree.h"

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

/* Reads options->submissions. What it takes out of an archive goes in the folder `scratch`. */
int roster_read(struct roster *roster, const struct lab *lab, const struct grade_options *options,
		const char *scratch, char *why);
void roster_free(struct roster *roster);

#endif
