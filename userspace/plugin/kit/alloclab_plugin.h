/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one header of a plug-in allocator. The same file builds for the host and for the kernel.
 *
 * You manage a heap of offsets, from 0 to its size. There are no pointers: you reach memory with
 * load() and store(), one aligned 8-byte word at a time, and the number of those calls is your
 * cost. All memory starts as zeroes. You may keep 256 bytes of static variables. You may not touch
 * a payload while it is live, include another header, or call a library.
 */
#ifndef ALLOCLAB_PLUGIN_H
#define ALLOCLAB_PLUGIN_H

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

#if __STDC_VERSION__ < 202311L && !defined(_LINUX_TYPES_H)
#define bool _Bool
#define true 1
#define false 0
#endif

#define NONE (~0ULL)	  /* no block; 0 is a good offset */
#define META (1ULL << 40) /* your metadata is at META, META + 8 and so on */

/* ---- You write these ---- */

/* Optional: how many bytes you want at META. It is called first, and may not load or store. */
u64 my_metadata(u64 heap_size);
/* `option` is 0, or the N of `-a ./mine.c:option=N`, and means what you like. */
void my_init(u64 heap_size, u64 option);
/* Returns the offset of `size` bytes, a multiple of 16; or NONE. 1 <= size <= heap_size. */
u64 my_alloc(u64 size);
/* `offset` is always that of a live payload. */
void my_free(u64 offset);
/*
 * Optional: returns where the payload now is, with its contents kept; or NONE, with nothing
 * changed. Without it, or after NONE, the caller tries my_alloc(), a copy and my_free().
 */
u64 my_realloc(u64 offset, u64 size);

/* ---- You call these ---- */

#define load(offset)	     alloclab_load(offset, __LINE__)
#define store(offset, value) alloclab_store(offset, value, __LINE__)
/* Like printf(), for debugging. A u64 prints with %llu. */
#define print(...) alloclab_print(__VA_ARGS__)

u64 alloclab_load(u64 offset, u32 line);
void alloclab_store(u64 offset, u64 value, u32 line);
void alloclab_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
