// SPDX-License-Identifier: GPL-2.0
/* The guest API of `make host`, which has no guests. */
#include <errno.h>

#include "guest/vm.h"

const bool vm_built_in = false;

static int refuse(void)
{
	fputs("alloclab: this needs a guest, and `make host` builds without them; use `make`\n",
	      stderr);
	return -ENOTSUP;
}

int vm_run(const struct vm_options *options, const char *const *command, struct vm_result *result)
{
	*result = (struct vm_result){ 0 };
	return refuse();
}

bool vm_report(const struct vm_result *result)
{
	return false;
}

int vm_rerun(const struct vm_options *options, char *const *arguments)
{
	refuse();
	return 2;
}

int vm_build_module(const struct vm_options *options, const char *output,
		    const char *const *arguments)
{
	return refuse();
}

int vm_bundle(const char *action, const char *file, const struct vm_options *options)
{
	return refuse();
}

bool vm_kernel_is_cached(const char *name)
{
	return false;
}

bool vm_kvm_may_work(void)
{
	return false;
}
