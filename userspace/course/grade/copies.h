/* SPDX-License-Identifier: GPL-2.0 */
/* Noticing a copy of a published solution. */
#ifndef ALLOCLAB_GRADE_COPIES_H
#define ALLOCLAB_GRADE_COPIES_H

#include "course/grade/handin.h"

/* The share, from 0 to 1, of what the solution adds to the skeleton that `text` has too. */
double copied_share(const char *text, const char *solution, const char *skeleton);

/* Compares each file with the lab's solution, and with any shipped solution of the same name. */
void flag_copies(struct handin *handin);

#endif
