/* SPDX-License-Identifier: GPL-2.0 */
/* One guest, as the files of this folder share it. */
#ifndef ALLOCLAB_GUEST_H
#define ALLOCLAB_GUEST_H

#include <fts.h>
#include <pthread.h>

#include "base/text.h"
#include "util/scratch.h"
#include "util/word_list.h"
#include "guest/channel.h"
#include "guest/vm.h"

DEFINE_FREE(fts_close, FTS *, if (_T) fts_close(_T))

/* Set in a guest, so that alloclab never tries to boot another inside it. */
#define VM_INSIDE "ALLOCLAB_GUEST"

/* What a guest is made of: the lines that userspace/setup/guest prints, in order. */
enum part {
	PART_ARCH,
	PART_IMAGE,
	PART_SYMBOLS,	  /* vmlinux; like the drivers, it need not exist */
	PART_DRIVERS,	  /* the kernel's own */
	PART_OUR_DRIVERS, /* from kmod/guest */
	PART_MODULE,
	PART_PROGRAMS, /* the folder of alloclab, its helpers and init */
	PART_SYSROOT,  /* where the libraries that they need are found */
	PART_BUSYBOX,
	PART_COUNT
};

struct guest {
	const struct vm_options *options;
	const char *const *command;
	words_t parts;
	int root; /* the initramfs */

	pid_t qemu;
	int channel;
	int console; /* what the kernel and QEMU have printed */

	unsigned int terminals; /* START_TERMINAL() bits */
	struct scratch gdb;	/* for the debugger's socket and script */
	char why[ALLOCLAB_MESSAGE_MAX];
};

/* setup.c */
int find_parts(struct guest *guest);

/* root.c */
int make_root(struct guest *guest);

/* libraries.c: adds to `found` the paths of all that the ELF file `program` needs to start. */
void find_libraries(const struct guest *guest, const char *program, words_t *found);
bool is_32_bit(const char *path);

/* qemu.c */
int qemu_start(struct guest *guest, bool kvm);
/* Drops the messages of a boot that gave no warning. */
void qemu_forget_boot(struct guest *guest);
/* Returns the console's text. */
char *qemu_stop(struct guest *guest);

/* tsc.c: 0, which leaves the guest to measure it, if this machine is no x86. */
unsigned int host_tsc_khz(void);

/* request.c */
int check_files(struct guest *guest);
int send_request(struct guest *guest, char *why);

/* sender.c: the thread that does all the sending, so that the caller's only has to listen. */
struct sender {
	struct guest *guest;
	pthread_t thread;
	int wake[2];
	int error;
	char why[ALLOCLAB_MESSAGE_MAX];
};

int sender_start(struct sender *sender, struct guest *guest);
/* Lets the command start. */
void sender_release(struct sender *sender);
int sender_stop(struct sender *sender);

/* session.c. The first returns -ETIMEDOUT or -EPIPE if the guest does not boot. */
int await_boot(struct guest *guest, unsigned int seconds);
int run_session(struct guest *guest, struct vm_result *result);

/* terminal.c */
unsigned int find_terminals(const struct vm_options *options);
void terminal_make_raw(void);
void terminal_restore(void);

/* gdb.c */
int gdb_prepare(struct guest *guest);
int gdb_await(struct guest *guest, const char *sections);

/* log.c */
/* Fills in what `result->log` says of the outcome. */
void classify_log(struct vm_result *result);

#endif
