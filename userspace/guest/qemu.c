// SPDX-License-Identifier: GPL-2.0
/* Starts and stops QEMU. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/child.h"
#include "util/kernel_log.h"
#include "guest/guest.h"

/*
 * Any oops or lock-up becomes a panic, and a panic a reboot, at which QEMU exits: the host hears
 * at once. An emulated CPU does not speculate and a busy host makes timers late, so the defences
 * against the one and the checks for the other only cost time.
 */
#define KERNEL_ARGUMENTS                                                             \
	"loglevel=5 panic=-1 oops=panic softlockup_panic=1 nokaslr mitigations=off " \
	"no_timer_check tsc=reliable cryptomgr.notests printk.devkmsg=on kasan_multi_shot"

/* Cryptography, networking and a keyboard: unused, and a fifth of the stock kernel's boot. */
#define SKIPPED_AT_BOOT                                                                 \
	"initcall_blacklist=jent_mod_init,load_system_certificate_list,init_encrypted," \
	"crypto_kdf108_init,bpf_tcp_ca_kfunc_init,bpf_dummy_struct_ops_init,inet6_init,i8042_init"

/*
 * Several emulated x86 CPUs are safe only once kmod/guest/stale_code.c is loaded. So the kernel
 * boots on one, and init starts the rest. Without noreplace-smp, the kernel would take the lock
 * prefixes out of its code, only to put them back one by one.
 */
#define BOOT_ON_ONE_CPU "maxcpus=1 noreplace-smp " GUEST_START_CPUS "=1"

struct machine {
	const char *arch, *qemu, *board, *console;
	const char *cpu; /* when emulated: what distributions need, less what is slow to emulate */
};

static const struct machine machines[] = {
	{ "amd64", "qemu-system-x86_64", "pc,smm=off,vmport=off", "ttyS0",
	  "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt" },
	{ "arm64", "qemu-system-aarch64", "virt,gic-version=max", "ttyAMA0", "cortex-a72" },
};

static const struct machine *machine_of(const struct guest *guest)
{
	return &machines[strcmp(guest->parts.items[PART_ARCH], machines[0].arch) != 0];
}

static bool cpu_can_virtualise(void)
{
	FILE *info __free(fclose) = fopen("/proc/cpuinfo", "re");
	char word[64];

	while (info && fscanf(info, "%63s", word) == 1)
		if (!strcmp(word, "vmx") || !strcmp(word, "svm"))
			return true;
	return false;
}

/* /dev/kvm can open and yet run nothing, so even a yes here is only worth a try. */
bool vm_kvm_may_work(void)
{
	return !getenv("ALLOCLAB_NO_KVM") && !access("/dev/kvm", R_OK | W_OK) &&
	       (!strcmp(VM_NATIVE_ARCH, "arm64") || cpu_can_virtualise());
}

static bool is_debug(const struct vm_options *options)
{
	return options->kernel && !strcmp(options->kernel, "debug");
}

static void add_machine(words_t *command, const struct guest *guest, bool kvm)
{
	const struct vm_options *options = guest->options;
	const struct machine *machine = machine_of(guest);

	words_extend(command,
		     (const char *[]){ machine->qemu, "-nodefaults", "-no-user-config",
				       "-no-reboot", "-display", "none", "-nic", "none", "-machine",
				       machine->board, "-accel", kvm ? "kvm" : "tcg", "-cpu",
				       kvm ? "host" : machine->cpu, "-smp", NULL });
	words_add(command, "%u", options->icount ? 1 : options->cpus ?: 2);
	words_add(command, "-m");
	words_add(command, "%lluM", (u64)options->memory >> 20 ?: is_debug(options) ? 2048 : 1024);
	if (options->icount)
		words_extend(command, (const char *[]){ "-icount", "shift=0,sleep=off", NULL });
	if (guest->gdb.folder) {
		words_add(command, "-gdb");
		words_add(command, "unix:%s/socket,server=on,wait=off", guest->gdb.folder);
	}
}

