/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The four shapes of a call to an allocator, from which each stand-in is made.
 *
 * A free is logged before it happens, and an allocation after. So no thread can log being given an
 * address before another has logged freeing it. A realloc is both, and holds the lock throughout.
 */
#ifndef ALLOCLAB_RECORD_PRELOAD_CALLS_H
#define ALLOCLAB_RECORD_PRELOAD_CALLS_H

#include "input/record/preload/log.h"

#pragma GCC visibility push(hidden)

/* False if the call is not to be logged, as when one of an allocator's functions calls another. */
bool call_enter(const void *caller);
/* Each of these follows a call_enter() that gave true. */
void call_allocated(const void *caller, const void *block, size_t size, size_t align);
void call_freeing(const void *caller, const void *block);
void call_leave(void);

/*
 * `new` may run the program's new-handler, whose calls count, and may throw. So it stays outside
 * call_enter(), and its block is logged unless a call within it has logged that already.
 */
void new_begin(const void *caller);
void new_end(const void *caller, const void *block, size_t size, size_t align);

#pragma GCC visibility pop

#define CALLER __builtin_return_address(0)

#define ALLOCATE(real_call, size, align)                           \
	({                                                         \
		bool logged = call_enter(CALLER);                  \
		void *made = real_call;                            \
                                                                   \
		if (logged)                                        \
			call_allocated(CALLER, made, size, align); \
		made;                                              \
	})

#define RESIZE(real_call, block, size, align)                                          \
	({                                                                             \
		bool logged = call_enter(CALLER);                                      \
		void *moved;                                                           \
                                                                                       \
		if (logged)                                                            \
			log_lock();                                                    \
		moved = real_call;                                                     \
		if (logged) {                                                          \
			log_call(&(struct call){ CALLER, block, moved, size, align }); \
			log_unlock();                                                  \
			call_leave();                                                  \
		}                                                                      \
		moved;                                                                 \
	})

#define RELEASE(real_call, block)                    \
	({                                           \
		bool logged = call_enter(CALLER);    \
                                                     \
		if (logged)                          \
			call_freeing(CALLER, block); \
		real_call;                           \
		if (logged)                          \
			call_leave();                \
	})

#define NEW(real_call, size, align)                 \
	({                                          \
		void *made;                         \
                                                    \
		new_begin(CALLER);                  \
		made = real_call;                   \
		new_end(CALLER, made, size, align); \
		made;                               \
	})

#endif
