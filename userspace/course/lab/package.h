/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files to hand over: a started lab, the student edition or an autograder. A file gets in only by
 * being named, by the project's manifest or by a lab. No folder is ever copied whole.
 */
#ifndef ALLOCLAB_LAB_PACKAGE_H
#define ALLOCLAB_LAB_PACKAGE_H

#include "course/lab/lab.h"

struct package_file {
	char *name;
	struct content content;
	bool executable;
};

struct package {
	const char *root; /* where the project's tree goes: "", or a folder and a slash */
	VECTOR(struct package_file) files;
};

/* Adds a file that is the instructor's alone. */
int package_add_private(struct package *package, const char *name, const char *path, char *why);
/* Adds the project's files, but for its labs. */
int package_add_project(struct package *package, char *why);
/* Adds the list of the labs that its tree has. */
void package_add_course(struct package *package, const words_t *names);
/* Adds a lab to the project's tree as students get it: with skeletons, and nothing hidden. */
int package_add_student_lab(struct package *package, const struct lab *lab, char *why);
/* Adds all that a lab declares, in `folder` or, for NULL, in the project's tree. */
int package_add_whole_lab(struct package *package, const struct lab *lab, const char *folder,
			  char *why);
void package_free(struct package *package);
DEFINE_FREE(package, struct package, package_free(&_T))

#endif
