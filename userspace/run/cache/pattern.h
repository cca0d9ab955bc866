/* SPDX-License-Identifier: GPL-2.0 */
/* Accesses that need no trace: loops over a matrix, or over an array of records. */
#ifndef ALLOCLAB_CACHE_PATTERN_H
#define ALLOCLAB_CACHE_PATTERN_H

#include "run/cache/hierarchy.h"

struct matrix {
	u64 base;
	u64 rows;
	u64 columns;
	u64 element; /* its bytes */
	u64 pad;     /* unused elements after each stored row or column */
	bool column_major;
};

/* How many elements lie before [row][column]. */
static inline u64 matrix_index(const struct matrix *matrix, u64 row, u64 column)
{
	return matrix->column_major ? column * (matrix->rows + matrix->pad) + row :
				      row * (matrix->columns + matrix->pad) + column;
}

static inline u64 matrix_address(const struct matrix *matrix, u64 row, u64 column)
{
	return matrix->base + matrix_index(matrix, row, column) * matrix->element;
}

struct pattern {
	struct matrix matrix;
	u64 columns; /* how many are visited, from the first */
	u64 passes;
	bool by_columns;
};

/* Is it `matrix[:key=value,...]` or `records[:key=value,...]`? Only those may be parsed. */
bool is_pattern(const char *input);
int pattern_parse(struct pattern *pattern, const char *input, char *why);
void pattern_run(const struct pattern *pattern, struct hierarchy *hierarchy);

#endif
