# The guest programs that need the model, and so are not part of the series. They
# use the library of the selftests, which "make all" has built.
BUILD := ../../build
SELFTESTS := $(BUILD)/linux/tools/testing/selftests/perf_events/arch_pebs
OBJECTS := $(BUILD)/selftests
OUT := $(BUILD)/guest-tests

CFLAGS := -std=gnu23 -O1 -Wall -Werror -D_GNU_SOURCE -I$(SELFTESTS) -I../../emulator/control \
	-isystem $(BUILD)/obj/default/usr/include

all: $(patsubst %.c,$(OUT)/%,$(wildcard *.c))

$(OUT)/%: %.c $(wildcard *.h $(OBJECTS)/*.o)
	mkdir -p $(OUT)
	$(CC) $(CFLAGS) $(filter-out %.h,$^) -o $@
