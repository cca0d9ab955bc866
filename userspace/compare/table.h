/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a comparison, side by side. Each row is a JSON object, as figures_json() makes. */
#ifndef ALLOCLAB_COMPARE_TABLE_H
#define ALLOCLAB_COMPARE_TABLE_H

#include <jansson.h>

/* Gives each row `best`: the keys on which no row of its size beats it. Failed rows win nothing. */
void table_mark_best(json_t *rows);
/* The rows are of one input, and are marked. */
void table_print(const json_t *rows, FILE *out);
void table_print_legend(FILE *out);

#endif
