// SPDX-License-Identifier: GPL-2.0
/*
 * The vector operands of an x86 instruction.
 *
 * The instruction decoder splits an instruction into its fields, and a table
 * gives the element types of its opcode. Capstone could replace the table, but
 * it rejects many AVX-512 instructions, among them most compares into a mask.
 */
#include <errno.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "../../arch/x86/include/asm/insn.h"
#include "x86-simd-insn.h"

/* Fields of the EVEX prefix. Register bits are stored inverted. */
#define EVEX_R_HIGH(byte1)	((byte1) & 0x10)
#define EVEX_LL(byte3)		(((byte3) >> 5) & 3)
#define EVEX_B(byte3)		((byte3) & 0x10)
#define EVEX_V_HIGH(byte3)	((byte3) & 0x08)
#define EVEX_OPMASK(byte3)	((byte3) & 0x07)

#define MAP_APX		4
#define MAP_MSR		7
#define NO_REG		-1

/* Mandatory prefixes, numbered as in the VEX prefix. */
enum { NP, P66, PF3, PF2 };

enum lane_type {
	NONE,		/* a general register, the flags or nothing */
	CMP,		/* the result of a compare, which EVEX puts in a mask register */
	I8, I16, I32, I64,
	F16, F32, F64,
	/* The W bit selects one of two. */
	I8_16, I32_64, F32_64,
};

/*
 * By default ModRM.rm is the source and ModRM.reg the destination, and every
 * lane of the vector length is used.
 */
#define PACKED		0
#define SCALAR		BIT(0)	/* only lane 0 is used */
#define ODD_SCALAR	BIT(1)	/* likewise, if the opcode is odd */
#define SRC_VVVV	BIT(2)	/* VEX.vvvv is a source, or ModRM.reg without VEX */
#define SRC_REG		BIT(3)	/* ModRM.reg is a source */
#define STORE		BIT(4)	/* ModRM.rm is the destination, ModRM.reg the source */
#define EVEX		BIT(5)	/* without EVEX, the opcode is another instruction */
#define MASK_VVVV	BIT(6)	/* VEX.vvvv is a mask; with EVEX, another instruction */

struct opcode_range {
	u8 map, prefix, first, last;
	u8 src_type, dst_type;
	u8 flags;
};

/* The forms PS, PD, SS, SD, PH and SH of an operation. */
#define FP_FORMS(first, last, flags)					\
	{ 1, NP,  first, last, F32, F32, flags },			\
	{ 1, P66, first, last, F64, F64, flags },			\
	{ 1, PF3, first, last, F32, F32, (flags) | SCALAR },		\
	{ 1, PF2, first, last, F64, F64, (flags) | SCALAR },		\
	{ 5, NP,  first, last, F16, F16, flags },			\
	{ 5, PF3, first, last, F16, F16, (flags) | SCALAR }

/* An operation that has its half-precision forms at the same opcode of another map. */
#define FP_MAP_2_6(first, last, flags)					\
	{ 2, P66, first, last, F32_64, F32_64, flags },			\
	{ 6, P66, first, last, F16, F16, flags }

#define FMA_FORMS(base)							\
	FP_MAP_2_6((base) + 6, (base) + 7, SRC_VVVV | SRC_REG),		\
	FP_MAP_2_6((base) + 8, (base) + 15, SRC_VVVV | SRC_REG | ODD_SCALAR)

/* Integer arithmetic, logic and data movement: only the lane size matters. */
#define LANES(map, prefix, first, last, type)	{ map, prefix, first, last, NONE, type, EVEX }

