/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of JSON as a spreadsheet. */
#ifndef ALLOCLAB_UTIL_CSV_H
#define ALLOCLAB_UTIL_CSV_H

#include <jansson.h>

/* Writes an array of objects under a header of their keys. Members that are arrays are left out. */
void csv_print(const json_t *rows, FILE *out);

#endif
