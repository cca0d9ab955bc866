/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ABI of /dev/alloclab. liballoclab uses the same requests, results and records in both homes.
 *
 * Every field has a fixed width and a natural offset, and pointers travel as 64-bit numbers, so
 * 32-bit and 64-bit clients see one layout. Each ioctl's argument starts with its own size: a
 * later version may append fields, whose zero value means "as before". Unknown flags and nonzero
 * reserved fields are refused.
 */
#ifndef ALLOCLAB_UAPI_H
#define ALLOCLAB_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define ALLOCLAB_ABI_VERSION 1
#define ALLOCLAB_DEVICE	     "/dev/alloclab"

#define ALLOCLAB_MIN_ARENA   16ULL
#define ALLOCLAB_MAX_ARENA   (64ULL << 30)
#define ALLOCLAB_MAX_BATCH   65536U
#define ALLOCLAB_MAX_EVENTS  (1U << 22)
#define ALLOCLAB_MAX_ROOTS   (1U << 20)
#define ALLOCLAB_NAME_MAX    32
#define ALLOCLAB_SPEC_MAX    192
#define ALLOCLAB_MESSAGE_MAX 512

/* No block, like NULL: freeing it does nothing, and reallocating it allocates. Also nil. */
#define ALLOCLAB_NONE (~0ULL)

/* ---- Requests and results ---- */

enum alloclab_op {
	/* A manual arena. `block` is a payload's offset. */
	ALLOCLAB_ALLOC = 1, /* size, align (0: the arena's own) */
	ALLOCLAB_FREE,	    /* block */
	ALLOCLAB_REALLOC,   /* block, size, align */
	/* Either kind: `size` bytes from byte `at` of `block`, or of `root`'s data. */
	ALLOCLAB_READ,
	ALLOCLAB_WRITE, /* each byte becomes `fill` */
	/* A collector's arena. `root` and `source` are root numbers; ALLOCLAB_NONE is nil. */
	ALLOCLAB_NEW,	  /* root = an object of `refs` slots and `size` data bytes */
	ALLOCLAB_LET,	  /* root = source */
	ALLOCLAB_GET,	  /* root = source.slot */
	ALLOCLAB_SET,	  /* root.slot = source */
	ALLOCLAB_LOAD,	  /* the result's `value` = 8 data bytes from byte `at` of root's object */
	ALLOCLAB_STORE,	  /* those 8 bytes = `value` */
	ALLOCLAB_COLLECT, /* a whole collection */
	ALLOCLAB_STEP,	  /* `size` units of incremental work */
	ALLOCLAB_OP_END
};

/* `block` is the index of an earlier request in this batch, and means its result's offset. */
#define ALLOCLAB_EARLIER 1U
/* The client knows that `block` was freed: never act on a block that has since taken its place. */
#define ALLOCLAB_STALE 2U
/* If this request gets no memory, the batch ends with it. */
#define ALLOCLAB_VITAL 4U

struct alloclab_request {
	__u8 op;
	__u8 flags;
	__u8 fill;
	__u8 reserved;
	__u32 site; /* the client's own label, such as a script line; comes back in reports */
	union {
		__u64 block;
		__u64 root;
	};
	union {
		__u64 size;
		__u64 source;
		__u64 value;
	};
	union {
		__u64 align;
		__s64 at;
		__u64 refs;
		__u64 slot;
	};
};

enum alloclab_status {
	ALLOCLAB_OK,
	ALLOCLAB_NO_MEMORY,
	ALLOCLAB_INVALID_ARGUMENT,
	ALLOCLAB_DOUBLE_FREE,
	ALLOCLAB_INVALID_FREE,
	ALLOCLAB_OVERFLOW,
	ALLOCLAB_USE_AFTER_FREE,
	ALLOCLAB_CORRUPT,
	ALLOCLAB_STATUS_END
};

/* Why a request got ALLOCLAB_INVALID_ARGUMENT. */
enum alloclab_cause {
	ALLOCLAB_CAUSE_NONE,
	ALLOCLAB_BAD_ALIGN,	  /* not a power of two, or more than the allocator can give */
	ALLOCLAB_BAD_SIZE,	  /* a size that this allocator never serves */
	ALLOCLAB_NOT_A_BLOCK,	  /* a read or write of no block at all */
	ALLOCLAB_NEEDS_COLLECTOR, /* an object request in a manual arena */
	ALLOCLAB_NEEDS_MANUAL,	  /* alloc, free or realloc under a collector */
	ALLOCLAB_BAD_ROOT,
	ALLOCLAB_BAD_SLOT,
	ALLOCLAB_NIL,
	ALLOCLAB_CAUSE_END
};