static const struct opcode_range opcodes[] = {
	FP_FORMS(0x58, 0x59, SRC_VVVV),				/* add, mul */
	FP_FORMS(0x5c, 0x5f, SRC_VVVV),				/* sub, min, div, max */
	FP_FORMS(0x51, 0x51, PACKED),				/* sqrt */
	FMA_FORMS(0x90), FMA_FORMS(0xa0), FMA_FORMS(0xb0),
	FP_MAP_2_6(0x2c, 0x2d, EVEX | ODD_SCALAR | SRC_VVVV),	/* scalef */
	FP_MAP_2_6(0x42, 0x43, EVEX | ODD_SCALAR),		/* getexp */
	FP_MAP_2_6(0x4c, 0x4f, EVEX | ODD_SCALAR),		/* rcp14, rsqrt14 */
	{ 1, NP,  0x52, 0x53, F32, F32, PACKED },		/* rsqrt, rcp */
	{ 1, PF3, 0x52, 0x53, F32, F32, SCALAR },
	{ 1, P66, 0x7c, 0x7d, F64, F64, SRC_VVVV },		/* hadd, hsub */
	{ 1, PF2, 0x7c, 0x7d, F32, F32, SRC_VVVV },
	{ 1, P66, 0xd0, 0xd0, F64, F64, SRC_VVVV },		/* addsub */
	{ 1, PF2, 0xd0, 0xd0, F32, F32, SRC_VVVV },
	{ 3, P66, 0x40, 0x40, F32, F32, SRC_VVVV },		/* dp */
	{ 3, P66, 0x41, 0x41, F64, F64, SRC_VVVV },
	{ 3, P66, 0x08, 0x08, F32, F32, PACKED },		/* round, rndscale */
	{ 3, P66, 0x09, 0x09, F64, F64, PACKED },
	{ 3, P66, 0x0a, 0x0a, F32, F32, SCALAR },
	{ 3, P66, 0x0b, 0x0b, F64, F64, SCALAR },
	{ 3, NP,  0x08, 0x08, F16, F16, EVEX },
	{ 3, NP,  0x0a, 0x0a, F16, F16, EVEX | SCALAR },
	{ 3, P66, 0x26, 0x27, F32_64, F32_64, EVEX | ODD_SCALAR },	/* getmant */
	{ 3, NP,  0x26, 0x27, F16, F16, EVEX | ODD_SCALAR },
	{ 3, P66, 0x50, 0x51, F32_64, F32_64, EVEX | ODD_SCALAR | SRC_VVVV },	/* range */
	{ 3, P66, 0x56, 0x57, F32_64, F32_64, EVEX | ODD_SCALAR },	/* reduce */
	{ 3, NP,  0x56, 0x57, F16, F16, EVEX | ODD_SCALAR },

	/* Floating-point compares */
	{ 1, NP,  0x2e, 0x2f, F32, NONE, SCALAR | SRC_REG },	/* ucomi, comi */
	{ 1, P66, 0x2e, 0x2f, F64, NONE, SCALAR | SRC_REG },
	{ 5, NP,  0x2e, 0x2f, F16, NONE, SCALAR | SRC_REG },
	{ 1, NP,  0xc2, 0xc2, F32, CMP, SRC_VVVV },		/* cmp */
	{ 1, P66, 0xc2, 0xc2, F64, CMP, SRC_VVVV },
	{ 1, PF3, 0xc2, 0xc2, F32, CMP, SRC_VVVV | SCALAR },
	{ 1, PF2, 0xc2, 0xc2, F64, CMP, SRC_VVVV | SCALAR },
	{ 3, NP,  0xc2, 0xc2, F16, CMP, EVEX | SRC_VVVV },
	{ 3, PF3, 0xc2, 0xc2, F16, CMP, EVEX | SRC_VVVV | SCALAR },
	{ 3, P66, 0x66, 0x67, F32_64, CMP, EVEX | ODD_SCALAR },	/* fpclass */
	{ 3, NP,  0x66, 0x67, F16, CMP, EVEX | ODD_SCALAR },

	/* Conversions between floating-point types */
	{ 1, NP,  0x5a, 0x5a, F32, F64, PACKED },
	{ 1, P66, 0x5a, 0x5a, F64, F32, PACKED },
	{ 1, PF3, 0x5a, 0x5a, F32, F64, SCALAR },
	{ 1, PF2, 0x5a, 0x5a, F64, F32, SCALAR },
	{ 2, P66, 0x13, 0x13, F16, F32, PACKED },
	{ 3, P66, 0x1d, 0x1d, F32, F16, STORE },
	{ 5, NP,  0x1d, 0x1d, F32, F16, SCALAR },
	{ 5, P66, 0x1d, 0x1d, F32, F16, PACKED },
	{ 5, NP,  0x5a, 0x5a, F16, F64, PACKED },
	{ 5, P66, 0x5a, 0x5a, F64, F16, PACKED },
	{ 5, PF3, 0x5a, 0x5a, F16, F64, SCALAR },
	{ 5, PF2, 0x5a, 0x5a, F64, F16, SCALAR },
	{ 6, NP,  0x13, 0x13, F16, F32, SCALAR },
	{ 6, P66, 0x13, 0x13, F16, F32, PACKED },

	/* Conversions from integers */
	{ 1, PF3, 0x2a, 0x2a, NONE, F32, SCALAR },
	{ 1, PF2, 0x2a, 0x2a, NONE, F64, SCALAR },
	{ 1, PF3, 0x7b, 0x7b, NONE, F32, EVEX | SCALAR },
	{ 1, PF2, 0x7b, 0x7b, NONE, F64, EVEX | SCALAR },
	{ 1, NP,  0x5b, 0x5b, I32_64, F32, PACKED },
	{ 1, PF3, 0xe6, 0xe6, I32_64, F64, PACKED },
	{ 1, PF3, 0x7a, 0x7a, I32_64, F64, EVEX },
	{ 1, PF2, 0x7a, 0x7a, I32_64, F32, EVEX },

	/* Conversions to integers */
	{ 1, PF3, 0x2c, 0x2d, F32, NONE, SCALAR },
	{ 1, PF2, 0x2c, 0x2d, F64, NONE, SCALAR },
	{ 1, PF3, 0x78, 0x79, F32, NONE, EVEX | SCALAR },
	{ 1, PF2, 0x78, 0x79, F64, NONE, EVEX | SCALAR },
	{ 1, P66, 0x5b, 0x5b, F32, I32, PACKED },
	{ 1, PF3, 0x5b, 0x5b, F32, I32, PACKED },
	{ 1, P66, 0xe6, 0xe6, F64, I32, PACKED },
	{ 1, PF2, 0xe6, 0xe6, F64, I32, PACKED },
	{ 1, NP,  0x78, 0x79, F32_64, I32, EVEX },
	{ 1, P66, 0x78, 0x7b, F32_64, I64, EVEX },

	/* vmaskmov, vpmaskmov */
	{ 2, P66, 0x2c, 0x2c, NONE, I32, MASK_VVVV },
	{ 2, P66, 0x2d, 0x2d, NONE, I64, MASK_VVVV },
	{ 2, P66, 0x2e, 0x2e, NONE, I32, MASK_VVVV | STORE },
	{ 2, P66, 0x2f, 0x2f, NONE, I64, MASK_VVVV | STORE },
	{ 2, P66, 0x8c, 0x8c, NONE, I32_64, MASK_VVVV },
	{ 2, P66, 0x8e, 0x8e, NONE, I32_64, MASK_VVVV | STORE },

	/* Integer compares and tests */
	{ 1, P66, 0x64, 0x64, I8, CMP, EVEX },
	{ 1, P66, 0x65, 0x65, I16, CMP, EVEX },
	{ 1, P66, 0x66, 0x66, I32, CMP, EVEX },
	{ 1, P66, 0x74, 0x74, I8, CMP, EVEX },
	{ 1, P66, 0x75, 0x75, I16, CMP, EVEX },
	{ 1, P66, 0x76, 0x76, I32, CMP, EVEX },
	{ 2, P66, 0x26, 0x26, I8_16, CMP, EVEX },
	{ 2, P66, 0x27, 0x27, I32_64, CMP, EVEX },
	{ 2, PF3, 0x26, 0x26, I8_16, CMP, EVEX },
	{ 2, PF3, 0x27, 0x27, I32_64, CMP, EVEX },
	{ 2, P66, 0x29, 0x29, I64, CMP, EVEX },
	{ 2, P66, 0x37, 0x37, I64, CMP, EVEX },
	{ 2, P66, 0x8f, 0x8f, I8, CMP, EVEX },
	{ 3, P66, 0x1e, 0x1f, I32_64, CMP, EVEX },
	{ 3, P66, 0x3e, 0x3f, I8_16, CMP, EVEX },

	/*
	 * The other instructions that take a mask, by opcode. Gathers and
	 * scatters are left out, since they clear their mask as they proceed.
	 */
	{ 1, PF3, 0x10, 0x11, NONE, I32, EVEX | SCALAR },
	{ 1, PF2, 0x10, 0x11, NONE, I64, EVEX | SCALAR },
	{ 5, PF3, 0x10, 0x11, NONE, I16, EVEX | SCALAR },
	{ 3, P66, 0x54, 0x55, NONE, I32_64, EVEX | ODD_SCALAR },

	LANES(1, NP, 0x10, 0x11, I32),		LANES(1, NP, 0x14, 0x15, I32),
	LANES(1, NP, 0x28, 0x29, I32),		LANES(1, NP, 0x54, 0x57, I32),
	LANES(1, NP, 0xc6, 0xc6, I32),

	LANES(1, P66, 0x10, 0x11, I64),		LANES(1, P66, 0x14, 0x15, I64),
	LANES(1, P66, 0x28, 0x29, I64),		LANES(1, P66, 0x54, 0x57, I64),
	LANES(1, P66, 0x60, 0x60, I8),		LANES(1, P66, 0x61, 0x61, I16),
	LANES(1, P66, 0x62, 0x62, I32),		LANES(1, P66, 0x63, 0x63, I8),
	LANES(1, P66, 0x67, 0x68, I8),		LANES(1, P66, 0x69, 0x69, I16),
	LANES(1, P66, 0x6a, 0x6a, I32),		LANES(1, P66, 0x6b, 0x6b, I16),
	LANES(1, P66, 0x6c, 0x6d, I64),		LANES(1, P66, 0x6f, 0x70, I32_64),
	LANES(1, P66, 0x71, 0x71, I16),		LANES(1, P66, 0x72, 0x73, I32_64),
	LANES(1, P66, 0x7f, 0x7f, I32_64),	LANES(1, P66, 0xc6, 0xc6, I64),
	LANES(1, P66, 0xd1, 0xd1, I16),		LANES(1, P66, 0xd2, 0xd4, I32_64),
	LANES(1, P66, 0xd5, 0xd5, I16),		LANES(1, P66, 0xd8, 0xd8, I8),
	LANES(1, P66, 0xd9, 0xd9, I16),		LANES(1, P66, 0xda, 0xda, I8),
	LANES(1, P66, 0xdb, 0xdb, I32_64),	LANES(1, P66, 0xdc, 0xdc, I8),
	LANES(1, P66, 0xdd, 0xdd, I16),		LANES(1, P66, 0xde, 0xde, I8),
	LANES(1, P66, 0xdf, 0xdf, I32_64),	LANES(1, P66, 0xe0, 0xe0, I8),
	LANES(1, P66, 0xe1, 0xe1, I16),		LANES(1, P66, 0xe2, 0xe2, I32_64),
	LANES(1, P66, 0xe3, 0xe5, I16),		LANES(1, P66, 0xe8, 0xe8, I8),
	LANES(1, P66, 0xe9, 0xea, I16),		LANES(1, P66, 0xeb, 0xeb, I32_64),
	LANES(1, P66, 0xec, 0xec, I8),		LANES(1, P66, 0xed, 0xee, I16),
	LANES(1, P66, 0xef, 0xef, I32_64),	LANES(1, P66, 0xf1, 0xf1, I16),
	LANES(1, P66, 0xf2, 0xf4, I32_64),	LANES(1, P66, 0xf5, 0xf5, I32),
	LANES(1, P66, 0xf8, 0xf8, I8),		LANES(1, P66, 0xf9, 0xf9, I16),
	LANES(1, P66, 0xfa, 0xfb, I32_64),	LANES(1, P66, 0xfc, 0xfc, I8),
	LANES(1, P66, 0xfd, 0xfd, I16),		LANES(1, P66, 0xfe, 0xfe, I32),

	LANES(1, PF3, 0x12, 0x12, I32),		LANES(1, PF3, 0x16, 0x16, I32),
	LANES(1, PF3, 0x6f, 0x6f, I32_64),	LANES(1, PF3, 0x70, 0x70, I16),
	LANES(1, PF3, 0x7f, 0x7f, I32_64),

	LANES(1, PF2, 0x12, 0x12, I64),		LANES(1, PF2, 0x6f, 0x6f, I8_16),
	LANES(1, PF2, 0x70, 0x70, I16),		LANES(1, PF2, 0x7f, 0x7f, I8_16),

	LANES(2, P66, 0x00, 0x00, I8),		LANES(2, P66, 0x04, 0x04, I16),
	LANES(2, P66, 0x0b, 0x0b, I16),		LANES(2, P66, 0x0c, 0x0d, I32_64),
	LANES(2, P66, 0x10, 0x12, I16),		LANES(2, P66, 0x14, 0x16, I32_64),
	LANES(2, P66, 0x18, 0x1b, I32_64),	LANES(2, P66, 0x1c, 0x1c, I8),
	LANES(2, P66, 0x1d, 0x1d, I16),		LANES(2, P66, 0x1e, 0x1f, I32_64),
	LANES(2, P66, 0x20, 0x20, I16),		LANES(2, P66, 0x21, 0x21, I32),
	LANES(2, P66, 0x22, 0x22, I64),		LANES(2, P66, 0x23, 0x23, I32),
	LANES(2, P66, 0x24, 0x25, I64),		LANES(2, P66, 0x28, 0x28, I64),
	LANES(2, P66, 0x2b, 0x2b, I16),		LANES(2, P66, 0x30, 0x30, I16),
	LANES(2, P66, 0x31, 0x31, I32),		LANES(2, P66, 0x32, 0x32, I64),
	LANES(2, P66, 0x33, 0x33, I32),		LANES(2, P66, 0x34, 0x35, I64),
	LANES(2, P66, 0x36, 0x36, I32_64),	LANES(2, P66, 0x38, 0x38, I8),
	LANES(2, P66, 0x39, 0x39, I32_64),	LANES(2, P66, 0x3a, 0x3a, I16),
	LANES(2, P66, 0x3b, 0x3b, I32_64),	LANES(2, P66, 0x3c, 0x3c, I8),
	LANES(2, P66, 0x3d, 0x3d, I32_64),	LANES(2, P66, 0x3e, 0x3e, I16),
	LANES(2, P66, 0x3f, 0x40, I32_64),	LANES(2, P66, 0x44, 0x47, I32_64),
	LANES(2, P66, 0x50, 0x53, I32),		LANES(2, P66, 0x54, 0x54, I8_16),
	LANES(2, P66, 0x55, 0x55, I32_64),	LANES(2, P66, 0x58, 0x5b, I32_64),
	LANES(2, P66, 0x62, 0x63, I8_16),	LANES(2, P66, 0x64, 0x65, I32_64),
	LANES(2, P66, 0x66, 0x66, I8_16),	LANES(2, P66, 0x70, 0x70, I16),
	LANES(2, P66, 0x71, 0x71, I32_64),	LANES(2, P66, 0x72, 0x72, I16),
	LANES(2, P66, 0x73, 0x73, I32_64),	LANES(2, P66, 0x75, 0x75, I8_16),
	LANES(2, P66, 0x76, 0x77, I32_64),	LANES(2, P66, 0x78, 0x78, I8),
	LANES(2, P66, 0x79, 0x79, I16),		LANES(2, P66, 0x7a, 0x7a, I8),
	LANES(2, P66, 0x7b, 0x7b, I16),		LANES(2, P66, 0x7c, 0x7c, I32_64),
	LANES(2, P66, 0x7d, 0x7d, I8_16),	LANES(2, P66, 0x7e, 0x7f, I32_64),
	LANES(2, P66, 0x83, 0x83, I8),		LANES(2, P66, 0x88, 0x8b, I32_64),
	LANES(2, P66, 0x8d, 0x8d, I8_16),	LANES(2, P66, 0xb4, 0xb5, I64),
	LANES(2, P66, 0xc4, 0xc4, I32_64),	LANES(2, P66, 0xcf, 0xcf, I8),

	LANES(2, PF3, 0x10, 0x10, I16),		LANES(2, PF3, 0x11, 0x11, I32),
	LANES(2, PF3, 0x12, 0x12, I64),		LANES(2, PF3, 0x13, 0x13, I32),
	LANES(2, PF3, 0x14, 0x15, I64),		LANES(2, PF3, 0x20, 0x20, I16),
	LANES(2, PF3, 0x21, 0x21, I32),		LANES(2, PF3, 0x22, 0x22, I64),
	LANES(2, PF3, 0x23, 0x23, I32),		LANES(2, PF3, 0x24, 0x25, I64),
	LANES(2, PF3, 0x30, 0x30, I16),		LANES(2, PF3, 0x31, 0x31, I32),
	LANES(2, PF3, 0x32, 0x32, I64),		LANES(2, PF3, 0x33, 0x33, I32),
	LANES(2, PF3, 0x34, 0x35, I64),		LANES(2, PF3, 0x52, 0x52, I32),
	LANES(2, PF3, 0x72, 0x72, I32),

	LANES(2, PF2, 0x72, 0x72, I16),

	LANES(3, P66, 0x00, 0x01, I64),		LANES(3, P66, 0x03, 0x05, I32_64),
	LANES(3, P66, 0x0f, 0x0f, I8),		LANES(3, P66, 0x18, 0x18, I32_64),
	LANES(3, P66, 0x1a, 0x1a, I32_64),	LANES(3, P66, 0x23, 0x23, I32_64),
	LANES(3, P66, 0x25, 0x25, I32_64),	LANES(3, P66, 0x38, 0x38, I32_64),
	LANES(3, P66, 0x3a, 0x3a, I32_64),	LANES(3, P66, 0x42, 0x42, I16),
	LANES(3, P66, 0x43, 0x43, I32_64),	LANES(3, P66, 0x70, 0x70, I16),
	LANES(3, P66, 0x71, 0x71, I32_64),	LANES(3, P66, 0x72, 0x72, I16),
	LANES(3, P66, 0x73, 0x73, I32_64),	LANES(3, P66, 0xce, 0xcf, I8),
};

