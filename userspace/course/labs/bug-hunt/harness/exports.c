// SPDX-License-Identifier: GPL-2.0
/* Makes a queue a module that the tests' module can call. */
#include <linux/module.h>

#include "queue.h"

EXPORT_SYMBOL_GPL(queue_push);
EXPORT_SYMBOL_GPL(queue_pop);
EXPORT_SYMBOL_GPL(queue_append);
EXPORT_SYMBOL_GPL(queue_join);
EXPORT_SYMBOL_GPL(queue_clear);
MODULE_DESCRIPTION("The bug-hunt lab's queue");
MODULE_LICENSE("GPL");
