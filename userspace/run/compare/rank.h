/* SPDX-License-Identifier: GPL-2.0 */
/* Which rows of a comparison are best. In each call the rows are of one input and one size. */
#ifndef ALLOCLAB_COMPARE_RANK_H
#define ALLOCLAB_COMPARE_RANK_H

#include "run/compare/row.h"

/* Why a row wins nothing. It is easy to be quick, or to leave no holes, by wasting memory. */
enum exclusion {
	NOT_EXCLUDED,
	EXCLUDED_FAILED,
	EXCLUDED_UNUSED,   /* the input allocated nothing */
	EXCLUDED_WASTEFUL, /* its footprint is over a quarter more than the least */
	EXCLUDED_RETAINS,  /* it ends with over a quarter of its footprint cached or dead */
	EXCLUDED_LEAKED,
	EXCLUDED_IDLE, /* a collector that left all its garbage for later */
};

enum exclusion rank_exclusion(const json_t *rows, const json_t *row);

/* Gives each row `best`: the keys on which it wins. */
void rank_mark_best(json_t *rows);
bool rank_is_marked(const json_t *row, const char *key);

/* What a mark means, as a line. */
#define RANK_BLOCKS_LEGEND \
	"* the best of the rows with no failure, and a footprint within 25% of the least\n"
#define RANK_OBJECTS_LEGEND "* the best of the rows that free their garbage, with no failure\n"

#endif
