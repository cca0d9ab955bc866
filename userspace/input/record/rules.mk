# SPDX-License-Identifier: GPL-2.0
# The library that `alloclab record` preloads. It needs glibc 2.35, and is left out without that.

PRELOAD_SOURCES := $(wildcard userspace/input/record/preload/*.c)
EXTRA_SOURCES += $(wildcard userspace/input/record/kernel/*.c)
NOT_PROGRAM += $(PRELOAD_SOURCES)
TIDY_SOURCES += $(PRELOAD_SOURCES)
LDLIBS += -lzstd

ifneq ($(shell getconf GNU_LIBC_VERSION 2>/dev/null | grep -E ' 2\.(3[5-9]|[4-9][0-9])'),)
HELPERS += $(BUILD)/record.so
$(PROGRAM): | $(BUILD)/record.so
NOT_PROGRAM += userspace/input/record/no_glibc.c
else
NOT_PROGRAM += $(patsubst %,userspace/input/record/%.c,lacks processes program resident launch)
endif

# Left to itself, the compiler would turn parts of malloc's stand-ins into calls to malloc. ASan
# follows frame pointers through them, for its reports.
$(call objects,$(PRELOAD_SOURCES)): CPPFLAGS += -fno-builtin -fno-omit-frame-pointer

$(BUILD)/record.so: $(patsubst %.c,$(BUILD)/pic/%.o,$(PRELOAD_SOURCES) userspace/input/record/environment.c)
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-z,now,--hash-style=gnu,-Bsymbolic-functions $^ -o $@
