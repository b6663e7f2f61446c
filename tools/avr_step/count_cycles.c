/* Runs an ATmega2560 image in simavr. Prints "cycle N" at each write to GPIOR0 and "byte N" at each to GPIOR1. */
#include <stdio.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

enum { GPIOR0 = 0x3E, GPIOR1 = 0x4A };

static void written(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
    if (address == GPIOR0)
        printf("cycle %llu\n", (unsigned long long)avr->cycle);
    else
        printf("byte %u\n", value);
}

int main(int count, char **arguments)
{
    static elf_firmware_t firmware;
    avr_t *avr = avr_make_mcu_by_name("atmega2560");
    if (count != 2 || elf_read_firmware(arguments[1], &firmware) != 0)
        return 1;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    avr_register_io_write(avr, GPIOR0, written, NULL);
    avr_register_io_write(avr, GPIOR1, written, NULL);
    while (avr->state != cpu_Done && avr->state != cpu_Crashed)
        avr_run(avr);
    return avr->state == cpu_Crashed;
}
