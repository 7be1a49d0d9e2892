/* SPDX-License-Identifier: GPL-2.0 */
/* Both sides' headers, for the files that join them. */
#ifndef PMU_GLUE_H
#define PMU_GLUE_H

#include "bochs.h"
#include "cpu/cpu.h"
#include "gui/siminterface.h"
#include "param_names.h"
#include "pc_system.h"

extern "C" {
#include "host.h"
#include "pmu.h"
}

void bx_pmu_add_lbr_state(BX_CPU_C *cpu);

#endif
