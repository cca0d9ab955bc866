/* SPDX-License-Identifier: GPL-2.0 */
/* How students really name the file that a lab asks for. */
#ifndef ALLOCLAB_GRADE_NAMES_H
#define ALLOCLAB_GRADE_NAMES_H

#include "course/lab/lab.h"

/* From worst to best, with examples for buddy.c. */
enum likeness {
	LIKE_NOTHING,
	LIKE_KIND,    /* lab3.c, if the lab asks for just one file */
	LIKE_RENAMED, /* buddy (1).c, buddy-final.c, buddy.c.txt, s123_buddy.c */
	LIKE_SAME,    /* buddy.c, in any letter case */
};

/* Which of lab->files the name is most like, and how much. */
enum likeness name_likeness(const struct lab *lab, const char *name, size_t *file);

/* The length of the id in a loose file's name: s123_buddy.c, or s123.c. 0 if it has none. */
size_t name_owner(const struct lab *lab, const char *name);

#endif
