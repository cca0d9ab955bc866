# SPDX-License-Identifier: GPL-2.0
# The library that `alloclab record` preloads.

PRELOAD_SOURCES := $(wildcard userspace/input/record/preload/*.c)
TIDY_SOURCES += $(PRELOAD_SOURCES)
LDLIBS += -lzstd
HELPERS += $(BUILD)/record.so

$(PROGRAM): | $(BUILD)/record.so

# Left to itself, the compiler would turn parts of malloc's stand-ins into calls to malloc. ASan
# follows frame pointers through them, for its reports.
$(call objects,$(PRELOAD_SOURCES)): CPPFLAGS += -fno-builtin -fno-omit-frame-pointer

$(BUILD)/record.so: $(patsubst %.c,$(BUILD)/pic/%.o,$(PRELOAD_SOURCES) userspace/input/record/environment.c)
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-z,now,--hash-style=gnu,-Bsymbolic-functions $^ -o $@
