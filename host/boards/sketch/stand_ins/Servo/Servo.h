/* Stands in for Arduino's Servo library in the emulator, since Debian has none.
 *
 * It has that one's limits: twelve servos to a timer, the same timers, and a pin that stays high if its servo is
 * detached during a pulse. */
#ifndef SERVO_H
#define SERVO_H

#include <Arduino.h>

#define SERVOS_PER_TIMER 12
#ifdef TCNT5
#define MAX_SERVOS (4 * SERVOS_PER_TIMER)
#else
#define MAX_SERVOS SERVOS_PER_TIMER
#endif

class Servo {
public:
    Servo();
    void attach(int pin, int shortest_us, int longest_us);
    void detach();
    bool attached();
    void writeMicroseconds(int microseconds);

private:
    uint8_t number;
    int shortest_us = 544, longest_us = 2400;
};

#endif