struct alloclab_result {
	/* Where the request's block now is: a failed realloc leaves it, a failed alloc has none. */
	__u64 offset;
	union {
		__u64 size; /* granted, or given back */
		__u64 value;
		__u64 cause; /* with ALLOCLAB_INVALID_ARGUMENT */
	};
	__u32 status;
	__u32 searched;
};

/* ---- Statistics ---- */

/* What fragmentation is worked out from. */
struct alloclab_usage {
	__u64 requested_bytes; /* without a ledger, the same as granted_bytes */
	__u64 granted_bytes;
	__u64 free_bytes;   /* between the blocks in use; cached and dead blocks count too */
	__u64 largest_free; /* of those, the most that one request could have */
};

struct alloclab_stats {
	__u64 size;
	__u64 allocs; /* this and the next two count successes */
	__u64 frees;
	__u64 reallocs;
	__u64 failed;	/* for want of memory */
	__u64 rejected; /* for any other reason */
	__u64 live_blocks;
	__u64 cached_bytes;
	__u64 peak_live_bytes; /* as requested; needs the ledger */
	__u64 highest_byte;    /* ever in use */
	__u64 metadata_bytes;  /* outside the arena, to run one that is just large enough */
	__u64 footprint_bytes; /* the part of the arena that was ever needed, and the metadata */
	struct alloclab_usage now;
	struct alloclab_usage at_peak; /* at the first peak of live bytes; needs the ledger */

	/* Counted costs, the same on every machine. */
	__u64 searched;
	__u64 splits;
	__u64 merges;
	__u64 words_copied;

	/* Collectors only. */
	__u64 live_objects;
	__u64 freed_objects;
	__u64 leaked_objects; /* unreachable, yet kept by reference counts */
	__u64 collections;
	__u64 bytes_copied;
	__u64 bytes_reclaimed;
	__u64 total_work; /* pauses and background work together */
	__u64 max_pause_work;
	__u64 total_pause_work;
	__u64 max_pause_ns;
	__u64 total_pause_ns;
	__u64 resident_bytes; /* the most that any collection found live */
};

/* ---- Walks: each yields records of one type, from a cursor that starts at 0 ---- */

enum alloclab_walk_kind {
	ALLOCLAB_WALK_EXTENTS,	 /* extent: every byte, by address; the cursor is an offset */
	ALLOCLAB_WALK_BLOCKS,	 /* extent: the live ones alone; the cursor is an offset */
	ALLOCLAB_WALK_FREELIST,	 /* extent: free blocks, in list order */
	ALLOCLAB_WALK_BITMAP,	 /* bits */
	ALLOCLAB_WALK_GROUPS,	 /* group: a summary of each order or class */
	ALLOCLAB_WALK_EDGES,	 /* edge: the roots, then each object's slots; nil ones left out */
	ALLOCLAB_WALK_FAULTS,	 /* fault: the guard's latest; the cursor counts them */
	ALLOCLAB_WALK_EVENTS,	 /* event: the latest; the cursor counts them, lost ones too */
	ALLOCLAB_WALK_FOOTPRINT, /* footprint: at the peak, then now; none under a collector */
	ALLOCLAB_WALK_END
};

/* Who made a request. */
struct alloclab_origin {
	__u32 pid;
	__u32 site;
};

enum alloclab_extent_kind {
	ALLOCLAB_EXTENT_FREE,
	ALLOCLAB_EXTENT_LIVE,	    /* a block's payload, or a whole object */
	ALLOCLAB_EXTENT_METADATA,   /* a header or a red zone */
	ALLOCLAB_EXTENT_CACHED,	    /* freed, and waiting in a per-CPU cache */
	ALLOCLAB_EXTENT_QUARANTINE, /* freed, and held back by the guard */
	ALLOCLAB_EXTENT_DEAD,	    /* freed, and never to be reused */
	ALLOCLAB_EXTENT_UNUSABLE,   /* a remainder too small for a block, or a copy reserve */
};

