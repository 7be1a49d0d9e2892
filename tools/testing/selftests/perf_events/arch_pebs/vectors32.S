/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The vector workload as a 32-bit program. It uses XMM without arguments, YMM
 * with one, and ZMM and the mask registers with two.
 */
#include "vectors.inc"

#define ROUNDS		60
#define NR_EXIT		1

	.section .rodata
	vector_table
classes:
	.long	0, xmm, ymm, zmm

	.text
	.globl	_start
_start:
	xor	%edx, %edx
	mov	$vector_table, %esi
	mov	$ROUNDS, %edi
	pop	%eax
	jmp	*classes(, %eax, 4)

	.irp	class, xmm, ymm, zmm
\class:
	vector_rounds \class, 8, %esi
	mov	$NR_EXIT, %eax
	xor	%ebx, %ebx
	int	$0x80
	.endr

	.section .note.GNU-stack, "", @progbits