static void add_kernel_arguments(words_t *command, const struct guest *guest, bool kvm)
{
	const struct vm_options *options = guest->options;
	const char *extra = options->kernel_arguments ?: "";
	char emulated[100] = "";

	/* Under -icount there is one CPU, and time does not depend on the host. */
	if (!kvm && !options->icount && !strcmp(machine_of(guest)->arch, "amd64")) {
		/* A user who gives maxcpus= wants the other CPUs left offline. */
		bool late = options->cpus != 1 && !strstr(extra, "maxcpus=");

		snprintf(emulated, sizeof(emulated), "tsc_early_khz=%u %s", host_tsc_khz(),
			 late ? BOOT_ON_ONE_CPU : "");
	}
	words_add(command, "-append");
	/* Under KASAN, ACPI takes seconds to route an interrupt; the MP table says the same. */
	words_add(command, "console=%s " KERNEL_ARGUMENTS " " SKIPPED_AT_BOOT " %s %s %s",
		  machine_of(guest)->console, is_debug(options) ? "pci=noacpi" : "", emulated,
		  extra);
}

static void add_system(words_t *command, const struct guest *guest, int port)
{
	words_extend(command, (const char *[]){ "-kernel", guest->parts.items[PART_IMAGE],
						"-initrd", NULL });
	words_add(command, "/proc/self/fd/%d", guest->root);
	words_add(command, "-chardev");
	words_add(command, "socket,id=port,fd=%d", port);
	words_extend(command,
		     (const char *[]){ "-chardev", "file,id=console,path=/proc/self/fd/1,append=on",
				       "-serial", "chardev:console", "-device",
				       "virtio-serial-pci,max_ports=2", "-device",
				       "virtserialport,chardev=port,nr=1", NULL });
}

/* What QEMU's process needs to know before its exec. */
struct inherited {
	pid_t parent;
	int root, port;
};

static int prepare_qemu(void *arg)
{
	const struct inherited *inherited = arg;

	/* However the caller ends, even by SIGKILL, no QEMU outlives it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != inherited->parent)
		return -ESRCH;
	fcntl(inherited->root, F_SETFD, 0);
	fcntl(inherited->port, F_SETFD, 0);
	return 0;
}

int qemu_start(struct guest *guest, bool kvm)
{
	words_t command __free(words) = { 0 };
	int ends[2];

	guest->console = memfd_create("console", MFD_CLOEXEC);
	if (guest->console < 0 || fcntl(guest->console, F_SETFL, O_APPEND) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return explain(guest->why, -EIO, "cannot start QEMU: %s", strerror(errno));
	guest->channel = ends[0];
	add_machine(&command, guest, kvm);
	add_kernel_arguments(&command, guest, kvm);
	add_system(&command, guest, ends[1]);
	guest->qemu = child_start(&(struct child){
		.streams = (int[]){ STDIN_FILENO, guest->console, guest->console },
		.prepare = prepare_qemu,
		.argv = words_of(&command),
		.arg = &(struct inherited){ getpid(), guest->root, ends[1] },
	});
	close(ends[1]);
	if (guest->qemu < 0)
		return explain(guest->why, guest->qemu, "%s: %s; see `alloclab doctor`",
			       command.items[0], strerror(-guest->qemu));
	return 0;
}

/* Drops the serial line's carriage returns, and whatever could steer the user's terminal. */
static char *read_console(int console)
{
	off_t size = lseek(console, 0, SEEK_END);
	char *text = xcalloc(size > 0 ? size + 1 : 1, 1), *end = text;

	size = size > 0 ? pread(console, text, size, 0) : 0;
	for (off_t i = 0; i < size; i++)
		if (!iscntrl((unsigned char)text[i]) || text[i] == '\n' || text[i] == '\t')
			*end++ = text[i];
	*end = '\0';
	return text;
}

void qemu_forget_boot(struct guest *guest)
{
	char *text __free(free) = read_console(guest->console);

	if (!first_warning(text) && ftruncate(guest->console, 0))
		perror("alloclab: the guest's console");
}

char *qemu_stop(struct guest *guest)
{
	char *text;

	if (guest->qemu > 0)
		child_stop(guest->qemu, SIGKILL);
	text = read_console(guest->console);
	close(guest->console);
	close(guest->channel);
	guest->qemu = guest->console = guest->channel = -1;
	return text;
}
