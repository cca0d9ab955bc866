// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel can make events faster than they can be written out, and an eBPF program cannot wait.
 * So beside the thread that drains the ring, each CPU has a real-time thread that spins while the
 * ring is filling. That keeps ordinary tasks, which cause the events, off the CPUs meanwhile.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "input/record/kernel/kmem.h"
#include "util/memory.h"

#define DRAIN_EVERY_MS 50
/* Both are below a guest's init, which must go on taking the trace to the host. */
#define THROTTLE_PRIORITY 1
#define DRAIN_PRIORITY	  2

struct thread {
	struct drain *drain;
	pthread_t id;
	int epoll;
};

struct drain {
	struct kmem_probes *probes;
	int stop; /* an eventfd */
	size_t count;
	struct thread threads[];
};

/* Waits for the ring to start filling. Returns false once it is time to stop. */
static bool await_ring(const struct thread *thread, int timeout_ms)
{
	struct epoll_event event;

	return epoll_wait(thread->epoll, &event, 1, timeout_ms) < 1 ||
	       event.data.fd != thread->drain->stop;
}

static void *drain_ring(void *arg)
{
	struct thread *thread = arg;
	bool more;

	do {
		more = await_ring(thread, DRAIN_EVERY_MS);
		kmem_drain(thread->drain->probes);
	} while (more);
	return NULL;
}

static void *throttle_cpu(void *arg)
{
	struct thread *thread = arg;

	while (await_ring(thread, -1))
		while (kmem_is_filling(thread->drain->probes))
			sched_yield();
	return NULL;
}

static int watch(int epoll, int fd, u32 events)
{
	return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ events, { .fd = fd } });
}

/* Returns 0 or an errno value. */
static int add_thread(struct drain *drain, void *(*run)(void *), int priority,
		      const cpu_set_t *cpus)
{
	struct thread *thread = &drain->threads[drain->count];
	int error;

	*thread = (struct thread){ .drain = drain, .epoll = epoll_create1(EPOLL_CLOEXEC) };
	if (thread->epoll < 0)
		return errno;
	if (watch(thread->epoll, kmem_ring_fd(drain->probes), EPOLLIN | EPOLLET) ||
	    watch(thread->epoll, drain->stop, EPOLLIN))
		error = errno;
	else
		error = pthread_create(&thread->id, NULL, run, thread);
	if (error) {
		close(thread->epoll);
		return error;
	}
	drain->count++;
	/* Where these are refused, the ring may overflow, and that is reported. */
	pthread_setaffinity_np(thread->id, sizeof(*cpus), cpus);
	pthread_setschedparam(thread->id, SCHED_FIFO, &(struct sched_param){ priority });
	return 0;
}

static int add_threads(struct drain *drain, const cpu_set_t *cpus)
{
	int error = add_thread(drain, drain_ring, DRAIN_PRIORITY, cpus);

	for (int cpu = 0; cpu < CPU_SETSIZE && !error; cpu++) {
		cpu_set_t one = { 0 };

		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, cpus))
			error = add_thread(drain, throttle_cpu, THROTTLE_PRIORITY, &one);
	}
	return error;
}

int drain_start(struct kmem_probes *probes, struct drain **started, char *why)
{
	cpu_set_t cpus = { 0 };
	sigset_t all, before;
	struct drain *drain;
	int error;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	drain = xcalloc(1, sizeof(*drain) + (CPU_COUNT(&cpus) + 1) * sizeof(*drain->threads));
	drain->probes = probes;
	drain->stop = eventfd(0, EFD_CLOEXEC);
	/* Signals are for the thread that waits for the command. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = drain->stop < 0 ? errno : add_threads(drain, &cpus);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		drain_stop(drain);
		return explain(why, -error, "cannot start a thread: %s", strerror(error));
	}
	*started = drain;
	return 0;
}

void drain_stop(struct drain *drain)
{
	eventfd_write(drain->stop, 1);
	for (size_t i = 0; i < drain->count; i++) {
		pthread_join(drain->threads[i].id, NULL);
		close(drain->threads[i].epoll);
	}
	close(drain->stop);
	free(drain);
}
