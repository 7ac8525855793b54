# SPDX-License-Identifier: GPL-2.0
# Links a unit test or a fuzzer with the cores, the simulators and the oracles. See cbuild.py.

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
CC_native := gcc $(SANITIZE)
CC_s390x := s390x-linux-gnu-gcc -static
CC_fuzz := clang $(SANITIZE) -fsanitize=fuzzer-no-link
CC := ccache $(CC_$(FLAVOUR))

CFLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -g -Wall -Wextra -Werror -Wno-unused-parameter \
	-Wno-sign-compare -Wno-missing-field-initializers -MMD -MP -Itools/perf/util -Itests \
	-isystem build/linux/tools/include/uapi -isystem build/linux/tools/testing/selftests

objects = $(patsubst %.c,$(OUT)/obj/%.o,$(1))
LIBRARY := $(wildcard $(CORES:%=tools/perf/util/%/*.c) tests/simulators/*.c tests/oracles/*.c)

# The cross compiler has no libdw.
ifeq ($(FLAVOUR),s390x)
LIBRARY := $(filter-out tools/perf/util/bpf-probe/dwarf/% %/debug-file.c,$(LIBRARY))
else
LDLIBS := -Wl,--as-needed -ldw -lelf
endif

.SECONDARY:

$(OUT)/obj/%.o: %.c tests/support/cores.mk
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

$(OUT)/cores.a: $(call objects,$(LIBRARY))
	rm -f $@
	ar qcs $@ $^

$(OUT)/unit/%: $(OUT)/obj/tests/unit/%.o $(OUT)/cores.a
	@mkdir -p $(@D)
	$(CC) -o $@ $^ $(LDLIBS)

$(OUT)/fuzz/%: $(OUT)/obj/tests/fuzz/%.o $(OUT)/cores.a
	@mkdir -p $(@D)
	$(CC) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

-include $(shell find $(OUT) -name '*.d')
