# The programs of the differential test. They use the library of the selftests,
# which "make all" has built. $(OUT)/share goes to the guest.
BUILD := ../../build
SELFTESTS := $(BUILD)/linux/tools/testing/selftests/perf_events/arch_pebs
LIBRARY := $(wildcard $(BUILD)/selftests/*.o)
OUT := $(BUILD)/contract

CFLAGS := -std=gnu23 -O2 -Wall -Werror -D_GNU_SOURCE -I$(SELFTESTS) -I../../emulator/control \
	-isystem $(BUILD)/obj/default/usr/include
link = $(CC) $(CFLAGS) $(filter %.o %.S,$^) -o $@

all: $(OUT)/check_seeds $(addprefix $(OUT)/share/,run_seeds record_workload program_0 program_1 \
	fork_server.so module_0.so module_1.so module_2.so)

$(OUT)/check_seeds: $(addprefix $(OUT)/,check_seeds.o journal.o perf_recording.o plan.o raw_recording.o \
		ring_fields.o ring_order.o ring_resolve.o) $(LIBRARY)
	$(link)

$(OUT)/share/run_seeds: $(addprefix $(OUT)/,run_seeds.o journal.o perf_client.o plan.o raw_client.o) $(LIBRARY)
	$(link)

$(OUT)/share/program_%: loops.S $(OUT)/workload.o $(OUT)/journal.o
	$(link) -DNAME=program_$*

$(OUT)/share/record_workload: loops.S $(OUT)/record_workload.o
	$(link) -DNAME=record

$(OUT)/share/module_%.so: loops.S | $(OUT)/share
	$(link) -DNAME=module_$* -shared -nostdlib -Wl,-z,separate-code

$(OUT)/share/fork_server.so: fork_server.c fork_server.h | $(OUT)/share
	$(CC) $(CFLAGS) -shared -fPIC $< -o $@

$(OUT)/%.o: %.c $(wildcard *.h $(SELFTESTS)/*.h) | $(OUT)/share
	$(CC) $(CFLAGS) -c $< -o $@

$(OUT)/share:
	mkdir -p $@

.SECONDARY:
