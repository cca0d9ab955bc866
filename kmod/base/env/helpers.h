/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's types and helpers, under the same names, for code that is compiled for a process. */
#ifndef ALLOCLAB_ENV_HELPERS_H
#define ALLOCLAB_ENV_HELPERS_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

/* ---- Types and annotations. u64 prints with %llu in both homes. ---- */

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int s32;
typedef long long s64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)

#define ARRAY_SIZE(array)		  (sizeof(array) / sizeof((array)[0]))
#define container_of(inner, type, member) ((type *)((char *)(inner)-offsetof(type, member)))
#define likely(condition)		  __builtin_expect(!!(condition), 1)
#define unlikely(condition)		  __builtin_expect(!!(condition), 0)
#define READ_ONCE(place)		  __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value)	  __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define __printf(format_at, first_at)	  __attribute__((format(printf, format_at, first_at)))
#define noinline			  __attribute__((__noinline__))
#ifndef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#endif

/* Marks a read that races on purpose, where any recent value will do. */
#ifdef __SANITIZE_THREAD__
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#define data_race(read)                                       \
	({                                                    \
		AnnotateIgnoreReadsBegin(__FILE__, __LINE__); \
		__auto_type value_ = (read);                  \
		AnnotateIgnoreReadsEnd(__FILE__, __LINE__);   \
		value_;                                       \
	})
#else
#define data_race(read) (read)
#endif

/* ---- Arithmetic ---- */

#define pick_(a, better, b, id) pick_named_(a, better, b, id)
#define pick_named_(a, better, b, id)                   \
	({                                              \
		__auto_type a_##id = (a);               \
		__auto_type b_##id = (b);               \
		a_##id better b_##id ? a_##id : b_##id; \
	})

#define min(a, b)		 pick_(a, <, b, __COUNTER__)
#define max(a, b)		 pick_(a, >, b, __COUNTER__)
#define min_t(type, a, b)	 min((type)(a), (type)(b))
#define max_t(type, a, b)	 max((type)(a), (type)(b))
#define clamp_t(type, n, lo, hi) min_t(type, max_t(type, n, lo), hi)
#define clamp(n, lo, hi)	 min(max(n, lo), hi)

#define DIV_ROUND_UP(n, by) (((n) + (by)-1) / (by))

/* `to` is a power of two. The result has the type of `n`. */
#define ALIGN_DOWN(n, to) ((n) & ~((__typeof__(n))(to)-1))
#define ALIGN(n, to)	  ALIGN_DOWN((n) + ((__typeof__(n))(to)-1), to)
#define IS_ALIGNED(n, to) (!((n) & ((__typeof__(n))(to)-1)))

/* ---- Powers of two ---- */

#define BIT_ULL(n)	       (1ULL << (n))
#define GENMASK_ULL(high, low) (~0ULL >> (63 - (high)) & ~0ULL << (low))

static inline bool is_power_of_2(unsigned long n)
{
	return n && !(n & (n - 1));
}

/* The numbers of the lowest and of the highest bit that is set. Some bit must be. */
static inline unsigned long __ffs64(u64 word)
{
	return __builtin_ctzll(word);
}

static inline unsigned long __fls(unsigned long word)
{
	return 63 ^ __builtin_clzl(word);
}

/* How many bits the number takes: 0 for 0. */
static inline int fls64(u64 n)
{
	return n ? __fls(n) + 1 : 0;
}

/* The logarithm, rounded down and rounded up. */
static inline int ilog2(u64 n)
{
	return __fls(n);
}

static inline int order_base_2(u64 n)
{
	return n > 1 ? ilog2(n - 1) + 1 : 0;
}

static inline unsigned long roundup_pow_of_two(unsigned long n)
{
	return 1UL << order_base_2(n);
}

/* ---- Lists: rings, in which the head is one more link ---- */

struct list_head {
	struct list_head *next, *prev;
};

#define LIST_HEAD(name) struct list_head name = { &name, &name }

static inline void list_add_tail(struct list_head *link, struct list_head *head)
{
	*link = (struct list_head){ head, head->prev };
	link->prev->next = link;
	head->prev = link;
}

static inline void list_del(struct list_head *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
}

#define list_for_each_entry(entry, head, member)                             \
	for (entry = container_of((head)->next, __typeof__(*entry), member); \
	     &entry->member != (head);                                       \
	     entry = container_of(entry->member.next, __typeof__(*entry), member))

/* ---- Bitmaps ---- */

#define BITS_PER_LONG	    (__SIZEOF_LONG__ * 8)
#define BITS_TO_LONGS(bits) DIV_ROUND_UP(bits, BITS_PER_LONG)

static inline bool test_bit(unsigned long bit, const unsigned long *map)
{
	return map[bit / BITS_PER_LONG] >> bit % BITS_PER_LONG & 1;
}

static inline void __set_bit(unsigned long bit, unsigned long *map)
{
	map[bit / BITS_PER_LONG] |= 1UL << bit % BITS_PER_LONG;
}

static inline void __clear_bit(unsigned long bit, unsigned long *map)
{
	map[bit / BITS_PER_LONG] &= ~(1UL << bit % BITS_PER_LONG);
}

#define __assign_bit(bit, map, value) ((value) ? __set_bit(bit, map) : __clear_bit(bit, map))

/* The first bit in [from, end) that differs from the bits of `skip`, else `end`. */
static inline unsigned long find_next_(const unsigned long *map, unsigned long end,
				       unsigned long from, unsigned long skip)
{
	for (; from < end; from = (from | (BITS_PER_LONG - 1)) + 1) {
		unsigned long hits = (map[from / BITS_PER_LONG] ^ skip) >> from % BITS_PER_LONG;

		if (hits)
			return min(from + __ffs64(hits), end);
	}
	return end;
}

#define find_next_bit(map, end, from)	   find_next_(map, end, from, 0)
#define find_next_zero_bit(map, end, from) find_next_(map, end, from, ~0UL)

#endif
