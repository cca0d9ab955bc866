/* SPDX-License-Identifier: GPL-2.0 */
/* The core's environment in the kernel. What is only declared here, the module defines. */
#ifndef ALLOCLAB_ENV_KERNEL_H
#define ALLOCLAB_ENV_KERNEL_H

#include <linux/bitmap.h>
#include <linux/cpu.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/jump_label.h>
#include <linux/kernel.h>
#include <linux/kthread.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

/* Fails sooner than wake the OOM killer. vmalloc does not support __GFP_RETRY_MAYFAIL. */
#define GFP_NO_OOM (GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

void *env_alloc(u64 bytes);
void env_free(void *memory, u64 bytes);

/* ---- Locks ---- */

/* Any task may come with a request, so a kernel arena is always shared. */
#define env_shared(asked) ((void)(asked), true)

/* The waiters for a lock that is only a flag, and what makes lockdep see it as a lock. */
typedef struct {
	wait_queue_head_t queue;
	struct lockdep_map dep_map;
} env_wait_t;

static inline void env_wait_init(env_wait_t *wait)
{
	static struct lock_class_key key;

	init_waitqueue_head(&wait->queue);
	lockdep_init_map(&wait->dep_map, "arena held at length", &key, 0);
}

/* Lets `spin` go, sleeps until the next release, and takes it again. */
static inline void env_wait(env_wait_t *wait, spinlock_t *spin)
{
	DEFINE_WAIT(entry);

	prepare_to_wait(&wait->queue, &entry, TASK_UNINTERRUPTIBLE);
	spin_unlock(spin);
	lock_map_acquire(&wait->dep_map);
	lock_map_release(&wait->dep_map);
	schedule();
	finish_wait(&wait->queue, &entry);
	spin_lock(spin);
}

static inline void env_wait_acquire(env_wait_t *wait)
{
	__acquire(wait);
	lock_map_acquire(&wait->dep_map);
}

/* Needs the spinlock under which the waiters joined the queue. */
static inline void env_wait_release(env_wait_t *wait)
{
	lock_map_release(&wait->dep_map);
	__release(wait);
	if (waitqueue_active(&wait->queue))
		wake_up_all(&wait->queue);
}

/* ---- The caller ---- */

#define env_interrupted() signal_pending(current)
#define env_pid()	  ((u32)task_tgid_nr(current))

/* ---- Events ---- */

/* Counts enabled tracepoints and event logs. While it is 0, each test of it is a no-op. */
DECLARE_STATIC_KEY_FALSE(env_watchers);

#define env_watched(log) static_branch_unlikely(&env_watchers)

static inline void env_watch(bool start)
{
	if (start)
		static_branch_inc(&env_watchers);
	else
		static_branch_dec(&env_watchers);
}

void env_trace(u32 arena_id, const struct alloclab_event *event);

/* ---- Storage for each CPU ---- */

/* Each CPU has its storage and then a blank, which stands in for it while it is closed. */
struct env_local_copy {
	void *entered; /* one of those two */
	u8 storage[] __aligned(8);
};

struct env_local {
	struct env_local_copy __percpu *copies;
	u64 bytes;
	void (*flush)(void *copy, void *arg);
	void *arg;
};

/*
 * The holder of the arena's lock may be preempted, by a task that then takes the fast path. So it
 * closes a CPU's storage while it works on it: on that CPU, where no fast path can be half done, or
 * once that is offline. It may open it again from any CPU.
 */
static inline void env_local_close(struct env_local *local, void *copy)
{
	WRITE_ONCE(container_of(copy, struct env_local_copy, storage)->entered,
		   copy + local->bytes);
	barrier();
}

static inline void env_local_open(void *copy)
{
	/* A fast path that loads this pointer sees all that was stored through it. */
	smp_store_release(&container_of(copy, struct env_local_copy, storage)->entered, copy);
}

/*
 * Closes every CPU's storage until env_local_resume(). Code that runs with preemption off is a
 * reader to RCU, so a grace period sees out whoever is inside. The lock is held at length.
 */