/* How an allocator files its blocks. */
enum alloclab_group_kind {
	ALLOCLAB_GROUP_LIST,  /* in one list */
	ALLOCLAB_GROUP_ORDER, /* by order, where order 0 is the smallest block */
	ALLOCLAB_GROUP_CLASS, /* by slab class, numbered by its size */
	ALLOCLAB_GROUP_BIN,   /* by size bin, numbered by its smallest size */
	ALLOCLAB_GROUP_CHUNK, /* in a bitmap of chunks */
	ALLOCLAB_GROUP_CACHE, /* in the per-CPU caches */
	ALLOCLAB_GROUP_SPACE, /* by a collector's space, numbered from 0 */
};

/* An object's mark: not reached; reached, but not yet scanned; scanned. */
enum alloclab_colour { ALLOCLAB_WHITE, ALLOCLAB_GREY, ALLOCLAB_BLACK };

struct alloclab_extent {
	__u64 offset;
	__u64 size;
	__u64 requested; /* of a live block, from the ledger; an object's data bytes */
	__u64 group;
	__u32 kind;
	__u32 group_kind;
	struct alloclab_origin origin; /* of a live block, from the ledger */
	__u32 refs;		       /* an object's slots */
	__u32 count;		       /* an object's reference count */
	__u32 colour;		       /* an object's enum alloclab_colour */
	__u32 reserved;
};

/* Up to 64 bits of a bitmap. Bit i is 1 if `unit` bytes at offset + i * unit are in use. */
struct alloclab_bits {
	__u64 offset;
	__u64 unit;
	__u64 bits;
	__u64 group;
	__u32 count;
	__u32 group_kind;
};

struct alloclab_group {
	__u64 group;
	__u64 block_size;
	__u64 free_blocks;
	__u64 live_blocks; /* this and the next three: of a class only */
	__u64 slabs;
	__u64 empty_slabs;
	__u64 slab_size;
	__u32 group_kind;
	__u32 reserved;
};

struct alloclab_edge {
	__u64 from; /* an object's offset, or ALLOCLAB_NONE for a root */
	__u64 slot; /* or the root's number */
	__u64 to;
};

struct alloclab_fault {
	__u64 block;
	__u64 requested;
	__s64 at; /* the first bad byte, from the block's start */
	__u64 length;
	struct alloclab_origin allocated;
	struct alloclab_origin freed; /* all zero if it was live */
	struct alloclab_origin found;
	__u32 status;
	__u32 op; /* the request that found it; 0 for a check */
};

/* What each byte of a footprint is. A part that cannot be known is ALLOCLAB_NONE. */
struct alloclab_footprint {
	__u64 live;	/* asked for */
	__u64 rounding; /* granted beyond that */
	__u64 headers;	/* and red zones */
	__u64 holes;
	__u64 cached_or_dead; /* freed, but cached, in quarantine or never to be reused */
	__u64 metadata;
};

enum alloclab_event_type {
	ALLOCLAB_EVENT_ALLOC = 1, /* offset, size, requested; also a new object, with other: refs */
	ALLOCLAB_EVENT_FREE,	  /* offset, size */
	ALLOCLAB_EVENT_REALLOC,	  /* offset, size, requested; other: the old offset */
	ALLOCLAB_EVENT_FAIL,	  /* requested; size: the least free memory that it needs */
	ALLOCLAB_EVENT_REJECT,	  /* offset; detail: the status */
	ALLOCLAB_EVENT_RECLAIM,	  /* offset, size: freed by a collector, or as its owner closed */
	ALLOCLAB_EVENT_SPLIT,	  /* offset, size: the whole; other: the low part's size */
	ALLOCLAB_EVENT_MERGE,	  /* likewise */
	ALLOCLAB_EVENT_SLAB_GROW, /* offset, size: the slab; other: its class */
	ALLOCLAB_EVENT_SLAB_SHRINK,
	ALLOCLAB_EVENT_REFILL, /* offset, size: a run of blocks; other: each one's size */
	ALLOCLAB_EVENT_DRAIN,
	ALLOCLAB_EVENT_PHASE, /* detail: the phase that starts */
	ALLOCLAB_EVENT_MARK,  /* offset, size; detail: the new colour */
	ALLOCLAB_EVENT_COPY,  /* offset, size; other: the old offset */
	ALLOCLAB_EVENT_COUNT, /* offset; other: the new reference count */
	ALLOCLAB_EVENT_EDGE,  /* offset, requested, other: an edge's from, slot and to */
	ALLOCLAB_EVENT_PAUSE, /* as it ends. size: its work; other: its nanoseconds */
	ALLOCLAB_EVENT_END
};

