/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The line between the host and the guest's init: frames over one virtio serial port.
 *
 * The guest says HELLO. The host sends its request and then START, and the guest answers READY.
 * After RUN, the streams flow both ways until the guest sends the files asked for, and EXIT.
 * Both ends are little-endian and come from one build, so frames have no version.
 */
#ifndef ALLOCLAB_GUEST_CHANNEL_H
#define ALLOCLAB_GUEST_CHANNEL_H

#include <stddef.h>
#include <stdint.h>

#define CHANNEL_MAX_DATA 32000

/* Where the host puts things in the guest's root. */
#define GUEST_DRIVERS "/drivers"
#define GUEST_FOLDER  "/work"
#define GUEST_MODULE  GUEST_FOLDER "/alloclab.ko"

/* A kernel argument, which Linux hands to init as a variable: bring the other CPUs online. */
#define GUEST_START_CPUS "start_cpus"

enum frame_type {
	/* To the guest. `data` is a string unless said otherwise. */
	FRAME_ARGUMENT,
	FRAME_VARIABLE,	  /* NAME=value */
	FRAME_ENTER,	  /* makes a folder, and works in it */
	FRAME_FOLDER,	  /* makes a folder */
	FRAME_PUT,	  /* starts a file of mode `number`; DATA follows */
	FRAME_GET,	  /* asks for a file when the command has ended */
	FRAME_PARAMETERS, /* for the next LOAD */
	FRAME_LOAD,	  /* a module's path */
	FRAME_WINDOW,	  /* a struct winsize */
	FRAME_START,	  /* `number` holds START_ flags */
	FRAME_RUN,

	/* Both ways. */
	FRAME_DATA,   /* more bytes of the current file */
	FRAME_STREAM, /* bytes of descriptor `number`; none at the end of input */

	/* To the host. */
	FRAME_HELLO,
	FRAME_READY, /* `data` is alloclab.ko's sections, as gdb's add-symbol-file takes them */
	FRAME_ALIVE,
	FRAME_FILE, /* starts the file asked for by GET `number`; DATA follows */
	FRAME_EXIT, /* `number` is the status */
};

/* Bits 0 to 2 say which of the command's streams are terminals. */
#define START_TERMINAL(fd) (1U << (fd))
#define START_HEARTBEAT	   (1U << 3)

struct frame_header {
	uint32_t type;
	uint32_t number;
	uint32_t length;
};

struct frame {
	struct frame_header header;
	char data[CHANNEL_MAX_DATA + 1]; /* a reader adds a NUL */
};

/* These return 0 or a negative errno. One thread sends at a time. */
int write_fully(int fd, const void *data, size_t length);
int channel_send(int channel, enum frame_type type, uint32_t number, const void *data,
		 size_t length);
int channel_send_text(int channel, enum frame_type type, uint32_t number, const char *text);
/* Sends the rest of `file` as DATA frames. */
int channel_send_data(int channel, int file);

#endif
