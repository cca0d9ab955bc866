/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint that the student's eBPF program counts. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM depot

#if !defined(DEPOT_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define DEPOT_TRACE_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(depot_trip,
	TP_PROTO(u64 taken, u64 given),
	TP_ARGS(taken, given),
	TP_STRUCT__entry(__field(u64, taken) __field(u64, given)),
	TP_fast_assign(__entry->taken = taken; __entry->given = given;),
	TP_printk("taken=%llu given=%llu", __entry->taken, __entry->given)
);
/* clang-format on */

#endif

#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE depot_trace
#include <trace/define_trace.h>
