/* SPDX-License-Identifier: GPL-2.0 */
/* The workload of vectors.h, as assembler macros. */
#include "vectors.h"

/* 32 patterns of 64 bytes, then the increment */
.macro vector_table
	.balign	64
vector_table:
	.set	i, 0
	.rept	32 * 8
	.quad	VECTOR_PATTERN(i / 8, i % 8)
	.set	i, i + 1
	.endr
	.fill	8, 8, 1
.endm

.macro vector_load class, n, table
	.ifc	\class, xmm
	movdqa	64 * \n(\table), %xmm\n
	.else
	vmovaps	64 * \n(\table), %\class\n
	.endif
.endm

.macro vector_advance class, n, table
	.ifc	\class, xmm
	paddq	64 * 32(\table), %xmm\n
	.else
	vpaddq	64 * 32(\table), %\class\n, %\class\n
	.endif
.endm

.macro each_vector op, class, count, table
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, \
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	.if	\n < \count
	\op	\class, \n, \table
	.endif
	.endr
.endm

/* Runs EDI rounds. @table is a register that points to vector_table. */
.macro vector_rounds class, count, table
	xor	%edx, %edx
	xor	%ebx, %ebx
	each_vector vector_load, \class, \count, \table
1:	inc	%ebx
	each_vector vector_advance, \class, \count, \table
	.ifc	\class, zmm
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	lea	MASK_PATTERN(\n)(%ebx), %ecx
	kmovd	%ecx, %k\n
	.endr
	.endif
	mov	$1, %edx
	mov	$ROUND - 1, %ecx
2:	dec	%ecx
	jnz	2b
	xor	%edx, %edx
	dec	%edi
	jnz	1b
.endm
