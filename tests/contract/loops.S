/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A page-aligned table of LOOP_COUNT functions void NAME_loop_N(long branch_count),
 * LOOP_SIZE bytes each. The Makefile sets NAME to the stem of the file that it links.
 */
	.altmacro
	.macro define_loop name, index
	.type \name\()_loop_\index, @function
\name\()_loop_\index:
1:	dec %rdi
	jnz 1b
	ret
	.balign 16
	.size \name\()_loop_\index, 16
	.endm

	.text
	.balign 4096
	.globl loop_table
loop_table:
	.set index, 0
	.rept 128
	define_loop NAME, %index
	.set index, index + 1
	.endr

	.section .note.GNU-stack, "", @progbits
