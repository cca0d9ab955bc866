/* SPDX-License-Identifier: GPL-2.0 */
/* Labs, and folders that were started from them, may name the project's files by earlier paths. */
#ifndef ALLOCLAB_LAB_MIGRATE_H
#define ALLOCLAB_LAB_MIGRATE_H

#include <jansson.h>

#define OLD_LABS "userspace/lab/labs"

/* The path, with any part that has moved replaced. The caller frees it. */
char *migrate_path(const char *path);
/* Does so to each string in a lab's data, unless the file is the lab's own or has not moved. */
void migrate_lab_data(json_t *json, const char *folder);

#endif
