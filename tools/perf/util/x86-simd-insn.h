/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_X86_SIMD_INSN_H
#define __PERF_X86_SIMD_INSN_H

#include <stdbool.h>
#include <linux/types.h>

enum x86_mask_type {
	X86_MASK_NONE,
	/* One bit for each lane, in K1 to K7. */
	X86_MASK_OPMASK,
	/* The sign bit of each lane of a vector register, as in VMASKMOVPS. */
	X86_MASK_VECTOR,
};

/* A vector register, and the size of its lanes in bytes. */
struct x86_vector_operand {
	u8 reg;
	u8 lane_size;
};

/**
 * struct x86_simd_insn - The registers that show what an instruction works on.
 * @is_evex: Whether it is an AVX-512 instruction.
 * @lane_count: The number of lanes, or 0 if the opcode is not known.
 * @mask_type: How lanes are masked.
 * @mask: The mask register. The lane size is that of an X86_MASK_VECTOR.
 * @mask_overwritten: Whether the instruction has replaced its mask.
 * @fp_operand_count: The number of @fp_operands.
 * @fp_operands: The registers that hold its floating-point inputs or result.
 */
struct x86_simd_insn {
	bool is_evex;
	u8 lane_count;
	enum x86_mask_type mask_type;
	struct x86_vector_operand mask;
	bool mask_overwritten;
	u8 fp_operand_count;
	struct x86_vector_operand fp_operands[3];
};

int x86_simd_insn__decode(struct x86_simd_insn *simd, const void *code, int len,
			  bool is_64bit, bool retired);

#endif /* __PERF_X86_SIMD_INSN_H */
