// SPDX-License-Identifier: GPL-2.0
/*
 * User call chains from the shadow stack.
 *
 * A shadow stack is the array of a task's return addresses, innermost first:
 *
 *	 top ->	+--------------------+
 *		| outermost return   |
 *		| ...                |
 *		| signal token       |	bit 63 and the interrupted code's SSP
 *		| signal restorer    |
 *		| ...                |
 *	 SSP ->	| innermost return   |
 *		+--------------------+
 *
 * It is user memory like any other: it may be absent, and may hold anything.
 *
 * Only the current SSP is used. A PEBS record has an earlier one, but the task
 * may have overwritten any slot since, and nothing shows whether it has.
 */

#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sysctl.h>
#include <linux/uaccess.h>

#include <asm/prctl.h>

#include "perf_event.h"

#define SLOT_SIZE	sizeof(u64)
#define SIGNAL_TOKEN	BIT_ULL(63)

static int sysctl_shadow_stack __read_mostly = 1;

static bool use_shadow_stack(void)
{
	return current->thread.features & ARCH_SHSTK_SHSTK && READ_ONCE(sysctl_shadow_stack);
}

/* Whether @ssp is in the stack that the kernel gave this thread. */
static __always_inline bool on_own_stack(unsigned long ssp)
{
	return ssp - current->thread.shstk.base <= current->thread.shstk.size;
}

/*
 * The kernel does not track a stack from map_shadow_stack(), nor the parent's
 * after vfork(). Returns @ssp if there is no shadow stack there.
 */
static unsigned long mapped_stack_top(unsigned long ssp)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	guard(irqsave)();
	guard(rcu)();

	if (ssp >= TASK_SIZE_MAX)
		return ssp;

	/* A lookup could wait forever for an update that it has interrupted. */
	if (rwsem_is_locked(&mm->mmap_lock))
		return PAGE_ALIGN(ssp);

	vma = vma_lookup(mm, ssp);
	if (!vma || !(vma->vm_flags & VM_SHADOW_STACK))
		return ssp;

	return max(READ_ONCE(vma->vm_end), ssp);
}

static __always_inline unsigned long stack_top(unsigned long ssp)
{
	if (unlikely(!on_own_stack(ssp)))
		return mapped_stack_top(ssp);

	return current->thread.shstk.base + current->thread.shstk.size;
}

/* Returns the number of slots that were present. */
static __always_inline unsigned long read_slots(u64 *dst, unsigned long ssp, unsigned long nr)
{
	unsigned long size = nr * SLOT_SIZE;

	return (size - __copy_from_user_inatomic(dst, (void __user *)ssp, size)) / SLOT_SIZE;
}

static __always_inline u64 or_of_eight(const u64 *slot)
{
	return slot[0] | slot[1] | slot[2] | slot[3] | slot[4] | slot[5] | slot[6] | slot[7];
}

static __always_inline bool has_tokens(const u64 *slot, unsigned long nr)
{
	u64 all = 0;

	if (nr < 8) {
		while (nr)
			all |= slot[--nr];
	} else {
		const u64 *last = slot + nr - 8;

		/* The last eight may overlap those before them. */
		for (all = or_of_eight(last); slot < last; slot += 8)
			all |= or_of_eight(slot);
	}

	return all & SIGNAL_TOKEN;
}

static __always_inline unsigned long slots_wanted(struct perf_callchain_entry_ctx *ctx,
						  unsigned long ssp, unsigned long top)
{
	return min_t(unsigned long, (top - ssp) / SLOT_SIZE, ctx->max_stack - ctx->nr);
}

/*
 * Signal tokens are not return addresses, and would pass for kernel addresses
 * or context marks. A mapped stack may end short of its last page's end, where
 * nothing was ever written.
 */
static void store_filtered(struct perf_callchain_entry_ctx *ctx,
			   unsigned long ssp, unsigned long top)
{
	unsigned long wanted, nr, i;

	/* A token comes with a restorer, so anything beyond this is forged. */
	top = min(top, ssp + 2 * ctx->max_stack * SLOT_SIZE);

	do {
		u64 *slot = ctx->entry->ip + ctx->entry->nr;

		wanted = slots_wanted(ctx, ssp, top);
		nr = read_slots(slot, ssp, wanted);
		for (i = 0; i < nr; i++) {
			if (!slot[i])
				return;
			if (!(slot[i] & SIGNAL_TOKEN))
				perf_callchain_store(ctx, slot[i]);
		}
		ssp += nr * SLOT_SIZE;
	} while (nr && nr == wanted);
}

/* The usual case needs no work per frame beyond the copy. */
static __always_inline bool store_plain(struct perf_callchain_entry_ctx *ctx,
					unsigned long ssp, unsigned long top)
{
	u64 *slot = ctx->entry->ip + ctx->entry->nr;
	unsigned long nr = read_slots(slot, ssp, slots_wanted(ctx, ssp, top));

	if (unlikely(has_tokens(slot, nr)))
		return false;

	ctx->entry->nr += nr;
	ctx->nr += nr;

	return true;
}

static __always_inline void store_slots(struct perf_callchain_entry_ctx *ctx,
					unsigned long ssp, unsigned long top)
{
	if (unlikely(ctx->contexts_maxed))
		return;

	if (unlikely(!on_own_stack(ssp) || !store_plain(ctx, ssp, top)))
		store_filtered(ctx, ssp, top);
}

/*
 * Append current's user-mode callers. Returns false if it has no shadow stack
 * to take them from. Page faults must be disabled.
 */
bool x86_perf_callchain_shstk(struct perf_callchain_entry_ctx *ctx)
{
	unsigned long ssp;

	if (!use_shadow_stack())
		return false;

	/* It is 0 for a moment in execve() and arch_prctl(). */
	ssp = x86_perf_user_ssp();
	if (!ssp)
		return false;

	store_slots(ctx, ssp, stack_top(ssp));

	return true;
}

static struct ctl_table shstk_sysctls[] = {
	{
		.procname	= "perf_event_shadow_stack",
		.data		= &sysctl_shadow_stack,
		.maxlen		= sizeof(sysctl_shadow_stack),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init shstk_sysctl_init(void)
{
	register_sysctl_init("kernel", shstk_sysctls);

	return 0;
}
device_initcall(shstk_sysctl_init);
