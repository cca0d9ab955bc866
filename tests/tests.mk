# SPDX-License-Identifier: GPL-2.0
# `make test`. A test is any program that prints TAP. Each tests/*/rules.mk may append to:
#
#   TESTS        tests to run: programs, scripts, Bats files (*.bats), Node files (*.test.js)
#   TEST_FILES   what must be built before any test runs
#
# TESTS starts with tests/*/*.bats, tests/*/*.test.js, and a cmocka program for each
# tests/host/*.c. $(SAN_LIB) holds the library and the program, but for main(), under sanitizers.

SAN_LIB := $(BUILD)/san/libprogram.a
HOST_TESTS := $(patsubst tests/host/%.c,$(BUILD)/tests/%,$(wildcard tests/host/*.c))
TEST_MODULES := $(patsubst tests/vm/modules/%.c,$(BUILD)/tests/%.ko,$(wildcard tests/vm/modules/*.c))
TESTS += $(wildcard tests/*/*.bats tests/*/*.test.js) $(HOST_TESTS)
# Other programs' answers are not ours to ship. These tests run where they lie beside the checkout.
TESTS += $(if $(wildcard ../shared/answers),$(wildcard tests/cli/answers/*.bats))
TEST_FILES += $(TEST_MODULES)

$(SAN_LIB): $$(patsubst %.c,$(BUILD)/san/%.o,$$(LIB_SOURCES) \
		$$(filter-out userspace/cli/main.c,$$(PROGRAM_SOURCES))) $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(HOST_TESTS): $(BUILD)/tests/%: $(BUILD)/san/tests/host/%.o $(BUILD)/san/tests/common/main.o \
		$(SAN_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZE) $(filter %.o,$^) $(SAN_LIB) $(LDLIBS) -lcmocka -o $@

# tests/host/races.bats runs these again, under ThreadSanitizer. Only the code that their threads
# share is compiled for it; the archive has the rest.
TSAN := -O1 -g1 -fsanitize=thread
TSAN_TESTS := $(addprefix $(BUILD)/tests/tsan/,threads ahead)
TSAN_SOURCES = $(LIB_SOURCES) $(wildcard userspace/input/*.c userspace/input/read/*.c userspace/run/*.c)
TSAN_LIB := $(BUILD)/tsan/libprogram.a
TEST_FILES += $(TSAN_TESTS)

$(BUILD)/tsan/%.o: %.c
	$(call step,CC)
	$(Q)$(COMPILE) $(TSAN) -c $< -o $@

$(TSAN_LIB): $$(patsubst %.c,$(BUILD)/tsan/%.o,$$(TSAN_SOURCES)) $$(patsubst %.c,$(BUILD)/obj/%.o, \
		$$(filter-out $$(TSAN_SOURCES) userspace/cli/%,$$(PROGRAM_SOURCES))) $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(TSAN_TESTS): $(BUILD)/tests/tsan/%: $(BUILD)/tsan/tests/host/%.o $(BUILD)/obj/tests/common/main.o \
		$(TSAN_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $(TSAN) $^ $(LDLIBS) -lcmocka -o $@

$(TEST_MODULES): $(BUILD)/tests/%.ko: tests/vm/modules/%.c $(wildcard kmod/*/*.h)
	$(call step,KBUILD)
	$(Q)userspace/setup/extra-module debug $@ $<

RUNNER := $(BUILD)/tests/run
RUNNER_SOURCES := $(wildcard tests/runner/*.c)
TIDY_SOURCES += $(RUNNER_SOURCES)
NODE_MODULES := tests/browser/node_modules/.package-lock.json

$(RUNNER): $(patsubst %.c,$(BUILD)/obj/%.o,$(RUNNER_SOURCES) \
		$(addprefix userspace/util/,child.c memory.c strings.c word_list.c)) $(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $^ $(LDLIBS) -o $@

$(BUILD)/tests/tap: $(BUILD)/san/tests/runner/tap.o

$(NODE_MODULES): tests/browser/package-lock.json
	npm ci --prefix tests/browser --no-audit --no-fund --silent

# Guests take longest, so they start first. ONLY='vm lint' picks the tests whose names hold a word.
ALL_TESTS = $(filter %-guest.bats %-kernel.bats tests/vm/% tests/stress/%,$(TESTS)) \
	tests/runner/kunit $(LINTERS:%=lint-%) $(TESTS)
chosen = $(if $(ONLY),$(if $(strip $(foreach word,$(ONLY),$(findstring $(word),$1))),$1),$1)
unique = $(if $1,$(firstword $1) $(call unique,$(filter-out $(firstword $1),$1)))

.PHONY: test test-files test-modules
test:
	@userspace/setup/packages build guest kernel bench test
	@userspace/setup/kernel debug >/dev/null
	@$(MAKE) -s $(JOBS) test-files
	@$(RUNNER) $(foreach test,$(call unique,$(ALL_TESTS)),$(call chosen,$(test)))

test-files: all test-modules $(RUNNER) $(NODE_MODULES) $$(TEST_FILES) $$(TESTS) $$(GENERATED)

test-modules:
	@userspace/setup/module debug >/dev/null
	@userspace/setup/module --kunit debug >/dev/null
