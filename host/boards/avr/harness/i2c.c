#include "i2c.h"

#include <string.h>

/* Of the PCA9685. */
enum { MODE1 = 0x00, FIRST_CHANNEL = 0x06, ALL_CHANNELS = 0xFA, PRESCALE = 0xFE };
enum { SLEEP = 0x10, AUTO_INCREMENT = 0x20, ALWAYS = 0x10 };
enum { ON_LOW, ON_HIGH, OFF_LOW, OFF_HIGH, CHANNEL_BYTES };
enum { CHANNELS = 16, COUNTS = 4096 };

static void store(i2c_chip *chip, uint8_t reg, uint8_t value)
{
    if (chip->is_pca9685 && reg >= ALL_CHANNELS && reg < ALL_CHANNELS + CHANNEL_BYTES) {
        for (int channel = 0; channel < CHANNELS; channel++)
            chip->registers[FIRST_CHANNEL + CHANNEL_BYTES * channel + reg - ALL_CHANNELS] = value;
    } else if (!chip->is_pca9685 || reg != PRESCALE || chip->registers[MODE1] & SLEEP) {
        chip->registers[reg] = value;
    }
}

static uint8_t next_register(i2c_chip *chip)
{
    return !chip->is_pca9685 || chip->registers[MODE1] & AUTO_INCREMENT ? chip->pointer++ : chip->pointer;
}

static void select_chip(i2c_bus *bus, uint8_t address)
{
    bus->selected = NULL;
    bus->has_pointer = 0;
    for (i2c_chip *chip = bus->chips; chip < bus->chips + bus->chip_count; chip++) {
        if (chip->address == address) {
            bus->selected = chip;
            memcpy(chip->latched, chip->registers, I2C_REGISTERS);
        }
    }
}

static void on_message(avr_irq_t *irq, uint32_t value, void *param)
{
    i2c_bus *bus = param;
    avr_twi_msg_t message = ((avr_twi_msg_irq_t){.u.v = value}).u.twi;
    if (message.msg & TWI_COND_STOP || bus->state != BUS_WORKING)
        bus->selected = NULL;
    else if (message.msg & TWI_COND_START)
        select_chip(bus, message.addr >> 1);
    i2c_chip *chip = bus->selected;
    if (!chip)
        return;
    if (message.msg & TWI_COND_READ) {
        avr_raise_irq(bus->answer, avr_twi_irq_msg(TWI_COND_READ, message.addr, chip->latched[next_register(chip)]));
        return;
    }
    if (message.msg & TWI_COND_WRITE) {
        if (bus->has_pointer)
            store(chip, next_register(chip), message.data);
        else
            chip->pointer = message.data;
        bus->has_pointer = 1;
    }
    avr_raise_irq(bus->answer, avr_twi_irq_msg(TWI_COND_ACK, message.addr, 1));
}

static void on_control_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param)
{
    i2c_bus *bus = param;
    uint8_t done = 1 << bus->twi->twi.raised.bit;
    /* simavr 1.6 leaves TWINT set when the program clears it, so a program that polls would not wait for the bus. */
    if (value & done)
        avr->data[address] &= ~done;
    /* On a bus that is held low, nothing that the master starts ever ends. */
    if (bus->state == BUS_STUCK) {
        for (avr_cycle_timer_slot_p slot = avr->cycle_timers.timer; slot; slot = slot->next) {
            if (slot->param == bus->twi) {
                avr_cycle_timer_cancel(avr, slot->timer, slot->param);
                break;
            }
        }
    }
}

void i2c_open(i2c_bus *bus, avr_t *avr)
{
    for (avr_io_t *io = avr->io_port; io; io = io->next) {
        if (!strcmp(io->kind, "twi"))
            bus->twi = (avr_twi_t *)io;
    }
    if (!bus->twi)
        return;
    bus->answer = avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_message, bus);
    avr_register_io_write(avr, bus->twi->r_twcr, on_control_write, bus);
}

i2c_chip *i2c_add(i2c_bus *bus, uint8_t address, const uint8_t *at_power_on)
{
    i2c_chip *chip = &bus->chips[bus->chip_count++];
    chip->address = address;
    memcpy(chip->at_power_on, at_power_on, I2C_REGISTERS);
    memcpy(chip->registers, at_power_on, I2C_REGISTERS);
    return chip;
}

i2c_chip *i2c_add_pca9685(i2c_bus *bus, uint8_t address)
{
    uint8_t at_power_on[I2C_REGISTERS] = {[MODE1] = SLEEP | 0x01, [PRESCALE] = 0x1E};
    for (int channel = 0; channel < CHANNELS; channel++)
        at_power_on[FIRST_CHANNEL + CHANNEL_BYTES * channel + OFF_HIGH] = ALWAYS;
    i2c_chip *chip = i2c_add(bus, address, at_power_on);
    chip->is_pca9685 = 1;
    return chip;
}

void i2c_power_on(i2c_bus *bus)
{
    for (i2c_chip *chip = bus->chips; chip < bus->chips + bus->chip_count; chip++)
        memcpy(chip->registers, chip->at_power_on, I2C_REGISTERS);
    bus->selected = NULL;
}

uint32_t pca9685_width(const i2c_chip *chip, int channel)
{
    const uint8_t *times = &chip->registers[FIRST_CHANNEL + CHANNEL_BYTES * channel];
    if (chip->registers[MODE1] & SLEEP || (times[ON_HIGH] | times[OFF_HIGH]) & ALWAYS)
        return 0;
    unsigned on = times[ON_LOW] | times[ON_HIGH] << 8, off = times[OFF_LOW] | times[OFF_HIGH] << 8;
    return (off - on) % COUNTS * (chip->registers[PRESCALE] + 1);
}
