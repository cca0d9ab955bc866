# SPDX-License-Identifier: GPL-2.0
# The guest's init is a program of its own.

INIT_SOURCES := $(wildcard userspace/guest/init/*.c) userspace/guest/channel.c
NOT_PROGRAM += userspace/guest/init/%
TIDY_SOURCES += $(INIT_SOURCES)

ifdef GUESTS
HELPERS += $(BUILD)/guest-init
$(PROGRAM): | $(BUILD)/guest-init
endif

$(BUILD)/guest-init: $(INIT_SOURCES:%.c=$(BUILD)/obj/%.o) \
		$(patsubst %,$(BUILD)/obj/userspace/util/%.o,child memory word_list) $(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $^ -o $@
