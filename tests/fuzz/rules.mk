# SPDX-License-Identifier: GPL-2.0
# `make fuzz` runs each libFuzzer target in turn; FUZZ='spec rep' picks some, and -j runs several.
# `make test` only replays their corpus, with the usual compiler.

FUZZ ?= $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(filter-out %/libfuzzer.c %/replay.c,$(wildcard tests/fuzz/*.c))
FUZZER := $(BUILD)/fuzz/fuzzer

TESTS += $(BUILD)/tests/fuzz-corpus
TIDY_SOURCES += $(wildcard tests/fuzz/*.c)

$(BUILD)/tests/fuzz-corpus: $(patsubst %.c,$(BUILD)/san/%.o,$(FUZZ_SOURCES) tests/fuzz/replay.c) $(SAN_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $(SANITIZE) $^ $(LDLIBS) -o $@

$(BUILD)/fuzz/obj/%.o: %.c
	$(call step,CC)
	$(Q)clang $(ALL_CFLAGS) -MMD -MP $(SANITIZE) -fsanitize=fuzzer-no-link -c $< -o $@

# Only the folders that the targets call are built for coverage; the archive has the rest.
FUZZED = $(LIB_SOURCES) $(FUZZ_SOURCES) tests/fuzz/libfuzzer.c \
	$(filter-out userspace/input/record/%, \
		$(filter $(addprefix userspace/,input/% run/% plugin/% course/% util/%),$(PROGRAM_SOURCES)))

$(BUILD)/fuzz/libprogram.a: $$(patsubst %.c,$(BUILD)/obj/%.o,$$(filter-out $$(FUZZED) userspace/cli/%,$$(PROGRAM_SOURCES)))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(FUZZER): $$(patsubst %.c,$(BUILD)/fuzz/obj/%.o,$$(FUZZED)) $(BUILD)/fuzz/libprogram.a
	$(call step,LINK)
	$(Q)clang -pthread $(SANITIZE) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

.PHONY: fuzz
fuzz: $(FUZZ:%=fuzz-%)

fuzz-%: $(FUZZER)
	@tests/fuzz/run $(FUZZER) $* $(FUZZ_SECONDS)
