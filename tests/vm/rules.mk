# SPDX-License-Identifier: GPL-2.0
# The module's tests: one program, which runs in one boot of a guest.

GUEST_TEST_SOURCES := $(addprefix tests/,common/main.c vm/system.c vm/client.c) \
	userspace/measure/counters/counters.c userspace/util/memory.c
MODULE_TEST_SOURCES := $(sort $(wildcard tests/vm/*_test.c)) $(GUEST_TEST_SOURCES)
TESTS += tests/vm/module
TEST_FILES += $(BUILD)/tests/module
TIDY_SOURCES += $(MODULE_TEST_SOURCES)

$(BUILD)/tests/module: $(MODULE_TEST_SOURCES:%.c=$(BUILD)/obj/%.o) $(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $^ $(LDLIBS) -lcmocka -o $@

$(BUILD)/tests/module: | $(BUILD)/tests/client32

# gcc for arm64 cannot make 32-bit code, though its linker can link it.
ON_ARM = $(findstring aarch64,$(shell $(CC) -dumpmachine))
$(BUILD)/tests/client32: tests/vm/client32.c kmod/uapi/alloclab.h
	$(call step,CC)
	$(Q)$(CLANG) --target=$(if $(ON_ARM),armv7a-linux-gnueabi,i386-linux-gnu) -fno-pie \
		-fno-stack-protector -fno-unwind-tables -O2 $(WARNINGS) -Ikmod $(ASM_HEADERS) -c $< -o $@.o
	$(Q)$$($(CC) -print-prog-name=ld) -m $(if $(ON_ARM),armelf_linux_eabi,elf_i386) $@.o -o $@
