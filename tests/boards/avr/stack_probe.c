/* Takes an interrupt at the bottom of its deepest chain of calls, and prints how much stack that has used. */
#include <avr/interrupt.h>
#include <stdio.h>

#define FUNCTION static __attribute__((noinline, noclone)) void
#define PAINT 0xA5
#define USE_FRAME(bytes)                 \
    volatile uint8_t frame[bytes];       \
    for (uint16_t i = 0; i < bytes; i++) \
        frame[i] = 0

extern uint8_t __heap_start;
static volatile uint8_t interrupted;

__attribute__((constructor)) static void paint(void)
{
    for (volatile uint8_t *byte = &__heap_start; byte < (uint8_t *)SP; byte++)
        *byte = PAINT;
}

__attribute__((destructor)) static void report(void)
{
    const uint8_t *byte = &__heap_start;
    while (*byte == PAINT)
        byte++;
    printf("%u\n", RAMEND + 1 - (uint16_t)byte);
}

FUNCTION handle(void)
{
    USE_FRAME(9);
    interrupted = 1;
}

ISR(TIMER0_OVF_vect)
{
    handle();
}

ISR(TIMER2_OVF_vect) /* shallower, and interrupts do not nest */
{
    interrupted = 1;
}

FUNCTION bottom(void)
{
    USE_FRAME(FRAME_BYTES);
    TIMSK0 = _BV(TOIE0);
    TCCR0B = _BV(CS01);
    sei();
    while (!interrupted) {
    }
    cli();
}

FUNCTION jump_to_bottom(void)
{
    interrupted = 0;
    bottom();
}

FUNCTION deep(void)
{
    USE_FRAME(20);
    jump_to_bottom();
    frame[0] = 0;
}

FUNCTION shallow(void)
{
    USE_FRAME(12);
}

int main(void)
{
    shallow();
    deep();
    shallow();
    return 0;
}
