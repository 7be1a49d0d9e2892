/* SPDX-License-Identifier: GPL-2.0 */
/* What the model needs from the emulator. None of these may fault. */
#ifndef PMU_HOST_H
#define PMU_HOST_H

#include <stdbool.h>
#include <stdint.h>

struct host_registers {
	uint64_t flags;
	uint64_t ip;
	uint64_t gpr[16];	/* in the order of the instruction encoding */
	uint64_t ssp;
	bool shadow_stack;	/* enabled at the current privilege level */
	bool mode64;
};

struct host_vectors {
	uint64_t xcr0;
	uint64_t zmm[32][8];
	uint64_t opmask[8];
};

uint64_t host_tsc(unsigned int cpu);
void host_read_registers(unsigned int cpu, struct host_registers *regs);
void host_read_vectors(unsigned int cpu, struct host_vectors *vectors);
bool host_in_vmx_guest(unsigned int cpu);

/* Turn *address into a host-physical address. False if it is not mapped. */
bool host_translate_linear(unsigned int cpu, uint64_t *address);
bool host_translate_guest_physical(unsigned int cpu, uint64_t *address);

/* Access RAM within one page. False if there is none at that address. */
bool host_read_memory(uint64_t physical, void *data, unsigned int bytes);
bool host_write_memory(uint64_t physical, const void *data, unsigned int bytes);

/* Signal the local APIC's performance entry and mask it. False if it was masked. */
bool host_signal_pmi(unsigned int cpu);

/* End the run as a failure. */
void host_stop(void);

#endif