/**
 * struct insn_fields - What all three encodings have, in one form.
 * @map: The opcode map: 0 for one-byte opcodes, 1 for 0F, 2 for 0F38, 3 for 0F3A.
 * @opcode: The last opcode byte.
 * @wide: The W bit, where it selects the lane size.
 * @vector_size: The vector length in bytes.
 * @reg: The register in ModRM.reg.
 * @rm: The register in ModRM.rm, or NO_REG for memory.
 * @vvvv: The register in VEX.vvvv. Without VEX, @reg has its role.
 */
struct insn_fields {
	int map, opcode;
	bool wide;
	int vector_size;
	int reg, rm, vvvv;
};

static void decode_legacy_fields(struct insn *insn, struct insn_fields *fields)
{
	const insn_byte_t *opcode = insn->opcode.bytes;
	insn_byte_t rex = insn->rex_prefix.bytes[0];

	/* An opcode behind REX2 has one byte, so it is taken for map 0 and not known. */
	fields->map = insn->opcode.nbytes == 3 && opcode[1] == 0x3a ? 3 : insn->opcode.nbytes - 1;
	fields->reg |= X86_REX_R(rex) ? 8 : 0;
	fields->rm |= X86_REX_B(rex) ? 8 : 0;
	fields->vvvv = fields->reg;
	fields->vector_size = 16;
}

