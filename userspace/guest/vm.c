// SPDX-License-Identifier: GPL-2.0
/* A guest's life: gather its parts, pack its root, boot it, run the command, stop it. */
#include <unistd.h>

#include "guest/guest.h"

/* Booting takes a second or two. These allow for a machine that is very busy. */
#define KVM_BOOT_SECONDS      15
#define EMULATED_BOOT_SECONDS 180

const bool vm_built_in = true;

static bool boot_with_kvm(struct guest *guest)
{
	if (guest->options->icount || strcmp(guest->parts.items[PART_ARCH], VM_NATIVE_ARCH) != 0 ||
	    !vm_kvm_may_work())
		return false;
	if (!qemu_start(guest, true) && !await_boot(guest, KVM_BOOT_SECONDS))
		return true;
	free(qemu_stop(guest));
	fputs("alloclab: no boot with KVM; emulating (ALLOCLAB_NO_KVM=1 skips the try)\n", stderr);
	return false;
}

static int boot(struct guest *guest)
{
	int error;
	char *log __free(free) = NULL;

	if (boot_with_kvm(guest))
		return 0;
	error = qemu_start(guest, false) ?: await_boot(guest, EMULATED_BOOT_SECONDS);
	if (!error)
		return 0;
	log = qemu_stop(guest);
	fprintf(stderr, "alloclab: the guest %s%s\n%s",
		error == -ETIMEDOUT ? "hung while booting" : "did not boot", *log ? ":" : "", log);
	return error;
}

static int prepare(struct guest *guest)
{
	int error;

	if (getenv(VM_INSIDE))
		return explain(guest->why, -ENODEV,
			       "this is a guest already; for its device, insmod " GUEST_MODULE);
	error = check_files(guest) ?: find_parts(guest);
	error = error ?: make_root(guest);
	return error || !guest->options->gdb ? error : gdb_prepare(guest);
}

int vm_run(const struct vm_options *options, const char *const *command, struct vm_result *result)
{
	static const char *const shell[] = { "sh", NULL };
	struct guest guest = {
		.options = options,
		.command = command && *command ? command : shell,
		.terminals = find_terminals(options),
		.root = -1,
		.channel = -1,
		.console = -1,
	};
	int error = prepare(&guest) ?: boot(&guest);

	*result = (struct vm_result){ 0 };
	if (guest.root >= 0)
		close(guest.root);
	if (!error) {
		qemu_forget_boot(&guest);
		error = run_session(&guest, result);
		result->log = qemu_stop(&guest);
		classify_log(result);
	}
	if (error) {
		if (guest.why[0])
			fprintf(stderr, "alloclab: %s\n", guest.why);
		free(result->log);
		result->log = NULL;
	}
	scratch_close(&guest.gdb);
	words_free(&guest.parts);
	return error;
}
