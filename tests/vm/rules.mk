# SPDX-License-Identifier: GPL-2.0
# The module's tests: one program, which runs in one boot of a guest.

GUEST_TEST_SOURCES := $(addprefix tests/vm/,main.c system.c client.c) \
	userspace/bpf/counters.c userspace/util/memory.c
MODULE_TEST_SOURCES := $(sort $(wildcard tests/vm/*_test.c)) $(GUEST_TEST_SOURCES)
TESTS += tests/vm/module
TEST_FILES += $(BUILD)/tests/module
TIDY_SOURCES += $(MODULE_TEST_SOURCES)

$(BUILD)/tests/module: $(MODULE_TEST_SOURCES:%.c=$(BUILD)/obj/%.o) $(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $^ $(LDLIBS) -lcmocka -o $@

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
$(BUILD)/tests/module: | $(BUILD)/tests/client32
endif

$(BUILD)/tests/client32: tests/vm/client32.c kmod/uapi/alloclab.h
	$(call step,CC)
	$(Q)$(CC) -m32 -nostdlib -static -fno-pie -fno-stack-protector -O2 $(WARNINGS) -Ikmod \
		-idirafter /usr/include/x86_64-linux-gnu $< -o $@
