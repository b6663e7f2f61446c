#include "pins.h"

#include <math.h>
#include <simavr/sim_time.h>
#include <stdlib.h>
#include <string.h>

/* An HC-SR04 needs a trigger of 10 us, sends its burst before it raises ECHO, and may be asked every 60 ms. */
enum { TRIGGER_US = 10, BURST_US = 460, SONAR_REST_US = 58000 };
enum { LONGEST_SERVO_FRAME_US = 32000, LONGEST_PWM_PERIOD_US = 2500 };

static void drive(pin *p, int high)
{
    avr_ioport_t *port = p->port;
    port->external.pull_mask |= 1 << p->bit;
    port->external.pull_value = (port->external.pull_value & ~(1 << p->bit)) | high << p->bit;
    avr_raise_irq(port->io.irq + p->bit, high);
}

static int is_output(const pin *p)
{
    return p->avr->data[p->port->r_ddr] >> p->bit & 1;
}

static avr_cycle_count_t toggle_echo(avr_t *avr, avr_cycle_count_t now, void *param)
{
    pin *trigger = param;
    drive(trigger->echo, !trigger->echo->is_high);
    return trigger->echo->is_high ? now + trigger->echo_cycles : 0;
}

static void on_edge(avr_irq_t *irq, uint32_t value, void *param)
{
    pin *p = param;
    const avr_cycle_count_t now = p->avr->cycle;
    if (p->is_high == (value & 1))
        return;
    p->is_high = value & 1;
    if (p->is_high) {
        p->period = p->rise ? now - p->rise : 0;
        p->rise = now;
        return;
    }
    p->earlier_width = pin_is_pulsing(p) ? p->width : now - p->rise;
    p->fall = now;
    p->width = now - p->rise;
    if (p->echo && is_output(p) && p->width >= avr_usec_to_cycles(p->avr, TRIGGER_US) && now > p->busy_until) {
        p->busy_until = now + avr_usec_to_cycles(p->avr, SONAR_REST_US);
        avr_cycle_timer_register_usec(p->avr, BURST_US, toggle_echo, p);
    }
}

pin *pin_find(pin *pins, avr_t *avr, int number)
{
    pin *p = &pins[number];
    for (avr_io_t *io = avr->io_port; io && !p->port; io = io->next) {
        if (io->irq_ioctl_get == AVR_IOCTL_IOPORT_GETIRQ(number / 8)) {
            *p = (pin){.avr = avr, .port = (avr_ioport_t *)io, .bit = number % 8};
            avr_irq_register_notify(io->irq + p->bit, on_edge, p);
        }
    }
    return p->port ? p : NULL;
}

void pin_forget_edges(pin *p)
{
    p->rise = p->fall = p->width = p->period = p->is_high = 0;
}

/* A switch to ground. An open one reads high only if the program has turned the pull-up on. */
void pin_set_switch(pin *p, int closed)
{
    avr_ioport_t *port = p->port;
    port->external.pull_mask = (port->external.pull_mask & ~(1 << p->bit)) | closed << p->bit;
    avr_raise_irq(port->io.irq + p->bit, !closed && p->avr->data[port->r_port] >> p->bit & 1);
}

/* Going forward, the first channel leads: 00, 10, 11, 01. */
static void show_place(pin *first)
{
    drive(first, (first->place + 1) >> 1 & 1);
    if (first->second)
        drive(first->second, first->place >> 1 & 1);
}

static avr_cycle_count_t next_edge(avr_t *avr, avr_cycle_count_t now, void *param)
{
    pin *first = param;
    const long way = lround(first->goal) - first->place;
    if (!way)
        return 0;
    first->place += way > 0 ? 1 : -1;
    show_place(first);
    return now + first->edge_cycles;
}

void pin_turn_encoder(pin *first, pin *second, double counts, avr_cycle_count_t cycles)
{
    first->second = second;
    first->goal += 2 * counts;
    first->edge_cycles = cycles / (labs(lround(first->goal) - first->place) + 1) + 1;
    show_place(first);
    avr_cycle_timer_register(first->avr, first->edge_cycles, next_edge, first);
}

void pin_set_echo(pin *trigger, pin *echo, avr_cycle_count_t cycles)
{
    trigger->echo = echo;
    trigger->echo_cycles = cycles;
    drive(echo, echo->is_high);
}

int pin_is_pulsing(const pin *p)
{
    return p->fall && is_output(p) && p->avr->cycle - p->fall < avr_usec_to_cycles(p->avr, LONGEST_SERVO_FRAME_US);
}

/* A servo follows each pulse from the moment that it ends. This is the mean of what it followed in the last cycles. */
double pin_mean_width(const pin *p, avr_cycle_count_t cycles)
{
    const avr_cycle_count_t since = p->avr->cycle - p->fall;
    const double share = since < cycles ? (double)since / cycles : 1;
    return pin_is_pulsing(p) ? share * p->width + (1 - share) * p->earlier_width : 0;
}

double pin_duty(const pin *p)
{
    const avr_cycle_count_t longest = avr_usec_to_cycles(p->avr, LONGEST_PWM_PERIOD_US);
    if (!is_output(p))
        return 0;
    if (p->period && p->period < longest && p->avr->cycle - p->rise < longest)
        return fmin(1, (double)p->width / p->period);
    return p->is_high;
}