static inline bool env_local_stop(struct env_local *local)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		env_local_close(local, per_cpu_ptr(local->copies, cpu)->storage);
	synchronize_rcu_expedited();
	return true;
}

static inline void env_local_resume(struct env_local *local)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		env_local_open(per_cpu_ptr(local->copies, cpu)->storage);
}

static inline int env_local_create(struct env_local *local, u64 bytes, bool shared)
{
	local->copies = __alloc_percpu_gfp(sizeof(struct env_local_copy) + 2 * bytes,
					   SMP_CACHE_BYTES, GFP_NO_OOM);
	local->bytes = bytes;
	if (!local->copies)
		return -ENOMEM;
	env_local_resume(local);
	return 0;
}

static inline void env_local_destroy(struct env_local *local)
{
	free_percpu(local->copies);
}

/* Between these two the caller stays on its CPU, and has the storage to itself. */
static __always_inline bool env_local_enter(struct env_local *local, void **copy)
{
	preempt_disable();
	*copy = __this_cpu_read(local->copies->entered);
	return true;
}

#define env_local_leave()	   preempt_enable()
#define env_local_is_shared(local) true

/* The storage of the caller's CPU, closed. Needs the arena's lock. */
static inline void *env_local_own(struct env_local *local)
{
	void *copy = get_cpu_ptr(local->copies)->storage;

	env_local_close(local, copy);
	put_cpu_ptr(local->copies);
	return copy;
}

/* Each CPU's storage and its blank in turn, from *cursor == 0; NULL at the end. */
static inline void *env_local_next(struct env_local *local, unsigned long *cursor)
{
	unsigned int cpu = cpumask_next((int)(*cursor / 2) - 1, cpu_possible_mask);
	bool blank = *cursor % 2;

	*cursor = 2 * cpu + blank + 1;
	if (cpu >= nr_cpu_ids)
		return NULL;
	return per_cpu_ptr(local->copies, cpu)->storage + blank * local->bytes;
}

static inline int env_local_flush_here(void *arg)
{
	struct env_local *local = arg;

	local->flush(raw_cpu_ptr(local->copies)->storage, local->arg);
	return 0;
}

static inline void env_local_flush_offline(struct env_local *local, unsigned int cpu)
{
	local->flush(per_cpu_ptr(local->copies, cpu)->storage, local->arg);
}

/*
 * Flushes each CPU's storage that `wanted` picks. The flush runs on that CPU, as a task, so it
 * cannot overlap a fast path there: that is why the fast path needs no lock.
 */
static inline void env_local_flush_all(struct env_local *local, bool (*wanted)(void *copy))
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		if (wanted(per_cpu_ptr(local->copies, cpu)->storage))
			smp_call_on_cpu(cpu, env_local_flush_here, local, false);
	cpus_read_unlock();
}

/* ---- A background thread: once woken, it calls `step` until that returns false ---- */

struct env_worker {
	struct task_struct *task;
	bool (*step)(void *arg);
	void *arg;
	bool woken;
};

static inline int env_worker_main(void *arg)
{
	struct env_worker *worker = arg;

	while (!kthread_should_stop()) {
		set_current_state(TASK_IDLE);
		if (!READ_ONCE(worker->woken) && !kthread_should_stop())
			schedule();
		__set_current_state(TASK_RUNNING);
		smp_store_mb(worker->woken, false);
		while (!kthread_should_stop() && worker->step(worker->arg))
			cond_resched();
	}
	return 0;
}

static inline int env_worker_start(struct env_worker *worker, bool (*step)(void *arg), void *arg)
{
	struct task_struct *task;

	worker->step = step;
	worker->arg = arg;
	task = kthread_run(env_worker_main, worker, "alloclab-gc");
	if (IS_ERR(task))
		return PTR_ERR(task);
	worker->task = task;
	return 0;
}

static inline void env_worker_wake(struct env_worker *worker)
{
	WRITE_ONCE(worker->woken, true);
	wake_up_process(worker->task);
}

/* Does nothing to a zeroed worker that never started. */
static inline void env_worker_stop(struct env_worker *worker)
{
	if (worker->task)
		kthread_stop(worker->task);
}

#endif
