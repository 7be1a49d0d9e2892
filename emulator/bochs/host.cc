// SPDX-License-Identifier: GPL-2.0
/* The model's view of Bochs. */
#include "glue.h"
#include "cpu/apic.h"
#include "memory/memory-bochs.h"

#define LVT_MASKED (1 << 16)

uint64_t host_tsc(unsigned int cpu)
{
	return BX_CPU(cpu)->get_TSC();
}

void host_read_registers(unsigned int n, struct host_registers *regs)
{
	BX_CPU_C *cpu = BX_CPU(n);

	regs->flags = cpu->read_eflags();
	regs->ip = cpu->gen_reg[BX_64BIT_REG_RIP].rrx;
	for (unsigned int i = 0; i < 16; i++)
		regs->gpr[i] = cpu->gen_reg[i].rrx;
	regs->ssp = cpu->gen_reg[BX_64BIT_REG_SSP].rrx;
	regs->shadow_stack = cpu->ShadowStackEnabled(cpu->sregs[BX_SEG_REG_CS].selector.rpl);
	regs->mode64 = cpu->long64_mode();
}

void host_read_vectors(unsigned int n, struct host_vectors *vectors)
{
	BX_CPU_C *cpu = BX_CPU(n);

	vectors->xcr0 = cpu->xcr0.get32();
	memcpy(vectors->zmm, cpu->vmm, sizeof(vectors->zmm));
	for (unsigned int i = 0; i < 8; i++)
		vectors->opmask[i] = cpu->opmask[i].rrx;
}

bool host_in_vmx_guest(unsigned int cpu)
{
	return BX_CPU(cpu)->in_vmx_guest;
}

bool host_translate_linear(unsigned int cpu, uint64_t *address)
{
	return BX_CPU(cpu)->dbg_xlate_linear2phy(*address, address);
}

bool host_translate_guest_physical(unsigned int cpu, uint64_t *address)
{
	return !BX_CPU(cpu)->vmcs.vmexec_ctrls2.EPT_ENABLE() ||
	       BX_CPU(cpu)->dbg_translate_guest_physical_ept(*address, address);
}

bool host_read_memory(uint64_t physical, void *data, unsigned int bytes)
{
	if (physical >= BX_MEM(0)->get_memory_len())
		return false;
	BX_MEM(0)->dmaReadPhysicalPage(physical, bytes, (Bit8u *)data);
	return true;
}

bool host_write_memory(uint64_t physical, const void *data, unsigned int bytes)
{
	if (physical >= BX_MEM(0)->get_memory_len())
		return false;
	BX_MEM(0)->dmaWritePhysicalPage(physical, bytes, (Bit8u *)data);
	return true;
}

bool host_signal_pmi(unsigned int cpu)
{
	bx_local_apic_c *apic = BX_CPU(cpu)->lapic;
	Bit32u entry = apic->read_aligned(BX_LAPIC_LVT_PERFMON);

	if (entry & LVT_MASKED)
		return false;
	apic->set_lvt_entry(BX_LAPIC_LVT_PERFMON, entry | LVT_MASKED);
	apic->deliver(entry & 0xff, entry >> 8 & 7, APIC_EDGE_TRIGGERED);
	return true;
}

void host_stop(void)
{
	exit(EXIT_FAILURE);
}