static void decode_vex_fields(struct insn *insn, struct insn_fields *fields)
{
	const insn_byte_t *vex = insn->vex_prefix.bytes;
	bool is_vex2 = insn->vex_prefix.nbytes == 2;
	insn_byte_t vvvv_byte = vex[is_vex2 ? 1 : 2];

	fields->map = insn_vex_m_bits(insn);
	fields->wide = insn_vex_w_bit(insn) && (fields->map != 1 || insn_is_evex(insn));
	fields->reg |= X86_VEX_R(vex[1]) ? 0 : 8;
	fields->rm |= is_vex2 || X86_VEX_B(vex[1]) ? 0 : 8;
	fields->vvvv = X86_VEX_V(vvvv_byte) ^ 15;
	fields->vector_size = X86_VEX_L(vvvv_byte) ? 32 : 16;
	if (!insn_is_evex(insn))
		return;

	fields->reg |= EVEX_R_HIGH(vex[1]) ? 0 : 16;
	fields->rm |= X86_VEX_X(vex[1]) ? 0 : 16;
	fields->vvvv |= EVEX_V_HIGH(vex[3]) ? 0 : 16;
	/* With embedded rounding, the length field holds the rounding mode. */
	if (EVEX_B(vex[3]) && fields->rm != NO_REG)
		fields->vector_size = 64;
	else
		fields->vector_size = min(16 << EVEX_LL(vex[3]), 64);
}

