// SPDX-License-Identifier: GPL-2.0
/* When records are written: skid, reload, thresholds, the full buffer and the monitor. */
#include "rig.h"

#define FULL		(1ULL << 31)
#define GPR		(1ULL << 61)
#define AT(bytes)	((uint64_t)(bytes) << 32 | 1ULL << 32)	/* INDEX with that threshold */

static void start(const char *switches, unsigned int counter, uint32_t period, uint64_t index)
{
	boot("cwf", switches);
	sample(counter, BRANCHES, period, 0);
	wrmsr(INDEX, index);
}

static unsigned int records_until_pmi(void)
{
	unsigned int before = rig.pmis, records = 0;

	for (; rig.pmis == before && records < 2000; records++)
		jump(1);
	return records;
}

TEST(threshold_interrupts_once)
{
	start("timing=exact", 0, 1, 0x0000f00100000000);
	EXPECT(records_until_pmi(), 960);
	jump(10);
	EXPECT(rig.pmis, 1);
	wrmsr(STATUS_RESET, THRESHOLD);
	EXPECT(records_until_pmi(), 1);
}

TEST(threshold_readings)
{
	start("timing=exact threshold_test=gt threshold_fires=crossing", 0, 1, AT(0x80));
	EXPECT(records_until_pmi(), 3);
	wrmsr(STATUS_RESET, THRESHOLD);
	jump(5);
	EXPECT(rig.pmis, 1);

	start("timing=exact threshold_on_write=on", 0, 1, AT(0x10) | 0x40);
	run(1);
	EXPECT(rig.pmis, 1);

	start("timing=exact", 0, 1, 0);
	jump(1);
	EXPECT(rdmsr(INDEX), 0x40);
	EXPECT(rig.pmis, 0);
	try_set("index_enable=recording");
	jump(1);
	EXPECT(rdmsr(INDEX), 0x40);

	start("timing=exact pmi_hold=full", 0, 1, AT(0x10));
	EXPECT(records_until_pmi(), 1025);
}

/* A record of 0xe0 bytes meets 0x80 bytes of room. */
static void overfill(const char *switches)
{
	boot("cwf", switches);
	sample(0, BRANCHES, 5, GPR);
	wrmsr(INDEX, AT(0x20000) | 0xff80);
	jump(5);
	EXPECT(tally("records_dropped"), 1);
	EXPECT(word_at(0x10000), STALE);
}

TEST(full_buffer)
{
	overfill("timing=exact");
	EXPECT((uint32_t)rdmsr(INDEX), FULL | 0xff80);
	EXPECT(word_at(0xff80), STALE);
	EXPECT(rdmsr(CTR(0)), MINUS(5));
	EXPECT(rig.pmis, 1);

	sample(0, BRANCHES, 1, 0);
	jump(1);
	EXPECT(tally("dropped.0"), 2);
	try_set("full_blocks=off");
	jump(1);
	EXPECT(write_offset(), 0xffc0);
}

TEST(full_buffer_readings)
{
	overfill("timing=exact full_record=cut full_pmi=off full_reload=off");
	EXPECT((uint32_t)rdmsr(INDEX), FULL | 0x10000);
	EXPECT(word_at(0xff80), 0xa0000000400000e0);
	EXPECT(rdmsr(CTR(0)), 0);
	EXPECT(rig.pmis, 0);
}

static uint64_t after_reload(const char *switches, uint32_t reload)
{
	start(switches, 2, 1, 0);
	try_set("skid=2");
	wrmsr(CFG_C(2), 1ULL << 63 | reload);
	jump(3);
	EXPECT(tally("records"), 1);
	return rdmsr(CTR(2));
}

TEST(reload_readings)
{
	EXPECT(after_reload("", 0), 0);
	EXPECT(after_reload("reload_zero=skips", 0), 2);
	EXPECT(after_reload("", 5), 0xffff00000005);
	EXPECT(after_reload("reload_extend=sign", 5), 5);
	EXPECT(after_reload("reload_extend=sign", -100), MINUS(100));
	EXPECT(after_reload("skid_events=kept", -100), MINUS(98));
}

TEST(only_counters_without_pdist_skid)
{
	start("skid=2", 0, 1, 0);
	jump(1);
	EXPECT(word_at(0x10), 0x401000);

	start("skid=2", 2, 1, 0);
	jump(1);
	run(5);
	jump(2);
	EXPECT(word_at(0x10), 0x401000 + 0x10 + 15 + 0x10);

	start("skid=2 skid_unit=instructions", 2, 1, 0);
	wrmsr(CFG_A(2), 0x4100c4);
	jump(1);
	rig.kernel = true;
	rig.regs.ip = 0xffffffff81000000;
	run(2);
	EXPECT(word_at(0x10), 0xffffffff81000003);
}

