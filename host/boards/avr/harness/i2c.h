/* Chips on simavr's I2C bus. Each is a file of registers; a PCA9685 also has rules of its own. */
#ifndef I2C_H
#define I2C_H

#include <simavr/avr_twi.h>

enum bus_state { BUS_WORKING, BUS_UNANSWERED, BUS_STUCK };
enum { MOST_I2C_CHIPS = 128, I2C_REGISTERS = 256 };

typedef struct {
    uint8_t address, is_pca9685, pointer;
    uint8_t registers[I2C_REGISTERS], at_power_on[I2C_REGISTERS];
    uint8_t latched[I2C_REGISTERS]; /* what a read gives, so that no value changes between its bytes */
} i2c_chip;

typedef struct {
    avr_twi_t *twi;
    avr_irq_t *answer;
    i2c_chip chips[MOST_I2C_CHIPS], *selected;
    int chip_count, has_pointer;
    enum bus_state state;
} i2c_bus;

void i2c_open(i2c_bus *bus, avr_t *avr);
i2c_chip *i2c_add(i2c_bus *bus, uint8_t address, const uint8_t *at_power_on);
i2c_chip *i2c_add_pca9685(i2c_bus *bus, uint8_t address);
void i2c_power_on(i2c_bus *bus);
/* In ticks of the chip's clock. A width of 0 is no pulse. */
uint32_t pca9685_width(const i2c_chip *chip, int channel);

#endif