static void decode_fields(struct insn *insn, struct insn_fields *fields)
{
	insn_byte_t modrm = insn->modrm.bytes[0];

	/* NO_REG has all bits set, so the extension bits do not change it. */
	*fields = (struct insn_fields){
		.opcode	= insn->opcode.bytes[insn->opcode.nbytes - 1],
		.reg	= X86_MODRM_REG(modrm),
		.rm	= X86_MODRM_MOD(modrm) == 3 ? X86_MODRM_RM(modrm) : NO_REG,
	};

	if (insn_is_avx(insn))
		decode_vex_fields(insn, fields);
	else
		decode_legacy_fields(insn, fields);

	if (!insn->x86_64) {
		fields->reg &= 7;
		fields->vvvv &= 7;
		if (fields->rm != NO_REG)
			fields->rm &= 7;
	}
}

/* Assemblers may pad with other prefixes on either side of the mandatory one. */
static int get_mandatory_prefix(struct insn *insn)
{
	int id = NP;

	if (insn_is_avx(insn))
		return insn_vex_p_bits(insn);

	for (int i = 0; i < insn->prefixes.nbytes; i++) {
		insn_byte_t prefix = insn->kaddr[i];

		if (prefix == 0xf2 || prefix == 0xf3)
			id = prefix == 0xf2 ? PF2 : PF3;
		else if (prefix == 0x66 && id == NP)
			id = P66;
	}

	return id;
}

