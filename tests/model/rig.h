/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for the emulator, in which a test plays the processor. The tests see
 * only the model's public interface and spell out every number themselves.
 */
#ifndef RIG_H
#define RIG_H

#include "host.h"
#include "pmu.h"

#define CTR(n)		(0x1900 + 4 * (n))
#define CFG_A(n)	(CTR(n) + 1)
#define CFG_B(n)	(CTR(n) + 2)
#define CFG_C(n)	(CTR(n) + 3)
#define FX(m)		(32 + (m))
#define DEBUGCTL	0x1d9
#define METRICS		0x329
#define FIXED_CTRL	0x38d
#define STATUS		0x38e
#define GLOBAL_CTRL	0x38f
#define STATUS_RESET	0x390
#define BASE		0x3f4
#define INDEX		0x3f5
#define LBR_CTL		0x14ce
#define LBR_DEPTH	0x14cf

#define BRANCHES	0x4300c4
#define INSTRUCTIONS	0x4300c0
#define WITH_PMI	0x100000
#define THRESHOLD	(1ULL << 54)
#define MINUS(n)	((1ULL << 48) - (n))

#define BUFFER		0x10000
#define STALE		0xa5a5a5a5a5a5a5a5	/* what memory holds at first */

extern struct rig {
	struct host_registers regs;	/* ->ip is that of the next instruction */
	struct host_vectors vectors;
	uint64_t tsc;
	bool kernel, in_guest, lvt_masked;
	unsigned int cpu, pmis, stops;
	struct pmu *pmus[2];
	struct pmu_step steps[2];
	uint64_t memory[0x8000];	/* linear and physical addresses are the same */
} rig;

void boot(const char *profile, const char *switches);
bool try_set(const char *switches);
uint64_t tally(const char *name);
uint32_t cpuid(uint32_t leaf, uint32_t subleaf, unsigned int reg);

bool read_faults(uint32_t msr);
bool write_faults(uint32_t msr, uint64_t value);
uint64_t rdmsr(uint32_t msr);
uint64_t rdpmc(uint32_t index);
void wrmsr(uint32_t msr, uint64_t value);

/* One instruction in two steps, or whole ones. All are three bytes long. */
void begin(void);
void end(uint32_t facts, uint64_t next_ip);
void run(unsigned int instructions);
void jump(unsigned int times);
void branch(uint32_t kind, uint64_t to);
void load(uint64_t address);
void store(uint64_t address);

/* Start precise sampling on a GP counter. The first call sets up the buffer, threshold 1. */
void sample(unsigned int counter, uint64_t select, uint32_t period, uint64_t groups);
uint64_t word_at(uint64_t offset);
uint64_t write_offset(void);

void expect(uint64_t actual, uint64_t expected, const char *what, const char *file, int line);
void add_test(const char *name, void (*function)(void));

#define EXPECT(actual, expected) expect(actual, expected, #actual, __FILE__, __LINE__)
#define TEST(name)							\
	static void name(void);						\
	static __attribute__((constructor)) void add_##name(void)	\
	{								\
		add_test(#name, name);					\
	}								\
	static void name(void)

#endif
