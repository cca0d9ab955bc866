# SPDX-License-Identifier: GPL-2.0
# `make stress [SEED=N]`, and its short part in `make test`.

STRESS_SOURCES := $(sort $(wildcard tests/stress/*.c))
TESTS += tests/stress/run
TEST_FILES += $(BUILD)/tests/stress
TIDY_SOURCES += $(STRESS_SOURCES)

$(BUILD)/tests/stress: $$(patsubst %.c,$(BUILD)/obj/%.o,$(STRESS_SOURCES) $$(GUEST_TEST_SOURCES)) \
		$(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $^ $(LDLIBS) -lcmocka -o $@

.PHONY: stress
stress:
	@userspace/setup/packages build guest kernel test
	@$(MAKE) -s $(JOBS) program $(BUILD)/tests/stress $(BUILD)/tests/fail_load.ko
	STRESS=full tests/stress/run
