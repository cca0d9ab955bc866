// SPDX-License-Identifier: GPL-2.0
/* The words for statuses and their causes. */
#include "format/status.h"

const char *status_name(u32 status)
{
	static const char *const names[ALLOCLAB_STATUS_END] = {
		[ALLOCLAB_OK] = "ok",
		[ALLOCLAB_NO_MEMORY] = "no-memory",
		[ALLOCLAB_INVALID_ARGUMENT] = "invalid-argument",
		[ALLOCLAB_DOUBLE_FREE] = "double-free",
		[ALLOCLAB_INVALID_FREE] = "invalid-free",
		[ALLOCLAB_OVERFLOW] = "overflow",
		[ALLOCLAB_USE_AFTER_FREE] = "use-after-free",
		[ALLOCLAB_CORRUPT] = "corrupt",
	};

	return status < ALLOCLAB_STATUS_END ? names[status] : "unknown";
}

const char *cause_text(u64 cause)
{
	static const char *const texts[ALLOCLAB_CAUSE_END] = {
		[ALLOCLAB_CAUSE_NONE] = "this allocator does not serve such a request",
		[ALLOCLAB_BAD_ALIGN] =
			"the alignment is not a power of two that this allocator can give",
		[ALLOCLAB_BAD_SIZE] = "this allocator does not serve that size",
		[ALLOCLAB_NOT_A_BLOCK] = "there is no block there",
		[ALLOCLAB_NEEDS_COLLECTOR] = "objects need a collector, such as marksweep",
		[ALLOCLAB_NEEDS_MANUAL] =
			"a collector has no alloc, free or realloc: make objects with new, and drop them by setting their roots to nil",
		[ALLOCLAB_BAD_ROOT] = "the root number is out of range",
		[ALLOCLAB_BAD_SLOT] = "the slot is out of range for the object",
		[ALLOCLAB_NIL] = "the reference is nil",
	};

	return texts[cause < ALLOCLAB_CAUSE_END ? cause : ALLOCLAB_CAUSE_NONE];
}
