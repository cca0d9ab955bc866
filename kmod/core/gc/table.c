// SPDX-License-Identifier: GPL-2.0
/* One row for each collector, in the order that `alloclab list` shows them. */
#include "core/gc/gc.h"
#include "core/registry.h"

const struct allocator *const collectors[] = {
	&refcount_collector.allocator,
	&marksweep_collector.allocator,
	&copying_collector.allocator,
	&compact_collector.allocator,
	&incremental_collector.allocator,
	&generational_collector.allocator,
	NULL,
};
