/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of a file that are made from its solution. lab.h has the skeleton itself. */
#ifndef ALLOCLAB_LAB_SKELETON_H
#define ALLOCLAB_LAB_SKELETON_H

#include "course/lab/lab.h"

/* solution/FILE; or skeleton/FILE in a student edition, which has no other. The caller frees it. */
char *lab_source_name(const struct lab *lab, const char *file);

/*
 * The solution, but that its Nth marked part acts as the skeleton's while `planted` is N. The
 * parts must be C statements. The caller frees it; NULL on failure.
 */
char *lab_switched(const struct lab *lab, const char *file, char *why);

#endif
