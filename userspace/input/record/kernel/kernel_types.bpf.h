/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few fields of the kernel's own types that the eBPF programs read. libbpf takes their offsets
 * from the running kernel's BTF, so one object serves every version, on x86 and on arm64.
 */
#ifndef ALLOCLAB_RECORD_KERNEL_TYPES_H
#define ALLOCLAB_RECORD_KERNEL_TYPES_H

#include <linux/bpf.h>
#include <stdbool.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#define GFP_MOVABLE	  0x08
#define GFP_RECLAIMABLE	  0x10
#define GFP_MOVABLE_SHIFT 3
#define NUMA_NO_NODE	  (-1)

enum pageflags { PG_head };

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct page {
	int opaque;
};

struct folio {
	unsigned long _flags_1;
};

struct mem_section {
	unsigned long section_mem_map;
};

struct kmem_cache {
	unsigned int size;
	unsigned int object_size;
	const char *name;
};

struct pt_regs___x86 {
	unsigned long di, si, dx, cx, r8, r9, ax, ip, sp;
};

struct pt_regs___arm64 {
	__u64 regs[31], sp, pc;
};

#pragma clang attribute pop

/* A function's call, as a kprobe at its first instruction sees it. */
struct call {
	__u64 args[6];
	__u64 caller;
	__u64 frame; /* the stack pointer once it has returned, which no other open call shares */
};

/* The same call, as a kretprobe sees it. */
struct call_result {
	__u64 value;
	__u64 caller;
	__u64 frame;
};

static __always_inline __u64 read_word(__u64 address)
{
	__u64 word;

	bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
	return word;
}

#define REGISTER(field) read_word((__u64) & (field))

static __always_inline struct call call_at_entry(void *registers)
{
	struct pt_regs___arm64 *arm = registers;
	struct pt_regs___x86 *x86 = registers;

	if (bpf_core_field_exists(x86->di))
		return (struct call){ { REGISTER(x86->di), REGISTER(x86->si), REGISTER(x86->dx),
					REGISTER(x86->cx), REGISTER(x86->r8), REGISTER(x86->r9) },
				      read_word(REGISTER(x86->sp)),
				      REGISTER(x86->sp) + sizeof(long) };
	return (struct call){ { REGISTER(arm->regs[0]), REGISTER(arm->regs[1]),
				REGISTER(arm->regs[2]), REGISTER(arm->regs[3]),
				REGISTER(arm->regs[4]), REGISTER(arm->regs[5]) },
			      REGISTER(arm->regs[30]),
			      REGISTER(arm->sp) };
}

static __always_inline struct call_result call_at_return(void *registers)
{
	struct pt_regs___arm64 *arm = registers;
	struct pt_regs___x86 *x86 = registers;

	if (bpf_core_field_exists(x86->di))
		return (struct call_result){ REGISTER(x86->ax), REGISTER(x86->ip),
					     REGISTER(x86->sp) };
	return (struct call_result){ REGISTER(arm->regs[0]), REGISTER(arm->pc), REGISTER(arm->sp) };
}

#endif
