# SPDX-License-Identifier: GPL-2.0
# The core's KUnit suites as one host program, under the sanitizers.

KUNIT_SOURCES := $(wildcard tests/kunit/*.c tests/kunit/host/*.c)
TESTS += $(BUILD)/tests/kunit
TIDY_SOURCES += $(KUNIT_SOURCES)
TIDY_FLAGS += -Itests/kunit/host

# The kernel compares signed with unsigned numbers without a warning, and so do its tests.
$(call objects,$(KUNIT_SOURCES)): INCLUDES += -Itests/kunit/host
$(call objects,$(KUNIT_SOURCES)): WARNINGS += -Wno-sign-compare

$(BUILD)/tests/kunit: $$(patsubst %.c,$(BUILD)/san/%.o,$$(KUNIT_SOURCES) $$(LIB_SOURCES))
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZE) $^ -lcmocka -o $@
