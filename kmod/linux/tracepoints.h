/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracepoints: one for each event of the core, and one for a new arena.
 *
 * Their arguments are scalars, so an eBPF program can read them with no type information about the
 * module. Enabling one calls watch_start(), which switches on the core's event hook.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM alloclab

#if !defined(ALLOCLAB_TRACEPOINTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define ALLOCLAB_TRACEPOINTS_H

#include <linux/tracepoint.h>

#include "uapi/alloclab.h"

#ifndef TRACE_HEADER_MULTI_READ
int watch_start(void);
void watch_stop(void);
#endif

/* clang-format off */

/* A tracepoint of an arena's id and some numbers, printed as `name=value` in that order. */
#undef NUMBERS_EVENT
#define NUMBERS_EVENT(name, proto, args, fields, assign, print) \
	TRACE_EVENT_FN(alloclab_##name, PARAMS(proto), PARAMS(args), \
		TP_STRUCT__entry(__field(u32, arena) fields), \
		TP_fast_assign(__entry->arena = arena; assign), \
		PARAMS(print), watch_start, watch_stop)

#undef EVENT_1
#define EVENT_1(name, a) NUMBERS_EVENT(name, \
	TP_PROTO(u32 arena, u64 a), TP_ARGS(arena, a), \
	__field(u64, a), \
	__entry->a = a;, \
	TP_printk("arena=%u " #a "=%llu", __entry->arena, __entry->a))

#undef EVENT_2
#define EVENT_2(name, a, b) NUMBERS_EVENT(name, \
	TP_PROTO(u32 arena, u64 a, u64 b), TP_ARGS(arena, a, b), \
	__field(u64, a) __field(u64, b), \
	__entry->a = a; __entry->b = b;, \
	TP_printk("arena=%u " #a "=%llu " #b "=%llu", __entry->arena, __entry->a, __entry->b))

#undef EVENT_3
#define EVENT_3(name, a, b, c) NUMBERS_EVENT(name, \
	TP_PROTO(u32 arena, u64 a, u64 b, u64 c), TP_ARGS(arena, a, b, c), \
	__field(u64, a) __field(u64, b) __field(u64, c), \
	__entry->a = a; __entry->b = b; __entry->c = c;, \
	TP_printk("arena=%u " #a "=%llu " #b "=%llu " #c "=%llu", \
		  __entry->arena, __entry->a, __entry->b, __entry->c))

#undef EVENT_4
#define EVENT_4(name, a, b, c, d) NUMBERS_EVENT(name, \
	TP_PROTO(u32 arena, u64 a, u64 b, u64 c, u64 d), TP_ARGS(arena, a, b, c, d), \
	__field(u64, a) __field(u64, b) __field(u64, c) __field(u64, d), \
	__entry->a = a; __entry->b = b; __entry->c = c; __entry->d = d;, \
	TP_printk("arena=%u " #a "=%llu " #b "=%llu " #c "=%llu " #d "=%llu", \
		  __entry->arena, __entry->a, __entry->b, __entry->c, __entry->d))

EVENT_3(alloc, offset, size, requested);
EVENT_2(free, offset, size);
EVENT_4(realloc, offset, size, requested, old_offset);
EVENT_1(fail, requested);
EVENT_2(reject, offset, status);
EVENT_2(reclaim, offset, size);

EVENT_3(split, offset, size, low_size);
EVENT_3(merge, offset, size, low_size);
EVENT_3(slab_grow, offset, size, block_size);
EVENT_3(slab_shrink, offset, size, block_size);
EVENT_3(refill, offset, size, block_size);
EVENT_3(drain, offset, size, block_size);

EVENT_1(phase, phase);
EVENT_3(mark, offset, size, colour);
EVENT_3(copy, offset, size, old_offset);
EVENT_2(count, offset, count);
EVENT_3(edge, from, slot, to);
EVENT_2(pause, work, ns);

TRACE_EVENT(alloclab_create,
	TP_PROTO(u32 arena, u64 size, const char *name, const char *spec),
	TP_ARGS(arena, size, name, spec),
	TP_STRUCT__entry(
		__field(u32, arena)
		__field(u64, size)
		__array(char, name, ALLOCLAB_NAME_MAX)
		__array(char, spec, ALLOCLAB_SPEC_MAX)
	),
	TP_fast_assign(
		__entry->arena = arena;
		__entry->size = size;
		strscpy_pad(__entry->name, name, ALLOCLAB_NAME_MAX);
		strscpy_pad(__entry->spec, spec, ALLOCLAB_SPEC_MAX);
	),
	TP_printk("arena=%u size=%llu name=%s spec=%s",
		  __entry->arena, __entry->size, __entry->name, __entry->spec)
);

/* clang-format on */

#endif

/* The kernel reads this file again by its path, in which the compiler's `linux` would become 1. */
#undef linux
#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH linux
#define TRACE_INCLUDE_FILE tracepoints
#include <trace/define_trace.h>
