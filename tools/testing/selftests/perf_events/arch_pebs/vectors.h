/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The vector workload, for 64-bit and 32-bit code.
 *
 * It runs in rounds, which BX numbers from 1. In a round, each quadword of
 * each register holds its own pattern plus BX. DX is 0 between rounds, while
 * the registers change.
 */
#ifndef ARCH_PEBS_VECTORS_H
#define ARCH_PEBS_VECTORS_H

#define VECTOR_PATTERN(reg, qword)	(0x5a00000000000000 + ((reg) << 48) + ((qword) << 40))
#define MASK_PATTERN(reg)		(0x8000 + ((reg) << 12))
/* Conditional branches in a round */
#define ROUND				400

#endif /* ARCH_PEBS_VECTORS_H */
