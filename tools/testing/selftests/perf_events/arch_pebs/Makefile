# SPDX-License-Identifier: GPL-2.0
ARCH ?= $(shell uname -m)
ifneq ($(filter x86 x86_64,$(ARCH)),)
TEST_GEN_PROGS := $(patsubst %.c,%,$(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := $(basename $(wildcard pebs-*.c pebs-*.sh))
TEST_GEN_FILES := vectors32
TEST_PROGS := atom.sh
endif

CFLAGS += -O1 -Wall $(KHDR_INCLUDES)
LOCAL_HDRS := $(wildcard *.h)
EXTRA_CLEAN = $(LIB_OBJS)

include ../../lib.mk

LIB_OBJS := $(addprefix $(OUTPUT)/,event.o machine.o sample.o workload.o)

$(TEST_GEN_PROGS) $(patsubst %.c,$(OUTPUT)/%,$(wildcard pebs-*.c)): $(LIB_OBJS)
$(LIB_OBJS): $(LOCAL_HDRS)

$(OUTPUT)/%.o: %.c
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/%: %.sh
	$(Q)install $< $@

$(OUTPUT)/workload.o: workload.S vectors.inc
	$(call msg,AS,,$@)
	$(Q)$(CC) -c $< -o $@

$(OUTPUT)/vectors32: vectors32.S vectors.inc vectors.h
	$(call msg,AS,,$@)
	$(Q)$(CC) -m32 -nostdlib -static $< -o $@
