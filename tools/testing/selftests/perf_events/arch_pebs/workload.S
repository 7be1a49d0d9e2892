/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of workload.h. R15 points to the current struct step. */
#include "vectors.inc"
#include "workload.h"

#define ARG(n)		(8 + 8 * (n))(%r15)
#define RESULT		40(%r15)
#define STEP_SIZE	48
#define VECTOR_STATE	0xe6	/* XSAVE components 1, 2 and 5 to 7 */

.macro label name
	.globl	\name
\name:
.endm

.macro next
	add	$STEP_SIZE, %r15
	jmp	*(%r15)
.endm

.macro begin_counting
	mov	ARG(0), %rcx
	mov	progress(%rip), %rax
.endm

.macro end_counting
	mov	%rax, progress(%rip)
	next
.endm

	.text
label workload_start
label run_steps
	.irp	reg, rbx, rbp, r12, r13, r14, r15
	push	%\reg
	.endr
	mov	%rsp, workload_sp(%rip)
	mov	%rdi, %r15
	jmp	*(%r15)

label step_end
	.irp	reg, r15, r14, r13, r12, rbp, rbx
	pop	%\reg
	.endr
	ret

label step_syscall
	mov	ARG(0), %rax
	mov	ARG(1), %rdi
	mov	ARG(2), %rsi
	mov	ARG(3), %rdx
	syscall
	mov	%rax, RESULT
	xor	%edx, %edx
	next

label step_tsc
	lfence
	rdtsc
	lfence
	shl	$32, %rdx
	or	%rdx, %rax
	mov	%rax, RESULT
	next

label step_repeat
	mov	ARG(0), %rcx
	imul	$-STEP_SIZE, %rcx
	mov	$STEP_SIZE, %esi
	decq	ARG(1)
	cmovz	%rsi, %rcx
	add	%rcx, %r15
	jmp	*(%r15)

label step_repeat_for
	rdtsc
	shl	$32, %rdx
	or	%rdx, %rax
	/* The first pass sets the deadline, in ARG(2). */
	mov	ARG(1), %rdx
	add	%rax, %rdx
	cmpq	$0, ARG(2)
	cmovne	ARG(2), %rdx
	mov	%rdx, ARG(2)
	imul	$-STEP_SIZE, ARG(0), %rcx
	mov	$STEP_SIZE, %esi
	cmp	%rdx, %rax
	cmovae	%rsi, %rcx
	add	%rcx, %r15
	jmp	*(%r15)

label step_spin
	begin_counting
	movabs	$REG_PATTERN(1), %rbx
	movabs	$REG_PATTERN(3), %rdx
	movabs	$REG_PATTERN(4), %rsi
	movabs	$REG_PATTERN(5), %rdi
	movabs	$REG_PATTERN(6), %rbp
	.irp	n, 8, 9, 10, 11, 12, 13, 14
	movabs	$REG_PATTERN(\n + 8), %r\n
	.endr
label spin_loop
	inc	%rax
	movq	%rax, %xmm0
	bt	$0, %eax
	dec	%rcx
label spin_branch
	jnz	spin_loop
label spin_done
	end_counting

label step_plain
	begin_counting
1:	inc	%rax
	dec	%rcx
label plain_branch
	jnz	1b
	end_counting

label step_descend
	begin_counting
	call	2f
	end_counting
	.set	depth, 1
	.rept	DESCEND_LEVELS
2:	xor	%ebx, %ebx
	rdsspq	%rbx
	mov	ARG(0), %rcx
	mov	$depth, %edx
1:	inc	%rax
	dec	%rcx
	jnz	1b
	xor	%edx, %edx
	call	2f
	ret
	.set	depth, depth + 1
	.endr
2:	ret

label step_trail
	begin_counting
	lea	.Lto2(%rip), %rsi
	lea	.Lto4(%rip), %rdi
.Lto6:	inc	%rax
.Lfrom0: call	.Lto0
.Lto3:	nop
.Lfrom4: call	*%rdi
.Lto5:	dec	%rcx
.Lfrom6: jnz	.Lto6
	end_counting
.Lto0:	nop
.Lfrom1: jmp	.Lto1
	int3
.Lto1:	nop
.Lfrom2: jmp	*%rsi
	int3
.Lto2:	nop
.Lfrom3: ret
.Lto4:	nop
.Lfrom5: ret

.macro accesses name, insn:vararg
label step_\name
	begin_counting
	mov	ARG(1), %rsi
	mov	ARG(2), %rdi
1:	inc	%rax
label \name\()_insn
	\insn
	add	%rdi, %rsi
	dec	%rcx
	jnz	1b
	end_counting
.endm

	accesses load, mov (%rsi), %rdx
	accesses chase, mov (%rsi), %rdi
	accesses store, mov %rax, (%rsi)

.macro vectors class, count
label step_\class
	mov	ARG(0), %rdi
	lea	vector_table(%rip), %rsi
	vector_rounds \class, \count, %rsi
	next
.endm

	vectors	xmm, 16
	vectors	ymm, 16
	vectors	zmm, 32

label step_init_vectors
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	xrstor	initial_state(%rip)
	next
label workload_end

	.section .rodata
	vector_table

	/* An XSAVE area with the default MXCSR and an empty header */
	.balign	64
initial_state:
	.zero	24
	.long	0x1f80
	.zero	4096 - 28

	.data
	.balign	8
label trail
	.irp	n, 0, 1, 2, 3, 4, 5, 6
	.quad	.Lfrom\n, .Lto\n
	.endr
label progress
	.quad	0
label workload_sp
	.quad	0

	.section .note.GNU-stack, "", @progbits
