// SPDX-License-Identifier: GPL-2.0
/*
 * Relays the command's output to the host, before the command can go on to crash the kernel.
 *
 * Each CPU has a real-time thread, which keeps that CPU for as long as any output is waiting or
 * being sent. So wherever the command wrote, it runs again only once its bytes have left. One
 * thread would not do, as its CPU may be one that a busy host is not running just then.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "guest/init/init.h"

/* Guards sending on the channel, and `watched`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/*
 * Items 1 and 2 are those streams, until they end. Item 0 is an eventfd that is readable while a
 * thread is sending, so that the others do not take the emptied pipe for finished work.
 */
static struct pollfd watched[3];

/* Sleeping would let the command run, so we do that only if the host has stopped reading. */
static void spin_for_lock(void)
{
	struct pollfd writable = { .fd = channel, .events = POLLOUT };

	while (pthread_mutex_trylock(&lock)) {
		if (!poll(&writable, 1, 0)) {
			pthread_mutex_lock(&lock);
			return;
		}
		sched_yield();
	}
}

/* Sends one read of each stream that is ready. Returns false if none was. */
static bool send_ready(void)
{
	eventfd_t count;

	if (poll(watched, 3, 0) <= 0)
		return false;
	eventfd_write(watched[0].fd, 1);
	for (int fd = 1; fd < 3; fd++) {
		char data[CHANNEL_MAX_DATA];
		ssize_t length;

		if (!watched[fd].revents)
			continue;
		length = read(watched[fd].fd, data, sizeof(data));
		if (length > 0)
			channel_send(channel, FRAME_STREAM, fd, data, length);
		else
			watched[fd].fd = -1;
	}
	eventfd_read(watched[0].fd, &count);
	return true;
}

static void *relay(void *unused)
{
	int cpu = sched_getcpu();
	cpu_set_t only = { 0 };

	CPU_SET(cpu, &only);
	for (;;) {
		struct pollfd copy[3];

		spin_for_lock();
		send_ready();
		memcpy(copy, watched, sizeof(copy));
		pthread_mutex_unlock(&lock);
		/* A CPU that goes offline loses its threads. This fails until it is back. */
		if (sched_getcpu() != cpu)
			sched_setaffinity(0, sizeof(only), &only);
		poll(copy, 3, -1);
	}
	return NULL;
}

void start_output(int out, int err)
{
	pthread_attr_t attributes;
	cpu_set_t online;

	watched[0] = (struct pollfd){ .fd = eventfd(0, 0), .events = POLLIN };
	watched[1] = (struct pollfd){ .fd = out, .events = POLLIN };
	watched[2] = (struct pollfd){ .fd = err == out ? -1 : err, .events = POLLIN };
	if (watched[0].fd < 0 || sched_getaffinity(0, sizeof(online), &online))
		die("starting the relay");
	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &RELAY_PRIORITY);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		cpu_set_t only = { 0 };
		pthread_t thread;

		if (!CPU_ISSET(cpu, &online))
			continue;
		CPU_SET(cpu, &only);
		pthread_attr_setaffinity_np(&attributes, sizeof(only), &only);
		errno = pthread_create(&thread, &attributes, relay, NULL);
		if (errno)
			die("pthread_create");
	}
	pthread_attr_destroy(&attributes);
}

void send_heartbeat(void)
{
	pthread_mutex_lock(&lock);
	channel_send(channel, FRAME_ALIVE, 0, NULL, 0);
	pthread_mutex_unlock(&lock);
}

void finish_output(void)
{
	pthread_mutex_lock(&lock);
	while (send_ready())
		continue;
	watched[1].fd = watched[2].fd = -1;
	pthread_mutex_unlock(&lock);
}
