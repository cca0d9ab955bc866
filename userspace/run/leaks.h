/* SPDX-License-Identifier: GPL-2.0 */
/* The leak list: the blocks still live at the end of a run, by where they were allocated. */
#ifndef ALLOCLAB_RUN_LEAKS_H
#define ALLOCLAB_RUN_LEAKS_H

#include "run/figures.h"

/* An array of {site, blocks, bytes}, the most bytes first. A script's also have a name. */
json_t *leaks_json(struct alloclab *lab, const struct source *source, struct replay *replay);
void leaks_print(const json_t *leaks, FILE *out);

#endif
