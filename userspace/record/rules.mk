# SPDX-License-Identifier: GPL-2.0
# The library that `alloclab record` preloads. It needs glibc 2.35, and is left out without that.

PRELOAD_SOURCES := $(wildcard userspace/record/preload/*.c)
TIDY_SOURCES += $(PRELOAD_SOURCES)

ifneq ($(shell getconf GNU_LIBC_VERSION 2>/dev/null | grep -E ' 2\.(3[5-9]|[4-9][0-9])'),)
HELPERS += $(BUILD)/record.so
$(PROGRAM): | $(BUILD)/record.so
endif

# Left to itself, the compiler would turn parts of malloc's stand-ins into calls to malloc.
$(call objects,$(PRELOAD_SOURCES)): CPPFLAGS += -fno-builtin

$(BUILD)/record.so: $(PRELOAD_SOURCES:%.c=$(BUILD)/pic/%.o)
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-z,now $^ -o $@