static const struct opcode_range *find_opcode(struct insn *insn, const struct insn_fields *fields)
{
	u8 excluded_flag = insn_is_evex(insn) ? MASK_VVVV : EVEX;
	int prefix = get_mandatory_prefix(insn);

	for (size_t i = 0; fields->map && i < ARRAY_SIZE(opcodes); i++) {
		const struct opcode_range *range = &opcodes[i];

		if (range->first <= fields->opcode && fields->opcode <= range->last &&
		    range->map == fields->map && range->prefix == prefix &&
		    !(range->flags & excluded_flag))
			return range;
	}

	return NULL;
}

static int get_lane_size(enum lane_type type, bool wide)
{
	static const u8 sizes[] = {
		[I8] = 1, [I16] = 2, [I32] = 4, [I64] = 8, [F16] = 2, [F32] = 4, [F64] = 8,
		[I8_16] = 1, [I32_64] = 4, [F32_64] = 4,
	};

	return sizes[type] << (wide && type >= I8_16);
}

static void add_fp_operand(struct x86_simd_insn *simd, int reg, enum lane_type type, bool wide)
{
	if (reg == NO_REG || (type != F16 && type != F32 && type != F64 && type != F32_64))
		return;

	simd->fp_operands[simd->fp_operand_count++] = (struct x86_vector_operand){
		.reg = reg,
		.lane_size = get_lane_size(type, wide),
	};
}

