/* Ticks a body through the sensor readings in readings.h, and prints its counters after each tick. */
#include <stdio.h>

#include "runner.h"

static const uint16_t readings[][BOARD_SENSORS] = {
#include "readings.h"
};
static unsigned tick;
trial_order trial_last_order; /* of no ticks, so the body runs by itself */

uint16_t board_read_sensor(uint8_t sensor)
{
    return readings[tick][sensor];
}

void actuators_follow(const int16_t *outputs)
{
    (void)outputs;
}

int main(void)
{
    static controller_state network;
    int32_t counters[COUNTERS];
    controller_reset(&network);
    body_reset();
    for (; tick < sizeof readings / sizeof *readings; tick++) {
        body_tick(&network);
        body_report(counters);
        for (int i = 0; i < COUNTERS; i++)
            printf("%ld\n", (long)counters[i]);
    }
    return 0;
}
