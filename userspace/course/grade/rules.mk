# SPDX-License-Identifier: GPL-2.0
# `make host SANDBOX=yes` is for Gradescope's image, which is Linux but need not have the tools for
# guests and eBPF: the portable program, with Linux's confinement of students' code.

ifdef SANDBOX
OTHER_SYSTEM := $(filter-out %_linux.c,$(OTHER_SYSTEM)) $(filter-out %/confine_linux.c, \
	$(wildcard userspace/*/*_linux.c userspace/*/*/*_linux.c))
NOT_PROGRAM += userspace/plugin/confine_portable.c
LDLIBS += -lseccomp
endif
