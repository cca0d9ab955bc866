# SPDX-License-Identifier: GPL-2.0
# The eBPF programs become a skeleton, a header that holds them and the code that loads them.

CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin" command -v bpftool || echo bpftool)
# A target with no <asm/types.h> of its own, such as bpf, borrows this machine's.
ASM_HEADERS = -idirafter /usr/include/$$(uname -m)-linux-gnu
SKELETON := $(BUILD)/counters.skel.h

ifdef LINUX
LDLIBS += -lbpf
GENERATED += $(SKELETON)
$(call objects,userspace/bpf/counters.c): $(SKELETON)
endif

$(BUILD)/counters.bpf.o: userspace/bpf/counters.bpf.c
	$(call step,BPF)
	$(Q)$(CLANG) -target bpf -O2 -g -Wall $(WERROR) -D__linux__ -Ikmod -Iuserspace \
		$(ASM_HEADERS) -MMD -MP -c $< -o $@

# Linking drops the DWARF, and keeps the BTF that describes the maps.
$(SKELETON): $(BUILD)/counters.bpf.o
	$(call step,SKEL)
	$(Q)$(BPFTOOL) gen object $(BUILD)/counters.linked.o $<
	$(Q)$(BPFTOOL) gen skeleton $(BUILD)/counters.linked.o name counters_bpf >$@
