/* SPDX-License-Identifier: GPL-2.0 */
/* The named arenas, which the `arena` parameter describes. They live until the module unloads. */
#ifndef ALLOCLAB_NAMED_H
#define ALLOCLAB_NAMED_H

/* Logs the cause of a failure. arenas_exit() destroys those that were made. */
int named_arenas_create(void);
void named_arenas_add_folders(void);

#endif
