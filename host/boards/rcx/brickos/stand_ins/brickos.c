/* A message is an LNP packet: destination, source, data. The low four bits of an address are its port. */
#include "lockstep.h"

#define PORTS 16

unsigned char kernel_speeds[3], dkey_multi;
volatile unsigned SENSOR_1, SENSOR_2, SENSOR_3;
static MotorDirection directions[3];
static lnp_addressing_handler_t handlers[PORTS];

static void exchange(uint16_t milliseconds, const uint8_t *message, uint16_t length)
{
    for (int motor = 0; motor < 3; motor++) {
        const int power = kernel_speeds[motor] * LOCKSTEP_FULL_POWER / MAX_SPEED;
        const int16_t powers[] = {[off] = LOCKSTEP_RELEASED, [fwd] = power, [rev] = -power, [brake] = 0};
        lockstep_powers[motor] = powers[directions[motor]];
    }
    lockstep_exchange(milliseconds, message, length);
    SENSOR_1 = lockstep.levels[0] << 6;
    SENSOR_2 = lockstep.levels[1] << 6;
    SENSOR_3 = lockstep.levels[2] << 6;
    dkey_multi = lockstep.button ? KEY_VIEW : 0;
}

void lockstep_arrived(const uint8_t *message, uint16_t length)
{
    const lnp_addressing_handler_t handler = handlers[message[0] % PORTS];
    if (handler)
        handler(message + 2, length - 2, message[1]);
}

void kernel_set_direction(int motor, MotorDirection direction)
{
    directions[motor] = direction;
}

int get_battery_mv(void)
{
    return lockstep.battery_mv;
}

unsigned long get_system_up_time(void)
{
    return lockstep_millis;
}

unsigned msleep(unsigned milliseconds)
{
    exchange(milliseconds, NULL, 0);
    return 0;
}

void lnp_addressing_set_handler(unsigned char port, lnp_addressing_handler_t handler)
{
    handlers[port] = handler;
}

int lnp_addressing_write(const unsigned char *data, unsigned char length, unsigned char destination, unsigned char port)
{
    uint8_t message[2 + UINT8_MAX] = {destination, port};
    memcpy(message + 2, data, length);
    exchange(0, message, 2 + length);
    return 0;
}
