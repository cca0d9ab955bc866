/* SPDX-License-Identifier: GPL-2.0 */
/* What the eBPF programs behind `record --kernel` put in their ring buffer. */
#ifndef ALLOCLAB_RECORD_KERNEL_KMEM_EVENT_H
#define ALLOCLAB_RECORD_KERNEL_KMEM_EVENT_H

#include <linux/types.h>

#define KMEM_RING_BYTES (4U << 20)
#define KMEM_SYMBOL_MAX 256

/* Each is named after the tracepoint whose text it becomes. */
enum kmem_kind {
	KMEM_KMALLOC,
	KMEM_KFREE,
	KMEM_CACHE_ALLOC,
	KMEM_CACHE_FREE,
	KMEM_PAGE_ALLOC,
	KMEM_PAGE_FREE,
};

struct kmem_event {
	__u64 ns;
	__u32 pid; /* the thread's */
	__u32 tgid;
	char comm[16];
	__u16 cpu;
	__u16 kind;
	__u32 gfp_flags;
	__u64 address; /* of the object, or of the first struct page */
	union {
		__u64 call_site;
		__u64 pfn;
	};
	union {
		struct {
			__u64 bytes_req;
			__u64 bytes_alloc;
			__s32 node;
		};
		struct {
			__u32 order;
			__s32 migratetype;
		};
		char cache[32];
	};
};

#endif
