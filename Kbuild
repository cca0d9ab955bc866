# SPDX-License-Identifier: GPL-2.0
# alloclab.ko: the core, and the files that join it to the kernel.

sources := $(wildcard $(addprefix $(src)/kmod/,base/*.c format/*.c core/*.c core/*/*.c linux/*.c))

# The KUnit suites reach into the core, so they are linked with it. They run when it loads.
ifdef ALLOCLAB_KUNIT
sources += $(wildcard $(src)/tests/kunit/*.c)
endif

obj-m := alloclab.o
alloclab-y := $(patsubst $(src)/%.c,%.o,$(sort $(sources)))
ccflags-y := -I$(src)/kmod -std=gnu11 -Wno-declaration-after-statement
# Reports and debuggers name a file as the checkout does, wherever it was built.
ccflags-y += -ffile-prefix-map=$(src)/=

# A second module, for the guests themselves.
obj-$(if $(CONFIG_X86),m) += kmod/guest/stale_code.o
