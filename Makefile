# SPDX-License-Identifier: GPL-2.0
# alloclab's build. Sources are found by wildcard; docs/testing.md says how a folder adds to it.
#
#   make           the program, the library, and the module for the stock guest kernel
#   make host      the program alone, with no kernel headers, QEMU or libbpf
#   make module    the module alone; KDIR=... builds it for any other kernel
#   make run       a tour: boots a guest and replays a real program's allocations
#   make test      every test and linter; also bench, stress, fuzz, install, deb and clean

BUILD ?= build
CFLAGS ?= -O2 -g
# A warning fails the tests. It must not stop a student whose compiler is newer than ours.
export WERROR ?= $(if $(filter test test-%,$(MAKECMDGOALS)),-Werror)

all:
include userspace/build.mk
include userspace/bpf.mk $(wildcard userspace/*/rules.mk userspace/*/*/rules.mk)
include tests/tests.mk
include $(wildcard tests/*/rules.mk)
include tests/lint.mk

.PHONY: all host program library module run bench clean
all: program library module
host program: $(PROGRAM) $(HELPERS)
library: $(STATIC_LIB) $(SHARED_LIB)

module:
	@mkdir -p $(BUILD)
	@ko=$$(userspace/setup/module "$(or $(KDIR),stock)") && cp "$$ko" $(BUILD)/alloclab.ko

# These start on a fresh machine, so they install what they lack before they build.
run:
	@userspace/setup/packages build guest
	@$(MAKE) -s $(JOBS) program module
	@userspace/setup/tour $(PROGRAM)

bench:
	@userspace/setup/packages build guest kernel bench
	@$(MAKE) -s $(JOBS) program
	$(PROGRAM) bench --in host
	$(PROGRAM) bench --in kernel

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