enum alloclab_phase {
	ALLOCLAB_PHASE_IDLE,
	ALLOCLAB_PHASE_MARK,
	ALLOCLAB_PHASE_SWEEP,
	ALLOCLAB_PHASE_COPY,
	ALLOCLAB_PHASE_COMPACT,
	ALLOCLAB_PHASE_MINOR,
	ALLOCLAB_PHASE_END
};

struct alloclab_event {
	__u32 type;
	__u32 detail;
	__u64 offset;
	__u64 size;
	__u64 requested;
	__u64 other;
};

union alloclab_record {
	struct alloclab_extent extent;
	struct alloclab_bits bits;
	struct alloclab_group group;
	struct alloclab_edge edge;
	struct alloclab_fault fault;
	struct alloclab_event event;
	struct alloclab_footprint footprint;
	__u64 words[8];
};

/* ---- The ioctls. An open file serves one arena, from CREATE or OPEN until it is closed. ---- */

#define ALLOCLAB_LEDGER	   1U  /* keep requested sizes, owners and peaks */
#define ALLOCLAB_LEAVE	   2U  /* OPEN: this file's blocks stay when it closes */
#define ALLOCLAB_COLLECTED 4U  /* out: the arena has a collector */
#define ALLOCLAB_GUARDED   8U  /* out: it has guard=on */
#define ALLOCLAB_PLUGIN	   16U /* out: it runs a plug-in, so what lies between blocks is not known */

struct alloclab_ioc_version {
	__u32 struct_size;
	__u32 version; /* out */
};

/* CREATE reads flags, size, events and spec; OPEN reads flags and name. Both fill in the rest. */
struct alloclab_ioc_arena {
	__u32 struct_size;
	__u32 flags;
	__u64 size;
	__u32 events; /* how many of the latest events to keep for ALLOCLAB_WALK_EVENTS */
	__u32 id;     /* what tracepoints call the arena */
	char name[ALLOCLAB_NAME_MAX];
	char spec[ALLOCLAB_SPEC_MAX];
	char message[ALLOCLAB_MESSAGE_MAX]; /* on failure, the cause */
};

/* Returns how many requests ran: fewer than `count` after a signal, or see ALLOCLAB_VITAL. */
struct alloclab_ioc_batch {
	__u32 struct_size;
	__u32 count;
	__u64 requests; /* const struct alloclab_request * */
	__u64 results;	/* struct alloclab_result * */
};

struct alloclab_ioc_stats {
	__u32 struct_size;
	__u32 reserved;
	struct alloclab_stats stats;
};

/* Returns how many records it wrote; 0 at the end of the walk. */
struct alloclab_ioc_walk {
	__u32 struct_size;
	__u32 kind;
	__u64 cursor;  /* in and out */
	__u64 records; /* union alloclab_record * */
	__u32 capacity;
	__u32 reserved;
};

struct alloclab_ioc_check {
	__u32 struct_size;
	__u32 reserved;
	char message[ALLOCLAB_MESSAGE_MAX]; /* out: the broken invariant; empty if all hold */
};

/*
 * Finds roots that are nil, and that no open file has claimed; they are this file's until it
 * closes. Returns how many it claimed, in a row from `first`: at most `count`, and 0 if none is
 * left.
 */
struct alloclab_ioc_claim {
	__u32 struct_size;
	__u32 count;
	__u64 first; /* in: where to start looking; out: the first root claimed */
};

/* The numbers hold no size, so they stay the same when an argument grows. */
#define ALLOCLAB_IOC_TYPE    0xA7
#define ALLOCLAB_IOC_VERSION _IO(ALLOCLAB_IOC_TYPE, 0)
#define ALLOCLAB_IOC_CREATE  _IO(ALLOCLAB_IOC_TYPE, 1)
#define ALLOCLAB_IOC_OPEN    _IO(ALLOCLAB_IOC_TYPE, 2)
#define ALLOCLAB_IOC_BATCH   _IO(ALLOCLAB_IOC_TYPE, 3)
#define ALLOCLAB_IOC_STATS   _IO(ALLOCLAB_IOC_TYPE, 4)
#define ALLOCLAB_IOC_WALK    _IO(ALLOCLAB_IOC_TYPE, 5)
#define ALLOCLAB_IOC_CHECK   _IO(ALLOCLAB_IOC_TYPE, 6)
#define ALLOCLAB_IOC_CLAIM   _IO(ALLOCLAB_IOC_TYPE, 7)

#endif
