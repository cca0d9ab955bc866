/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's first process, which serves one request from the host. */
#ifndef ALLOCLAB_GUEST_INIT_H
#define ALLOCLAB_GUEST_INIT_H

#include <sched.h>
#include <sys/ioctl.h>

#include "guest/channel.h"
#include "util/child.h"

/* The highest real-time priority, so that nothing that the command runs can preempt us. */
#define RELAY_PRIORITY ((struct sched_param){ .sched_priority = 99 })

struct request {
	words_t arguments;
	words_t wanted_files;
	struct winsize window;
	unsigned int flags;
};

/* boot.c */
extern int channel;
void boot(void);
int load_module(const char *path, const char *parameters);
void receive(struct frame *frame);
/* Writes to the console, and ends the guest. */
_Noreturn void die(const char *what);

/* command.c: runs the command, relays its streams, and returns its status. */
int run_command(const struct request *request);

/* output.c: between the first and the last, nothing else may send on the channel. */
void start_output(int out, int err);
void send_heartbeat(void);
void finish_output(void);

#endif
