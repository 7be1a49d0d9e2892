// SPDX-License-Identifier: GPL-2.0
/* Bochs's hooks, passed on to the model. */
#include <string>

#include "glue.h"
#include "cpu/cpuid.h"
#include "cpu/decoder/ia_opcodes.h"

/* Bochs asks this of each CPU before anything else, so the first call loads the profile. */
const char *bx_pmu_absent_features(void)
{
	static std::string names;
	const char *profile = getenv("PMU_PROFILE"), *switches = getenv("PMU_SWITCHES");

	if (!names.empty())
		return names.c_str();
	if (!profile)
		fputs("pmu: set PMU_PROFILE to the path of a profile\n", stderr);
	if (!profile || !pmu_configure(profile, switches ? switches : ""))
		host_stop();

	names = "la57 uintr";
	if (!pmu_has_waitpkg())
		names += " waitpkg";
	if (!pmu_has_shadow_stacks())
		names += " cet";
	if (!pmu_has_avx512())
		names += " avx512 avx512dq avx512bw avx512cd avx512vbmi avx512vbmi2 avx512ifma52"
			 " avx512vpopcnt avx512vnni avx512bitalg avx512bf16 avx512fp16";
	return names.c_str();
}

void bx_pmu_attach(unsigned cpu)
{
	srand(1);	/* RDRAND must not make two runs differ. */
	BX_CPU(cpu)->pmu = pmu_attach(cpu, &BX_CPU(cpu)->pmu_step);
	if (!BX_CPU(cpu)->pmu) {
		fprintf(stderr, "pmu: at most %d CPUs\n", PMU_MAX_CPUS);
		host_stop();
	}
}

void bx_pmu_reset(BX_CPU_C *cpu, unsigned type)
{
	pmu_reset(cpu->pmu, type == BX_RESET_HARDWARE ? PMU_POWER_ON : PMU_INIT);
	if (pmu_has_lbr(cpu->pmu))
		bx_pmu_add_lbr_state(cpu);
}

static unsigned int element_bytes(bxInstruction_c *i)
{
	switch (i->getIaOpcode()) {
	case BX_IA_REP_CMPSB_XbYb:
	case BX_IA_REP_INSB_YbDX:
	case BX_IA_REP_LODSB_ALXb:
	case BX_IA_REP_MOVSB_YbXb:
	case BX_IA_REP_OUTSB_DXXb:
	case BX_IA_REP_SCASB_ALYb:
	case BX_IA_REP_STOSB_YbAL:
		return 1;
	default:
		return i->os64L() ? 8 : i->os32L() ? 4 : 2;
	}
}

void bx_pmu_retire(BX_CPU_C *cpu, bxInstruction_c *i)
{
	unsigned int repeats = cpu->pmu_step.repeats;

	if (i->getLock())
		cpu->pmu_step.facts |= FACT_LOCKED;
	pmu_retire(cpu->pmu, cpu->gen_reg[BX_64BIT_REG_RIP].rrx, cpu->user_pl,
		   repeats ? repeats * element_bytes(i) : 0);
}

/* An interrupt that an instruction asks for is that instruction's branch. */
void bx_pmu_interrupt(BX_CPU_C *cpu, unsigned type, bx_address from, bool from_user)
{
	if (type == BX_EXTERNAL_INTERRUPT || type == BX_NMI || type == BX_HARDWARE_EXCEPTION)
		pmu_interrupt_taken(cpu->pmu, from, from_user, cpu->gen_reg[BX_64BIT_REG_RIP].rrx);
}

/* The leaves in which Bochs's CPU model claims what Bochs does not do. */
static void correct_leaf(Bit32u number, cpuid_function_t *leaf)
{
	Bit32u hertz = SIM->get_param_num(BXPN_IPS)->get();

	if (number == 6)		/* of power management, only the steady APIC timer */
		*leaf = { 1 << 2, 0, 0, 0 };
	else if (number == 0x15)
		*leaf = { 1, 1, hertz, 0 };
	else if (number == 0x16)
		*leaf = { hertz / 1000000, hertz / 1000000, hertz / 1000000, 0 };
}

