// SPDX-License-Identifier: GPL-2.0
/* Enumeration, and which MSRs and bits exist. */
#include "rig.h"

static uint64_t writable_bits(uint32_t msr)
{
	uint64_t bits = 0;

	for (unsigned int bit = 0; bit < 64; bit++)
		if (!write_faults(msr, 1ULL << bit))
			bits |= 1ULL << bit;
	return bits;
}

TEST(panther_lake_core_types)
{
	boot("ptl", "");
	EXPECT(cpuid(1, 0, CPUID_EAX), 0xc06c3);
	EXPECT(cpuid(7, 0, CPUID_EDX), 1 << 15 | 1 << 19);
	EXPECT(cpuid(0x1a, 0, CPUID_EAX), 0x40000004);
	EXPECT(cpuid(0x23, 2, CPUID_EAX), 0);
	EXPECT(writable_bits(GLOBAL_CTRL), 0x0001000f000003ff);
	EXPECT(writable_bits(CFG_C(9)), 0xe0060378ffffffff);
	EXPECT(read_faults(CFG_B(2)), true);

	rig.cpu = 1;
	EXPECT(cpuid(0x1a, 0, CPUID_EAX), 0x20000004);
	EXPECT(writable_bits(GLOBAL_CTRL), 0x00000077000000ff);
	EXPECT(writable_bits(CFG_C(FX(6))), 0xe0060338ffffffff);
	EXPECT(writable_bits(CFG_B(2)), 0x3000000fc);

	boot("ptl", "boot_core=1");
	EXPECT(cpuid(0x1a, 0, CPUID_EAX), 0x20000004);
}

TEST(reserved_bits_fault)
{
	boot("cwf", "");
	EXPECT(writable_bits(INDEX), ~0xf800000e7800000f);
	EXPECT(writable_bits(BASE), 0x3ffffffff00f);
	EXPECT(writable_bits(CTR(0)), 0xffffffffffff);
	EXPECT(writable_bits(CFG_A(0)), 0xff18ffd7ffff);
	EXPECT(writable_bits(CFG_A(4)), 0xff10ffd7ffff);
	EXPECT(writable_bits(FIXED_CTRL), 0xbbb0bbb);
	EXPECT(writable_bits(LBR_CTL), 0x7f000f);
	EXPECT(writable_bits(0x1a7), 0x000ff3ffffffffff);
	EXPECT(write_faults(STATUS, 0), true);
	EXPECT(write_faults(0x345, 0), true);
}

TEST(absent_registers_fault)
{
	static const uint32_t absent[] = {
		0x3f1, 0x3f2, 0x3f7, 0x3e0, 0x1c8, 0x680, 0xdc0, 0x1309, 0x14c1, METRICS, 0x30c,
		CTR(8), CTR(FX(3)), CFG_A(FX(0)), CFG_B(0), 0x1520,
	};

	boot("cwf", "");
	for (unsigned int i = 0; i < sizeof(absent) / sizeof(*absent); i++)
		EXPECT(read_faults(absent[i]) && write_faults(absent[i], 0) ? 0 : absent[i], 0);
	EXPECT(tally("msr_faults"), 32);
	EXPECT(read_faults(0xce), false);
	EXPECT(tally("other_msr_accesses"), 1);

	boot("cwf", "legacy_pebs=ignored");
	wrmsr(0x3f1, 1);
	EXPECT(rdmsr(0x3f1), 0);
}

TEST(aliases_are_one_register)
{
	boot("ptl", "");
	wrmsr(0x30c, 7);
	EXPECT(rdmsr(0x198c), 7);
	wrmsr(0xc1 + 9, 0x1280000000);
	EXPECT(rdmsr(0x4c1 + 9), 0xffff80000000);
	EXPECT(rdpmc(9), 0xffff80000000);
	EXPECT(rdpmc(10), ~0ULL);
	EXPECT(rdpmc(0x40000003), 7);
	wrmsr(0x187, BRANCHES);
	EXPECT(rdmsr(CFG_A(1)), BRANCHES);
}

TEST(hardware_follows_cpuid)
{
	boot("ptl", "core1.cpuid.0x23.0=0x1f,-,-,-");
	EXPECT(read_faults(BASE), false);
	rig.cpu = 1;
	EXPECT(cpuid(0x23, 0, CPUID_EBX), 3);
	EXPECT(cpuid(0x23, 5, CPUID_EAX), 0);
	EXPECT(read_faults(BASE), true);
	EXPECT(read_faults(CFG_C(0)), true);

	boot("cwf", "perfmon_ext=0");
	EXPECT(writable_bits(GLOBAL_CTRL), 0x7000000ff);

	boot("guest", "");
	EXPECT(cpuid(1, 0, CPUID_ECX), 1U << 31 | 1 << 15);
	EXPECT(read_faults(CTR(0)) && read_faults(0x600) && read_faults(LBR_CTL), true);
	EXPECT(writable_bits(GLOBAL_CTRL), 0x7000000ff);

	boot("nopmu", "");
	EXPECT(read_faults(0xc1) && read_faults(GLOBAL_CTRL), true);
}

TEST(misc_enable_keeps_its_read_only_bits)
{
	boot("cwf", "");
	EXPECT(rdmsr(0x1a0), 0x851089);
	wrmsr(0x1a0, 0x801);
	EXPECT(rdmsr(0x1a0), 0x1081);
}

TEST(base_readings)
{
	boot("cwf", "base_max_size=4 base_aligned=on base_resets_index=on");
	EXPECT(write_faults(BASE, 0x20005), true);
	EXPECT(write_faults(BASE, 0x11004), true);
	wrmsr(INDEX, 0x40);
	wrmsr(BASE, 0x10004);
	EXPECT(rdmsr(INDEX), 0);
}

TEST(resets)
{
	boot("cwf", "");
	EXPECT(rdmsr(GLOBAL_CTRL), 0xff);
	wrmsr(BASE, BUFFER);
	pmu_reset(rig.pmus[0], PMU_INIT);
	EXPECT(rdmsr(BASE), BUFFER);
	try_set("init_resets=on sleep_resets=off");
	pmu_reset(rig.pmus[0], PMU_POWER_ON);
	EXPECT(rdmsr(BASE), BUFFER);
	pmu_reset(rig.pmus[0], PMU_INIT);
	EXPECT(rdmsr(BASE), 0);
}

TEST(switches_change_together_or_not_at_all)
{
	boot("cwf", "");
	EXPECT(try_set("legacy_pebs=ignored fragments=9"), false);
	EXPECT(try_set("legacy_pebs=ignored avx512=on"), false);
	EXPECT(read_faults(0x3f1), true);
	EXPECT(try_set(" Legacy_PEBS = Ignored\r\n"), true);
	EXPECT(read_faults(0x3f1), false);
	EXPECT(tally("record"), ~0ULL);
	EXPECT(tally("written.48"), ~0ULL);
}
