/* The program's end of the lockstep that lockstep.py describes, for a little-endian host. */
#include <stdint.h>

#define BENCH_RELEASED INT16_MIN
#define BENCH_FULL_POWER 1000

extern int16_t bench_powers[3];
extern struct __attribute__((packed)) bench_answer {
    uint16_t levels[4], battery_mv;
    uint8_t button;
    uint16_t length;
} bench;
extern uint32_t bench_millis;

/* Lets time pass, and sends the message unless it is NULL. */
void bench_exchange(uint16_t milliseconds, const uint8_t *message, uint16_t length);
/* The stand-in defines this. It is called for each message from the host. */
void bench_arrived(const uint8_t *message, uint16_t length);
