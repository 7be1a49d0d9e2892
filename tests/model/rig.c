// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol.h"
#include "rig.h"

#define TEXT		0x3f000
#define GUEST_OFFSET	0x20000	/* from guest-physical to host-physical */

struct rig rig;

uint64_t host_tsc(unsigned int cpu)
{
	return rig.tsc;
}

void host_read_registers(unsigned int cpu, struct host_registers *regs)
{
	*regs = rig.regs;
}

void host_read_vectors(unsigned int cpu, struct host_vectors *vectors)
{
	*vectors = rig.vectors;
}

bool host_in_vmx_guest(unsigned int cpu)
{
	return rig.in_guest;
}

bool host_translate_linear(unsigned int cpu, uint64_t *address)
{
	return *address < sizeof(rig.memory);
}

bool host_translate_guest_physical(unsigned int cpu, uint64_t *address)
{
	*address += GUEST_OFFSET;
	return true;
}

static bool is_ram(uint64_t physical, unsigned int bytes)
{
	EXPECT(physical / 4096, (physical + bytes - 1) / 4096);
	return physical < sizeof(rig.memory);
}

bool host_read_memory(uint64_t physical, void *data, unsigned int bytes)
{
	return is_ram(physical, bytes) && memcpy(data, (char *)rig.memory + physical, bytes);
}

bool host_write_memory(uint64_t physical, const void *data, unsigned int bytes)
{
	return is_ram(physical, bytes) && memcpy((char *)rig.memory + physical, data, bytes);
}

bool host_signal_pmi(unsigned int cpu)
{
	rig.pmis += !rig.lvt_masked;
	return !rig.lvt_masked;
}

void host_stop(void)
{
	rig.stops++;
}

/* The profile is in the current folder. */
void boot(const char *profile, const char *switches)
{
	char path[64];

	rig = (struct rig){ .regs = { .ip = 0x401000, .mode64 = true }, .vectors.xcr0 = 0xe7 };
	memset(rig.memory, (uint8_t)STALE, sizeof(rig.memory));
	snprintf(path, sizeof(path), "%s.profile", profile);
	if (!pmu_configure(path, switches))
		abort();
	for (unsigned int cpu = 0; cpu < 2; cpu++)
		rig.pmus[cpu] = pmu_attach(cpu, &rig.steps[cpu]);
}

static bool request(uint32_t leaf, const char *text, uint64_t *result)
{
	uint32_t regs[4];

	snprintf((char *)rig.memory + TEXT, MODEL_TEXT_MAX, "%s", text);
	EXPECT(pmu_control(rig.pmus[rig.cpu], leaf, MODEL_ALL_CPUS, TEXT, regs), true);
	*result = (uint64_t)regs[CPUID_EDX] << 32 | regs[CPUID_ECX];
	return regs[CPUID_EAX] == MODEL_DONE;
}

bool try_set(const char *switches)
{
	uint64_t unused;

	return request(MODEL_SET, switches, &unused);
}

/* All ones if there is no such tally. */
uint64_t tally(const char *name)
{
	uint64_t value;

	return request(MODEL_TALLY, name, &value) ? value : ~0ULL;
}

uint32_t cpuid(uint32_t leaf, uint32_t subleaf, unsigned int reg)
{
	uint32_t regs[4] = {};

	pmu_cpuid(rig.pmus[rig.cpu], leaf, subleaf, regs);
	return regs[reg];
}

bool read_faults(uint32_t msr)
{
	uint64_t value;

	return pmu_rdmsr(rig.pmus[rig.cpu], msr, &value) == PMU_MSR_FAULT;
}

bool write_faults(uint32_t msr, uint64_t value)
{
	return pmu_wrmsr(rig.pmus[rig.cpu], msr, value) == PMU_MSR_FAULT;
}

uint64_t rdmsr(uint32_t msr)
{
	uint64_t value = 0;

	EXPECT(pmu_rdmsr(rig.pmus[rig.cpu], msr, &value), PMU_MSR_DONE);
	return value;
}

/* All ones if it faults. */
uint64_t rdpmc(uint32_t index)
{
	uint64_t value;

	begin();
	return pmu_rdpmc(rig.pmus[rig.cpu], index, &value) ? value : ~0ULL;
}

void wrmsr(uint32_t msr, uint64_t value)
{
	EXPECT(pmu_wrmsr(rig.pmus[rig.cpu], msr, value), PMU_MSR_DONE);
}

void begin(void)
{
	struct pmu_step *step = &rig.steps[rig.cpu];

	step->ip = rig.regs.ip;
	step->facts = FACT_CYCLE | FACT_RETIRED;
	step->user = !rig.kernel;
}

/* A string instruction here moves bytes. */
void end(uint32_t facts, uint64_t next_ip)
{
	struct pmu_step *step = &rig.steps[rig.cpu];

	rig.regs.ip = next_ip;
	step->facts |= facts;
	step->executed[step->user]++;
	if (step->facts & step->watched[step->user])
		pmu_retire(rig.pmus[rig.cpu], next_ip, !rig.kernel, step->repeats);
}

void branch(uint32_t kind, uint64_t to)
{
	begin();
	end(kind, to);
}

void run(unsigned int instructions)
{
	while (instructions--)
		branch(0, rig.regs.ip + 3);
}

void jump(unsigned int times)
{
	while (times--)
		branch(FACT_JUMP, rig.regs.ip + 0x10);
}

void load(uint64_t address)
{
	begin();
	pmu_load(rig.pmus[rig.cpu], address, address);
	end(0, rig.regs.ip + 3);
}

void store(uint64_t address)
{
	begin();
	pmu_store(rig.pmus[rig.cpu], address, address);
	end(0, rig.regs.ip + 3);
}

void sample(unsigned int counter, uint64_t select, uint32_t period, uint64_t groups)
{
	if (!rdmsr(BASE)) {
		wrmsr(BASE, BUFFER | 4);
		wrmsr(INDEX, 0x0000001100000000);
	}
	wrmsr(CTR(counter), MINUS(period));
	wrmsr(CFG_C(counter), 1ULL << 63 | groups | -period);
	wrmsr(CFG_A(counter), select);
}

uint64_t word_at(uint64_t offset)
{
	return rig.memory[(BUFFER + offset) / 8];
}

uint64_t write_offset(void)
{
	return rdmsr(INDEX) & 0x7fffff0;
}