static void decode_operands(struct x86_simd_insn *simd, const struct opcode_range *range,
			    const struct insn_fields *fields, bool retired)
{
	int sources[] = {
		range->flags & STORE ? fields->reg : fields->rm,
		range->flags & SRC_VVVV ? fields->vvvv : NO_REG,
		range->flags & SRC_REG ? fields->reg : NO_REG,
	};
	int written = range->flags & STORE ? fields->rm : fields->reg;

	if (!retired || range->dst_type == NONE)
		written = NO_REG;

	if (range->dst_type == CMP && simd->is_evex) {
		simd->mask_overwritten = simd->mask_type && written == simd->mask.reg;
		written = NO_REG;
	}

	if (range->flags & MASK_VVVV) {
		simd->mask_type = X86_MASK_VECTOR;
		simd->mask.reg = fields->vvvv;
		simd->mask.lane_size = get_lane_size(range->dst_type, fields->wide);
		simd->mask_overwritten = written == fields->vvvv;
	}

	add_fp_operand(simd, written, range->dst_type, fields->wide);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (sources[i] != written)
			add_fp_operand(simd, sources[i], range->src_type, fields->wide);
	}
}

/**
 * x86_simd_insn__decode - Find the lanes, the mask and the floating-point operands.
 * @simd: The result, which is all zero for an instruction that has none.
 * @code: The instruction.
 * @len: The number of bytes at @code.
 * @is_64bit: Whether it is 64-bit code.
 * @retired: Whether the operands are to be read after the instruction, when its
 *	     destination holds the result and no longer a source.
 *
 * Return: 0, or -EINVAL if @code is no instruction.
 */
