/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a comparison, side by side. */
#ifndef ALLOCLAB_COMPARE_TABLE_H
#define ALLOCLAB_COMPARE_TABLE_H

#include <jansson.h>

/* The rows are of one input and one size, and are marked. */
void comparison_print(const json_t *rows, FILE *out);

#endif
