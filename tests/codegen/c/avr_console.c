/* Gives a program on an AVR a standard output, and ends simavr when main returns. */
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <stdio.h>

static int put(char byte, FILE *stream)
{
    (void)stream;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
    return 0;
}

__attribute__((constructor)) static void begin(void)
{
    static FILE console = FDEV_SETUP_STREAM(put, NULL, _FDEV_SETUP_WRITE);
    UCSR0B = _BV(TXEN0);
    stdout = &console;
}

__attribute__((destructor)) static void end(void)
{
    cli();
    sleep_enable();
    sleep_cpu();
}
