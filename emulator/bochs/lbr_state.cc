// SPDX-License-Identifier: GPL-2.0
/* The LBRs as a component of XSAVES and XRSTORS. */
#include "glue.h"

extern XSaveRestoreStateHelper xsave_restore[];

bool BX_CPU_C::xsave_lbr_state_xinuse(void)
{
	return pmu_lbr_in_use(pmu);
}

void BX_CPU_C::xsave_lbr_state(bxInstruction_c *i, bx_address offset)
{
	uint64_t state[PMU_LBR_STATE_WORDS];
	unsigned int words = pmu_lbr_save(pmu, state);

	for (unsigned int n = 0; n < words; n++)
		write_virtual_qword(i->seg(), (offset + 8 * n) & i->asize_mask(), state[n]);
}

void BX_CPU_C::xrstor_lbr_state(bxInstruction_c *i, bx_address offset)
{
	uint64_t state[PMU_LBR_STATE_WORDS];

	for (unsigned int n = 0; n < PMU_LBR_STATE_WORDS; n++)
		state[n] = read_virtual_qword(i->seg(), (offset + 8 * n) & i->asize_mask());
	if (!pmu_lbr_restore(pmu, state))
		exception(BX_GP_EXCEPTION, 0);
}

void BX_CPU_C::xrstor_init_lbr_state(void)
{
	pmu_lbr_init(pmu);
}

void bx_pmu_add_lbr_state(BX_CPU_C *cpu)
{
	cpu->ia32_xss_suppmask |= BX_XCR0_LBR_MASK;
	xsave_restore[xcr0_t::BX_XCR0_LBR_BIT] = {
		8 * PMU_LBR_STATE_WORDS, 0,
		&BX_CPU_C::xsave_lbr_state_xinuse, &BX_CPU_C::xsave_lbr_state,
		&BX_CPU_C::xrstor_lbr_state, &BX_CPU_C::xrstor_init_lbr_state,
	};
}
