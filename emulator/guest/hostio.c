// SPDX-License-Identifier: GPL-2.0
/*
 * hostio stdout|stderr|disk: copy standard input to the host.
 *
 * The emulator writes two parallel ports and one ATA disk to files. Polling them
 * from user space needs no driver and raises no interrupt to disturb a profile.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/io.h>
#include <unistd.h>

enum { LPT1 = 0x378, LPT2 = 0x278 };
enum { LPT_DATA = 0, LPT_CONTROL = 2 };
enum { LPT_STROBE = 0x01, LPT_ONLINE = 0x0c };

enum {
	ATA_DATA = 0x170,
	ATA_COUNT = 0x172,
	ATA_LBA_LOW,
	ATA_LBA_MID,
	ATA_LBA_HIGH,
	ATA_DEVICE,
	ATA_COMMAND,
	ATA_STATUS = ATA_COMMAND,
	ATA_CONTROL = 0x376,
};

enum { ATA_ERROR = 0x01, ATA_BUSY = 0x80 };
enum { ATA_NO_IRQ = 0x02, ATA_WRITE = 0x30, ATA_USE_LBA = 0xe0 };
enum { SECTOR_SIZE = 512 };

static void to_port(unsigned short port)
{
	unsigned char text[BUFSIZ];
	ssize_t length;

	outb(LPT_ONLINE, port + LPT_CONTROL);
	while ((length = read(STDIN_FILENO, text, sizeof(text))) > 0) {
		for (ssize_t i = 0; i < length; i++) {
			outb(text[i], port + LPT_DATA);
			outb(LPT_ONLINE | LPT_STROBE, port + LPT_CONTROL);
			outb(LPT_ONLINE, port + LPT_CONTROL);
		}
	}
}

static void wait_for_disk(void)
{
	while (inb(ATA_STATUS) & ATA_BUSY)
		;
	if (inb(ATA_STATUS) & ATA_ERROR)
		errx(1, "the result disk is full");
}

static void to_disk(void)
{
	unsigned char sector[SECTOR_SIZE];

	outb(ATA_NO_IRQ, ATA_CONTROL);
	for (unsigned int lba = 0; fread(sector, 1, sizeof(sector), stdin); lba++) {
		outb(ATA_USE_LBA | lba >> 24, ATA_DEVICE);
		outb(1, ATA_COUNT);
		outb(lba, ATA_LBA_LOW);
		outb(lba >> 8, ATA_LBA_MID);
		outb(lba >> 16, ATA_LBA_HIGH);
		outb(ATA_WRITE, ATA_COMMAND);
		wait_for_disk();
		outsl(ATA_DATA, sector, sizeof(sector) / 4);
		wait_for_disk();
	}
}

int main(int argc, char **argv)
{
	const char *to = argc == 2 ? argv[1] : "";

	if (iopl(3))
		err(1, "iopl");

	if (!strcmp(to, "stdout"))
		to_port(LPT1);
	else if (!strcmp(to, "stderr"))
		to_port(LPT2);
	else if (!strcmp(to, "disk"))
		to_disk();
	else
		errx(2, "usage: hostio stdout|stderr|disk");
	return 0;
}
