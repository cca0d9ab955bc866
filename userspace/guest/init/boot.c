// SPDX-License-Identifier: GPL-2.0
/* Brings a guest from an unpacked initramfs to a small Linux system with a line to the host. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/init/init.h"

#define SYSLOG_ACTION_CONSOLE_LEVEL 8

int channel = -1;

void die(const char *what)
{
	warn("%s", what);
	reboot(RB_AUTOBOOT);
	_exit(1);
}

/* A kernel may lack some of these. Whatever needs one then says so itself. */
static void mount_filesystems(void)
{
	static const char *const mounts[][2] = {
		{ "devtmpfs", "/dev" },
		{ "proc", "/proc" },
		{ "sysfs", "/sys" },
		{ "devpts", "/dev/pts" },
		{ "tmpfs", "/dev/shm" },
		{ "debugfs", "/sys/kernel/debug" },
		{ "tracefs", "/sys/kernel/tracing" },
	};
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "/proc/self/fd/0", "/dev/stdin" },
		{ "/proc/self/fd/1", "/dev/stdout" },
		{ "/proc/self/fd/2", "/dev/stderr" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		mkdir(mounts[i][1], 0755);
		mount(mounts[i][0], mounts[i][1], mounts[i][0], 0, NULL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (symlink(links[i][0], links[i][1]))
			die(links[i][1]);
}

int load_module(const char *path, const char *parameters)
{
	int file __free(close) = open(path, O_RDONLY | O_CLOEXEC);

	return file < 0 || syscall(SYS_finit_module, file, parameters, 0) ? -errno : 0;
}

/* Which needs which differs between kernels, so try all until a round loads none. */
static void load_drivers(void)
{
	glob_t found;

	if (glob(GUEST_DRIVERS "/*", 0, NULL, &found))
		return;
	for (bool progress = true; progress;) {
		progress = false;
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (!load_module(found.gl_pathv[i], ""))
				progress |= !unlink(found.gl_pathv[i]);
	}
	globfree(&found);
}

/* A starting CPU times its delay loop against jiffies, which stand still while we are idle. */
static int keep_ticking(void *unused)
{
	for (;;)
		usleep(1000);
	return 0;
}

static void start_cpus(void)
{
	glob_t found;
	pid_t ticker;

	if (glob("/sys/devices/system/cpu/cpu[1-9]*/online", 0, NULL, &found))
		return;
	ticker = child_start(&(struct child){ .run = keep_ticking });
	if (ticker < 0)
		die("fork");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int file __free(close) = open(found.gl_pathv[i], O_WRONLY);

		if (file < 0 || write_fully(file, "1", 1))
			die(found.gl_pathv[i]);
	}
	child_stop(ticker, SIGKILL);
	globfree(&found);
}

static void link_busybox(void)
{
	const char *argv[] = { "/usr/bin/busybox", "--install", "-s", "/usr/bin", NULL };
	pid_t pid = child_start(&(struct child){ .argv = argv });

	if (pid > 0)
		child_wait(pid);
}

/* The port appears a moment after its driver, when QEMU announces it. */
static void open_channel(void)
{
	for (int tries = 0; channel < 0 && tries < 2000; tries++) {
		glob_t found;

		if (!glob("/dev/vport*p1", 0, NULL, &found)) {
			channel = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
			globfree(&found);
		}
		if (channel < 0)
			usleep(5000);
	}
	if (channel < 0)
		die("no virtio serial port; the kernel needs VIRTIO_PCI, VIRTIO_CONSOLE and DEVTMPFS");
}

void boot(void)
{
	umask(0);
	mount_filesystems();
	load_drivers();
	if (getenv(GUEST_START_CPUS))
		start_cpus();
	link_busybox();
	open_channel();
	/* Booting was quiet. From here on, the host's log gets all but debugging messages. */
	klogctl(SYSLOG_ACTION_CONSOLE_LEVEL, NULL, 7);
}

/* A port reads as empty until the guest has heard that the host's end is open. */
static void read_fully(void *data, size_t length)
{
	for (char *next = data; length;) {
		ssize_t done = read(channel, next, length);

		if (done < 0)
			die("reading from the host");
		if (!done)
			usleep(1000);
		next += done;
		length -= done;
	}
}

void receive(struct frame *frame)
{
	read_fully(&frame->header, sizeof(frame->header));
	read_fully(frame->data, frame->header.length);
	frame->data[frame->header.length] = '\0';
}
