/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload whose functions have one call site each and no stack frame. An
 * address thus implies its whole call chain, and the contents of the stack.
 */
#ifndef ARCH_PEBS_LATE_STACK_H
#define ARCH_PEBS_LATE_STACK_H

#include "workload.h"

#define QUOTE(text)		#text
#define EXPAND_AND_QUOTE(macro)	QUOTE(macro)

struct function {
	__u64 start, end, return_address;
};

extern const struct function functions[], functions_end[];
extern const char call_tree_end[], raises_breakpoint[], raises_debug_trap[];
extern const char trap_handler[], trap_restorer[], trap_restorer_end[];

/*
 * Each of @round_count rounds makes the system call @syscall_nr twice, with the
 * first three arguments, and with @raise_signals takes SIGTRAP twice. R8 to R10,
 * BX and BP hold REG_PATTERN() meanwhile.
 */
void call_tree(long fd, void *buffer, long size, long syscall_nr, long raise_signals,
	       long round_count);

#define LOAD_PATTERN(reg, index) \
	"	movabs $" EXPAND_AND_QUOTE(REG_PATTERN(index)) ", %" #reg "\n"

asm(".macro begin_function name\n"
"	.pushsection .data.rel.ro\n"
"	.quad \\name, \\name\\()_end, \\name\\()_return\n"
"	.popsection\n"
"\\name:\n"
".endm\n"
".macro end_function name\n"
"	ret\n"
"\\name\\()_end:\n"
".endm\n"
".macro call_function name\n"
"	call \\name\n"
"\\name\\()_return:\n"
".endm\n"
".macro leaf name, nop_count, code:vararg\n"
"	begin_function \\name\n"
"	.fill \\nop_count, 1, 0x90\n"
"	\\code\n"
"	end_function \\name\n"
".endm\n"
".macro caller name, first, second\n"
"	begin_function \\name\n"
"	call_function \\first\n"
"	call_function \\second\n"
"	end_function \\name\n"
".endm\n"
".macro make_syscall\n"
"	mov %r12, %rax\n"
"	syscall\n"
".endm\n"

".pushsection .data.rel.ro\n"
"	.balign 8\n"
"functions:\n"
".popsection\n"
".pushsection .text\n"
"call_tree:\n"
"	.irp reg, rbx, rbp, r12, r13, r14; push %\\reg; .endr\n"
"	mov %rcx, %r12\n"
"	mov %r8, %r13\n"
"	mov %r9, %r14\n"
	LOAD_PATTERN(rbx, 1) LOAD_PATTERN(rbp, 6)
	LOAD_PATTERN(r8, 16) LOAD_PATTERN(r9, 17) LOAD_PATTERN(r10, 18)
"1:	call_function left\n"
"	call_function right\n"
"	test %r13, %r13\n"
"	jz 2f\n"
"	call_function raises_signals\n"
"2:	dec %r14\n"
"	jnz 1b\n"
"	.irp reg, r14, r13, r12, rbp, rbx; pop %\\reg; .endr\n"
"	ret\n"
"call_tree_end:\n"

/* The second callee overwrites the return address of the first at once. */
"	caller left, left_short, left_inner\n"
"	caller left_inner, left_long, left_syscall\n"
"	caller right, right_inner, right_syscall\n"
"	caller right_inner, right_short, right_long\n"
"	leaf left_short, 10\n"
"	leaf left_long, 150\n"
"	leaf left_syscall, 20, make_syscall\n"
"	leaf right_short, 30\n"
"	leaf right_long, 300\n"
"	leaf right_syscall, 20, make_syscall\n"

/* INT3 enters the kernel on the entry stack, and INT1 on an IST stack. */
"	caller raises_signals, raises_breakpoint, raises_debug_trap\n"
"	leaf raises_breakpoint, 20, int3\n"
"	leaf raises_debug_trap, 20, .byte 0xf1\n"
"trap_handler:\n"
"	.fill 20, 1, 0x90\n"
"	ret\n"
"trap_restorer:\n"
"	mov $" EXPAND_AND_QUOTE(SYS_rt_sigreturn) ", %eax\n"
"	syscall\n"
"	ud2\n"
"trap_restorer_end:\n"
".popsection\n"
".pushsection .data.rel.ro\n"
"functions_end:\n"
".popsection");

#endif /* ARCH_PEBS_LATE_STACK_H */
