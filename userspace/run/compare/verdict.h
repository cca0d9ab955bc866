/* SPDX-License-Identifier: GPL-2.0 */
/* What a comparison comes to. In each call the rows are of one input and one size. */
#ifndef ALLOCLAB_COMPARE_VERDICT_H
#define ALLOCLAB_COMPARE_VERDICT_H

#include <jansson.h>

void verdict_print(const json_t *rows, FILE *out);
/* `input`, `size`, and the SPECs that `wastes_least` and `costs_least`, which may be null. */
json_t *verdict_json(const json_t *rows);

#endif