/* The records while it is stopped, and in the next digit those after a restart. */
static uint64_t stop_during_skid(const char *switches)
{
	uint64_t while_stopped;

	start(switches, 2, 10, 0);
	jump(10);
	wrmsr(GLOBAL_CTRL, 0);
	run(1);
	while_stopped = tally("records");
	wrmsr(GLOBAL_CTRL, 0xff);
	jump(1);
	return 10 * while_stopped + tally("records") - while_stopped;
}

TEST(stopping_with_a_record_pending)
{
	EXPECT(stop_during_skid("skid=1"), 1);
	EXPECT(stop_during_skid("skid=1 stopped_record=written"), 10);
	EXPECT(stop_during_skid("skid=1 stopped_record=dropped"), 0);
	EXPECT(tally("cancelled"), 1);

	start("skid=1", 2, 1, 0);
	jump(1);
	wrmsr(CTR(2), MINUS(10));
	jump(1);
	EXPECT(tally("records"), 0);
	EXPECT(tally("cancelled.2"), 1);
}

TEST(overflow_bit_and_int_of_a_pebs_counter)
{
	start("timing=exact", 0, 1, 0);
	wrmsr(CFG_A(0), BRANCHES | WITH_PMI);
	jump(1);
	EXPECT(rig.pmis + rdmsr(STATUS), 0);
	try_set("pebs_int=pmi pebs_status=sticky");
	jump(1);
	EXPECT(rig.pmis, 1);
	EXPECT(rdmsr(STATUS), 1);
}

TEST(monitor_sees_a_reused_buffer)
{
	boot("cwf", "");
	store(BUFFER + 0xffc0);
	sample(0, BRANCHES, 1, 0);
	load(BUFFER);
	store(BUFFER + 0x10000);
	jump(1);
	EXPECT(rig.stops, 0);

	store(BUFFER + 0xffc0);
	jump(1);
	EXPECT(rig.stops, 1);
	wrmsr(BASE, BUFFER | 4);
	jump(1);
	EXPECT(tally("stray_writes"), 1);
}

/* CPU @writer stores into CPU 0's buffer with this GLOBAL_CTRL. Then CPU 0 writes a record. */
static uint64_t count_stray_writes_after_store(unsigned int writer, uint64_t global_ctrl)
{
	rig.cpu = writer;
	wrmsr(GLOBAL_CTRL, global_ctrl);
	store(BUFFER + 0x80);
	wrmsr(GLOBAL_CTRL, 1);
	rig.cpu = 0;
	jump(1);
	return tally("stray_writes");
}

TEST(monitor_allows_clearing_with_counters_stopped)
{
	start("", 0, 1, 0);
	rig.kernel = true;
	EXPECT(count_stray_writes_after_store(0, 0), 0);
	EXPECT(count_stray_writes_after_store(0, 0), 0);
	/* The line is freed after it was cleared. */
	EXPECT(count_stray_writes_after_store(0, 1), 1);

	start("", 0, 1, 0);
	rig.kernel = true;
	EXPECT(count_stray_writes_after_store(1, 0), 1);

	start("", 0, 1, 0);
	EXPECT(count_stray_writes_after_store(0, 0), 1);

	start("monitor_clearing=stray", 0, 1, 0);
	rig.kernel = true;
	EXPECT(count_stray_writes_after_store(0, 0), 1);
}

static uint64_t stray_writes_with_base(const char *switches, uint64_t base)
{
	start(switches, 0, 1, 0);
	rig.cpu = 1;
	wrmsr(BASE, 0x28000);
	rig.cpu = 0;
	wrmsr(BASE, base);
	jump(1);
	EXPECT(rig.stops, 0);
	return tally("stray_writes");
}

TEST(monitor_sees_a_bad_base)
{
	EXPECT(stray_writes_with_base("monitor=count", 0x20003), 0);
	EXPECT(stray_writes_with_base("monitor=count", 0x20004), 1);
	EXPECT(stray_writes_with_base("monitor=count", 0x80000000), 1);
	EXPECT(stray_writes_with_base("monitor=count", 0), 1);
	EXPECT(stray_writes_with_base("base_zero=disables", 0), 0);
}

TEST(a_record_in_a_guest_goes_astray)
{
	start("monitor=count", 0, 1, 0);
	rig.in_guest = true;
	jump(1);
	EXPECT(word_at(0), STALE);
	EXPECT(word_at(0x20000), 0x8000000040000040);
	try_set("guest_buffer=host");
	jump(1);
	EXPECT(word_at(0x40), 0x8000000040000040);
	EXPECT(tally("guest_records"), 2);
	EXPECT(tally("stray_writes"), 2);
}

TEST(leftovers_are_stray_once_a_driver_starts)
{
	boot("cwf", "leftovers=running monitor=count");
	EXPECT(rdmsr(STATUS), THRESHOLD);
	EXPECT(rdmsr(CFG_C(7)) >> 63, 1);
	jump(100000);
	EXPECT(tally("records"), 1);
	EXPECT(tally("stray_writes"), 0);
	wrmsr(CFG_A(1), INSTRUCTIONS);
	run(100000);
	EXPECT(tally("stray_writes") > 0, true);
}
