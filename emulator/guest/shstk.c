// SPDX-License-Identifier: GPL-2.0
/*
 * LD_PRELOAD=./shstk.so PROGRAM: run a program on a shadow stack.
 *
 * Debian builds glibc without shadow stack support, so its tunable does nothing,
 * and longjmp(), swapcontext() or an exception will crash the program.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <string.h>
#include <sys/syscall.h>

enum { ARCH_SHSTK_ENABLE = 0x5001, ARCH_SHSTK_SHSTK = 1 };

typedef int start_main_t(void *main, int argc, char **argv, void *init, void *fini,
			 void *rtld_fini, void *stack_end);

start_main_t __libc_start_main;

/* The shadow stack starts empty, so only a function that never returns can enable it. */
int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini,
		      void *rtld_fini, void *stack_end)
{
	start_main_t *start_main = dlsym(RTLD_NEXT, "__libc_start_main");
	long result = SYS_arch_prctl;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"((long)ARCH_SHSTK_ENABLE), "S"((long)ARCH_SHSTK_SHSTK)
		     : "rcx", "r11", "memory");
	if (result)
		errx(1, "no shadow stack: %s", strerror((int)-result));
	return start_main(main, argc, argv, init, fini, rtld_fini, stack_end);
}
