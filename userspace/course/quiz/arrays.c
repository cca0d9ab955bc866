// SPDX-License-Identifier: GPL-2.0
/* The exercise on arrays: where an element lies in each layout, and what that does to a cache. */
#include "run/cache/pattern.h"
#include "course/quiz/quiz.h"

#define LINE 32

static void answer_address(FILE *out, int question, const struct matrix *matrix, u64 row,
			   u64 column)
{
	bool by_columns = matrix->column_major;

	fprintf(out,
		"%d. Before it lie %llu whole %s of %llu elements, and %llu more:\n"
		"   %llu + %llu * %llu = %llu\n\n",
		question, by_columns ? column : row, by_columns ? "columns" : "rows",
		by_columns ? matrix->rows : matrix->columns, by_columns ? row : column,
		matrix->base, matrix_index(matrix, row, column), matrix->element,
		matrix_address(matrix, row, column));
}

static void ask_addresses(struct quiz *quiz, struct matrix matrix)
{
	u64 row = pick(quiz, 1, matrix.rows - 1);
	u64 column = pick(quiz, 1, matrix.columns - 1);
	u64 index = pick(quiz, matrix.columns, matrix.rows * matrix.columns - 1);
	u64 address = matrix_address(&matrix, index / matrix.columns, index % matrix.columns);

	fprintf(quiz->sheet,
		"1. Where is A[%llu][%llu] if A is stored row by row, as in C?\n\n"
		"2. Where is it if A is stored column by column, as in Fortran?\n\n"
		"3. Stored row by row, which element is at address %llu?\n\n",
		row, column, address);
	answer_address(quiz->answers, 1, &matrix, row, column);
	matrix.column_major = true;
	answer_address(quiz->answers, 2, &matrix, row, column);
	fprintf(quiz->answers,
		"3. (%llu - %llu) / %llu = %llu, and %llu = %llu * %llu + %llu, so A[%llu][%llu]\n\n",
		address, matrix.base, matrix.element, index, index, index / matrix.columns,
		matrix.columns, index % matrix.columns, index / matrix.columns,
		index % matrix.columns);
}

static void answer_walk(FILE *out, const struct pattern *walk, const struct cache_config *config)
{
	struct hierarchy hierarchy = { 0 };
	const struct level *level = &hierarchy.levels[0];
	char why[ALLOCLAB_MESSAGE_MAX];

	hierarchy_add_level(&hierarchy, config, why);
	pattern_run(walk, &hierarchy);
	hierarchy_finish(&hierarchy, why);
	fprintf(out, "   %llu misses in %llu reads, of which %llu are cold\n", level_misses(level),
		level_accesses(level), level->verdicts[VERDICT_COLD]);
	hierarchy_destroy(&hierarchy);
}

/* A row is whole lines, and a column clearly fits or does not, so both can be counted by hand. */
static void ask_misses(struct quiz *quiz, struct matrix matrix)
{
	bool fits = pick(quiz, 0, 2) == 0;
	u64 lines = fits ? matrix.rows + pick(quiz, 0, 2) : matrix.rows - pick(quiz, 1, 2);
	struct cache_config config = { .size = lines * LINE, .line = LINE, .ways = CACHE_FULL };
	struct pattern walk = { .matrix = matrix, .columns = matrix.columns, .passes = 1 };

	fprintf(quiz->sheet,
		"A is stored row by row. A fully associative lru cache has %llu lines of %d bytes,\n"
		"and is empty before each question.\n\n"
		"4. How many misses does it take to read all of A, row by row?\n\n"
		"5. And column by column?\n",
		lines, LINE);
	fprintf(quiz->answers,
		"4. A line holds %llu elements, and only the first of them misses:\n",
		LINE / matrix.element);
	answer_walk(quiz->answers, &walk, &config);
	fprintf(quiz->answers,
		"\n5. A column touches %llu lines, so in a cache of %llu each %s the next\n   column needs it:\n",
		matrix.rows, lines, fits ? "is still there when" : "is gone before");
	walk.by_columns = true;
	answer_walk(quiz->answers, &walk, &config);
}

bool quiz_on_arrays(struct quiz *quiz)
{
	struct matrix matrix = { .element = 2 << pick(quiz, 0, 2) };

	matrix.base = 25 * LINE * pick(quiz, 1, 12);
	matrix.rows = pick(quiz, 5, 15);
	matrix.columns = LINE / matrix.element * pick(quiz, 2, 5);
	fprintf(quiz->sheet,
		"The matrix A has %llu rows and %llu columns of %llu-byte elements, and starts at\n"
		"address %llu. A[i][j] is in row i and column j, both counted from 0.\n\n",
		matrix.rows, matrix.columns, matrix.element, matrix.base);
	ask_addresses(quiz, matrix);
	ask_misses(quiz, matrix);
	return matrix.rows != matrix.columns;
}