int x86_simd_insn__decode(struct x86_simd_insn *simd, const void *code, int len,
			  bool is_64bit, bool retired)
{
	const struct opcode_range *range;
	struct insn_fields fields;
	struct insn insn;

	memset(simd, 0, sizeof(*simd));
	if (insn_decode(&insn, code, len, is_64bit ? INSN_MODE_64 : INSN_MODE_32))
		return -EINVAL;

	decode_fields(&insn, &fields);
	simd->is_evex = insn_is_evex(&insn) && fields.map != MAP_APX && fields.map != MAP_MSR;
	if (simd->is_evex && EVEX_OPMASK(insn.vex_prefix.bytes[3])) {
		simd->mask_type = X86_MASK_OPMASK;
		simd->mask.reg = EVEX_OPMASK(insn.vex_prefix.bytes[3]);
	}

	range = find_opcode(&insn, &fields);
	if (!range)
		return 0;

	if ((range->flags & SCALAR) || ((range->flags & ODD_SCALAR) && (fields.opcode & 1)))
		simd->lane_count = 1;
	else
		simd->lane_count = fields.vector_size /
				   max(get_lane_size(range->src_type, fields.wide),
				       get_lane_size(range->dst_type, fields.wide));

	decode_operands(simd, range, &fields, retired);
	return 0;
}
