/* A PCA9685 servo driver on simavr's I2C bus. */
#ifndef PCA9685_H
#define PCA9685_H

#include <simavr/avr_twi.h>

enum bus_state { BUS_WORKING, BUS_UNANSWERED, BUS_STUCK };

typedef struct {
    avr_twi_t *twi;
    avr_irq_t *answer;
    uint8_t address, selected, has_pointer, pointer;
    uint8_t registers[256];
    enum bus_state bus;
} pca9685;

void pca9685_attach(pca9685 *chip, avr_t *avr, uint8_t address);
void pca9685_power_on(pca9685 *chip);
/* In ticks of the chip's clock. A width of 0 is no pulse. */
uint32_t pca9685_width(const pca9685 *chip, int channel);
uint32_t pca9685_period(const pca9685 *chip);

#endif