void bx_pmu_cpuid(BX_CPU_C *cpu, cpuid_function_t *leaf)
{
	Bit32u number = cpu->get_reg32(BX_32BIT_REG_EAX);
	Bit32u subleaf = cpu->get_reg32(BX_32BIT_REG_ECX);
	Bit64u text = cpu->long64_mode() ? cpu->get_reg64(BX_64BIT_REG_RDX) :
					   cpu->get_reg32(BX_32BIT_REG_EDX);

	correct_leaf(number, leaf);

	uint32_t regs[4] = { leaf->eax, leaf->ebx, leaf->ecx, leaf->edx };

	if (!pmu_control(cpu->pmu, number, subleaf, text, regs))
		pmu_cpuid(cpu->pmu, number, subleaf, regs);
	*leaf = { regs[CPUID_EAX], regs[CPUID_EBX], regs[CPUID_ECX], regs[CPUID_EDX] };
}

bool bx_pmu_rdmsr(BX_CPU_C *cpu, Bit32u index, Bit64u *value, bool *done)
{
	enum pmu_msr_result result = pmu_rdmsr(cpu->pmu, index, value);

	*done = result == PMU_MSR_DONE;
	return result != PMU_MSR_FOREIGN;
}

bool bx_pmu_wrmsr(BX_CPU_C *cpu, Bit32u index, Bit64u value, bool *done)
{
	enum pmu_msr_result result = pmu_wrmsr(cpu->pmu, index, value);

	*done = result == PMU_MSR_DONE;
	return result != PMU_MSR_FOREIGN;
}

void bx_pmu_rdpmc(BX_CPU_C *cpu)
{
	uint64_t value;

	if (!pmu_rdpmc(cpu->pmu, cpu->get_reg32(BX_32BIT_REG_ECX), &value))
		cpu->exception(BX_GP_EXCEPTION, 0);
	cpu->set_reg64(BX_64BIT_REG_RAX, GET32L(value));
	cpu->set_reg64(BX_64BIT_REG_RDX, GET32H(value));
}

/* The MSR load lists come after these two, and go through bx_pmu_wrmsr(). */
void bx_pmu_vm_entry(BX_CPU_C *cpu)
{
	if (cpu->vmcs.vmentry_ctrls.LOAD_DBG_CTRLS())
		pmu_load_debugctl(cpu->pmu, cpu->VMread64(VMCS_64BIT_GUEST_IA32_DEBUGCTL));
	if (cpu->vmcs.vmentry_ctrls.LOAD_PERF_GLOBAL_CTRL_MSR())
		pmu_load_global_ctrl(cpu->pmu,
				     cpu->VMread64(VMCS_64BIT_GUEST_IA32_PERF_GLOBAL_CTRL));
}

void bx_pmu_vm_exit(BX_CPU_C *cpu, Bit32u reason)
{
	bool entered = reason != VMX_VMEXIT_VMENTRY_FAILURE_GUEST_STATE &&
		       reason != VMX_VMEXIT_VMENTRY_FAILURE_MSR;

	cpu->pmu_step.repeats = 0;
	pmu_load_debugctl(cpu->pmu, 0);
	if (entered && cpu->vmcs.vmexit_ctrls1.SAVE_PERF_GLOBAL_CTRL())
		cpu->VMwrite64(VMCS_64BIT_GUEST_IA32_PERF_GLOBAL_CTRL, pmu_global_ctrl(cpu->pmu));
	if (cpu->vmcs.vmexit_ctrls1.LOAD_PERF_GLOBAL_CTRL_MSR())
		pmu_load_global_ctrl(cpu->pmu,
				     cpu->VMread64(VMCS_64BIT_HOST_IA32_PERF_GLOBAL_CTRL));
}
