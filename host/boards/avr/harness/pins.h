/* What is wired to the pins of an AVR in simavr, where that is too quick for Python. A pin is 8 * its port's letter + its bit. */
#ifndef PINS_H
#define PINS_H

#include <simavr/avr_ioport.h>

enum { PIN_COUNT = 8 * ('L' + 1) };

typedef struct pin {
    avr_t *avr;
    avr_ioport_t *port;
    int bit;
    /* As an output. */
    int is_high;
    avr_cycle_count_t rise, fall, width, earlier_width, period;
    /* As a sonar's trigger. */
    struct pin *echo;
    avr_cycle_count_t echo_cycles, busy_until;
    /* As an encoder's first channel. Its place is in half counts, since the second channel has an edge between. */
    struct pin *second;
    double goal;
    long place;
    avr_cycle_count_t edge_cycles;
} pin;

/* Sets the pin up at its first use. NULL if the chip lacks its port. */
pin *pin_find(pin *pins, avr_t *avr, int number);
void pin_forget_edges(pin *p);
void pin_set_switch(pin *p, int closed);
void pin_turn_encoder(pin *first, pin *second, double counts, avr_cycle_count_t cycles);
void pin_set_echo(pin *trigger, pin *echo, avr_cycle_count_t cycles);
/* Whether it has had a pulse lately. */
int pin_is_pulsing(const pin *p);
double pin_mean_width(const pin *p, avr_cycle_count_t cycles);
double pin_duty(const pin *p);

#endif
