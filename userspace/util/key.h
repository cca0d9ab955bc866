/* SPDX-License-Identifier: GPL-2.0 */
/* A course's secret, `--key FILE`, from which the seeds of quizzes and graded inputs start. */
#ifndef ALLOCLAB_UTIL_KEY_H
#define ALLOCLAB_UTIL_KEY_H

#include "core/random.h"

/*
 * Reads the file into a seed for random_stir(); with no key, use 0. White space and a byte-order
 * mark do not count, so a key survives any editor. A file with nothing else in it is refused.
 */
int key_read(const char *path, u64 *key, char *why);

#endif
