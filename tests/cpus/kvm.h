/* SPDX-License-Identifier: GPL-2.0 */
/* A KVM guest that runs a few bytes of real-mode code. */
#ifndef CPUS_KVM_H
#define CPUS_KVM_H

#include <fcntl.h>
#include <linux/kvm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "harness.h"

/*
 * In a guest, the hardware would take the buffer's address for a guest-physical
 * one. So the guest has memory at every address that the host has.
 */
#define GUEST_SIZE		(2UL << 30)

struct guest {
	int kvm, vcpu;
	unsigned char *memory;
	struct kvm_run *run;
	struct {
		struct kvm_cpuid2 header;
		struct kvm_cpuid_entry2 entries[256];
	} cpuid;
};

static int control(int fd, unsigned long request, void *arg)
{
	int ret = ioctl(fd, request, arg);

	CHECK(ret >= 0, "request %#lx: %m", request);
	return ret;
}

static void create_guest(struct guest *g, const unsigned char *code, size_t size)
{
	struct kvm_userspace_memory_region region = { .memory_size = GUEST_SIZE };
	struct kvm_regs regs = { .rflags = 2 };
	struct kvm_sregs sregs;
	int vm;

	g->kvm = open("/dev/kvm", O_RDWR);
	CHECK(g->kvm >= 0, "/dev/kvm: %m");
	vm = control(g->kvm, KVM_CREATE_VM, NULL);

	g->memory = mmap(NULL, GUEST_SIZE, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	CHECK(g->memory != MAP_FAILED, "%m");
	memcpy(g->memory, code, size);
	region.userspace_addr = (__u64)g->memory;
	control(vm, KVM_SET_USER_MEMORY_REGION, &region);

	g->vcpu = control(vm, KVM_CREATE_VCPU, NULL);
	g->run = mmap(NULL, sizeof(*g->run), PROT_READ | PROT_WRITE, MAP_SHARED, g->vcpu, 0);
	CHECK(g->run != MAP_FAILED, "%m");

	g->cpuid.header.nent = ARRAY_SIZE(g->cpuid.entries);
	control(g->kvm, KVM_GET_SUPPORTED_CPUID, &g->cpuid);
	control(g->vcpu, KVM_SET_CPUID2, &g->cpuid);

	control(g->vcpu, KVM_GET_SREGS, &sregs);
	sregs.cs.base = 0;
	sregs.cs.selector = 0;
	control(g->vcpu, KVM_SET_SREGS, &sregs);
	control(g->vcpu, KVM_SET_REGS, &regs);
}

#define RUN_GUEST(g)	SYSCALL(ioctl, (g)->vcpu, KVM_RUN, 0)

#endif
