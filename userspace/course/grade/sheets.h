/* SPDX-License-Identifier: GPL-2.0 */
/* A class's results as spreadsheets. */
#ifndef ALLOCLAB_GRADE_SHEETS_H
#define ALLOCLAB_GRADE_SHEETS_H

#include "course/lab/lab.h"

struct graded {
	const char *id;
	json_t *results; /* NULL if it could not be graded */
};

/* For qsort(). */
int graded_by_id(const void *one, const void *other);

/* Writes grades.csv in the folder, and leaderboard.csv if the lab has one. */
int sheets_write(const struct lab *lab, const struct graded *class, size_t count,
		 const char *folder, char *why);

/* Whether the folder has a grades.csv that this lab did not write, to judge by its columns. */
bool sheets_are_foreign(const struct lab *lab, const char *folder);
/* Refuses now what sheets_write() would refuse to replace. */
int sheets_check(const struct lab *lab, const char *folder, char *why);

/* The words of a student's flags, with a space between them; or their sentences. */
char *flags_text(const struct graded *student, bool sentences);

#endif
