/* The program's end of the lockstep that lockstep.py describes, for a little-endian host. */
#include <stdint.h>

#define LOCKSTEP_RELEASED INT16_MIN
#define LOCKSTEP_FULL_POWER 1000

extern int16_t lockstep_powers[3];
extern struct __attribute__((packed)) lockstep_answer {
    uint16_t levels[4], battery_mv;
    uint8_t button;
    uint16_t length;
} lockstep;
extern uint32_t lockstep_millis;

/* Lets time pass, and sends the message unless it is NULL. */
void lockstep_exchange(uint16_t milliseconds, const uint8_t *message, uint16_t length);
/* The stand-in defines this. It is called for each message from the host. */
void lockstep_arrived(const uint8_t *message, uint16_t length);
