/* An I2C bus that is held low, so that each transfer waits out its time limit. */
#pragma once

inline struct {
    void begin() {}
    void setClock(long) {}
    void beginTransmission(int) {}
    void write(const uint8_t *, int) {}
    int endTransmission() { return delay(12), 5; }
    int requestFrom(int, int) { return delay(12), 0; }
    int read() { return -1; }
} Wire;
