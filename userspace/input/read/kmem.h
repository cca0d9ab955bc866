/* SPDX-License-Identifier: GPL-2.0 */
/* The comments with which `record --kernel` tells the reader what a trace lacks. */
#ifndef ALLOCLAB_READ_KMEM_H
#define ALLOCLAB_READ_KMEM_H

#define KMEM_ENDED_EARLY  "# ended early:"
#define KMEM_MISSED_CALLS "# missed calls:"

#endif
