// SPDX-License-Identifier: GPL-2.0
/* Process 1 of a 32-bit kernel, built with nolibc: which registers may be asked for. */
#include <linux/perf_event.h>

static int error_of(int bit, int simd_regs_enabled, int user)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.sample_period = 1000000,
		.sample_type = user ? PERF_SAMPLE_REGS_USER : PERF_SAMPLE_REGS_INTR,
		.sample_regs_user = user ? 1ULL << bit : 0,
		.sample_regs_intr = user ? 0 : 1ULL << bit,
		.sample_simd_regs_enabled = simd_regs_enabled,
		.disabled = 1,
	};
	int fd = my_syscall5(__NR_perf_event_open, &attr, 0, -1, -1, 0);

	return fd < 0 ? -fd : close(fd);
}

/* printf() would need a 32-bit libgcc. */
static void report(int layout, int bit, int error)
{
	const char *words[] = { "layout ", " bit ", " errno " };
	int values[] = { layout, bit, error };

	for (int i = 0; i < 3; i++) {
		fputs(words[i], stdout);
		fputs(itoa(values[i]), stdout);
	}
	putchar('\n');
}

int main(void)
{
	for (int layout = 0; layout < 2; layout++)
		for (int user = 0; user < 2; user++)
			for (int bit = 0; bit < 64; bit++)
				report(layout, bit, error_of(bit, layout, user));

	/* Let the console drain. */
	sleep(1);
	return reboot(LINUX_REBOOT_CMD_RESTART);
}
