#include "lockstep.h"

#include <stdio.h>
#include <stdlib.h>

#define NO_MESSAGE 0xFFFF

int16_t lockstep_powers[3] = {LOCKSTEP_RELEASED, LOCKSTEP_RELEASED, LOCKSTEP_RELEASED};
struct lockstep_answer lockstep = {.levels = {1023, 1023, 1023, 1023}};
uint32_t lockstep_millis;

static void take(void *data, size_t length)
{
    if (fread(data, 1, length, stdin) != length)
        exit(0); /* the emulator has gone */
}

void lockstep_exchange(uint16_t milliseconds, const uint8_t *message, uint16_t length)
{
    static uint8_t arrived[NO_MESSAGE];
    const uint16_t report[] = {milliseconds, lockstep_powers[0], lockstep_powers[1], lockstep_powers[2],
                               message ? length : NO_MESSAGE};
    fwrite(report, sizeof report, 1, stdout);
    if (message)
        fwrite(message, 1, length, stdout);
    fflush(stdout);
    take(&lockstep, sizeof lockstep);
    lockstep_millis += milliseconds;
    if (lockstep.length != NO_MESSAGE) {
        take(arrived, lockstep.length);
        lockstep_arrived(arrived, lockstep.length);
    }
}
