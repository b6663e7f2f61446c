#include "pca9685.h"

#include <string.h>

enum { MODE1 = 0x00, FIRST_CHANNEL = 0x06, ALL_CHANNELS = 0xFA, PRESCALE = 0xFE };
enum { SLEEP = 0x10, AUTO_INCREMENT = 0x20, ALWAYS = 0x10 };
enum { ON_LOW, ON_HIGH, OFF_LOW, OFF_HIGH, CHANNEL_BYTES };
enum { CHANNELS = 16, COUNTS = 4096 };

static void store(pca9685 *chip, uint8_t reg, uint8_t value)
{
    if (reg >= ALL_CHANNELS && reg < ALL_CHANNELS + CHANNEL_BYTES) {
        for (int channel = 0; channel < CHANNELS; channel++)
            chip->registers[FIRST_CHANNEL + CHANNEL_BYTES * channel + reg - ALL_CHANNELS] = value;
    } else if (reg != PRESCALE || chip->registers[MODE1] & SLEEP) {
        chip->registers[reg] = value;
    }
}

static uint8_t next_register(pca9685 *chip)
{
    return chip->registers[MODE1] & AUTO_INCREMENT ? chip->pointer++ : chip->pointer;
}

static void on_message(avr_irq_t *irq, uint32_t value, void *param)
{
    pca9685 *chip = param;
    avr_twi_msg_t message = ((avr_twi_msg_irq_t){.u.v = value}).u.twi;
    if (message.msg & TWI_COND_STOP || chip->bus != BUS_WORKING) {
        chip->selected = 0;
    } else if (message.msg & TWI_COND_START) {
        chip->selected = message.addr >> 1 == chip->address;
        chip->has_pointer = 0;
    }
    if (!chip->selected)
        return;
    if (message.msg & TWI_COND_READ) {
        avr_raise_irq(chip->answer, avr_twi_irq_msg(TWI_COND_READ, message.addr, chip->registers[next_register(chip)]));
        return;
    }
    if (message.msg & TWI_COND_WRITE) {
        if (chip->has_pointer)
            store(chip, next_register(chip), message.data);
        else
            chip->pointer = message.data;
        chip->has_pointer = 1;
    }
    avr_raise_irq(chip->answer, avr_twi_irq_msg(TWI_COND_ACK, message.addr, 1));
}

static void on_control_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param)
{
    pca9685 *chip = param;
    uint8_t done = 1 << chip->twi->twi.raised.bit;
    /* simavr 1.6 leaves TWINT set when the program clears it, so a program that polls would not wait for the bus. */
    if (value & done)
        avr->data[address] &= ~done;
    /* On a bus that is held low, nothing that the master starts ever ends. */
    if (chip->bus == BUS_STUCK) {
        for (avr_cycle_timer_slot_p slot = avr->cycle_timers.timer; slot; slot = slot->next) {
            if (slot->param == chip->twi) {
                avr_cycle_timer_cancel(avr, slot->timer, slot->param);
                break;
            }
        }
    }
}

void pca9685_attach(pca9685 *chip, avr_t *avr, uint8_t address)
{
    chip->address = address;
    chip->answer = avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_message, chip);
    for (avr_io_t *io = avr->io_port; io; io = io->next) {
        if (!strcmp(io->kind, "twi"))
            chip->twi = (avr_twi_t *)io;
    }
    avr_register_io_write(avr, chip->twi->r_twcr, on_control_write, chip);
    pca9685_power_on(chip);
}

void pca9685_power_on(pca9685 *chip)
{
    memset(chip->registers, 0, sizeof chip->registers);
    chip->registers[MODE1] = SLEEP | 0x01;
    chip->registers[PRESCALE] = 0x1E;
    store(chip, ALL_CHANNELS + OFF_HIGH, ALWAYS);
    chip->selected = 0;
}

uint32_t pca9685_width(const pca9685 *chip, int channel)
{
    const uint8_t *times = &chip->registers[FIRST_CHANNEL + CHANNEL_BYTES * channel];
    if (chip->registers[MODE1] & SLEEP || (times[ON_HIGH] | times[OFF_HIGH]) & ALWAYS)
        return 0;
    unsigned on = times[ON_LOW] | times[ON_HIGH] << 8, off = times[OFF_LOW] | times[OFF_HIGH] << 8;
    return (off - on) % COUNTS * (chip->registers[PRESCALE] + 1);
}

uint32_t pca9685_period(const pca9685 *chip)
{
    return COUNTS * (chip->registers[PRESCALE] + 1);
}
