#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

#define NO_MESSAGE 0xFFFF

int16_t bench_powers[3] = {BENCH_RELEASED, BENCH_RELEASED, BENCH_RELEASED};
struct bench_answer bench = {.levels = {1023, 1023, 1023, 1023}};
uint32_t bench_millis;

static void take(void *data, size_t length)
{
    if (fread(data, 1, length, stdin) != length)
        exit(0); /* the emulator has gone */
}

void bench_exchange(uint16_t milliseconds, const uint8_t *message, uint16_t length)
{
    static uint8_t arrived[NO_MESSAGE];
    const uint16_t report[] = {milliseconds, bench_powers[0], bench_powers[1], bench_powers[2],
                               message ? length : NO_MESSAGE};
    fwrite(report, sizeof report, 1, stdout);
    if (message)
        fwrite(message, 1, length, stdout);
    fflush(stdout);
    take(&bench, sizeof bench);
    bench_millis += milliseconds;
    if (bench.length != NO_MESSAGE) {
        take(arrived, bench.length);
        bench_arrived(arrived, bench.length);
    }
}
