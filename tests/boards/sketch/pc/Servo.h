/* A servo that says on standard output when its pulses begin and end. */
#pragma once

struct Servo {
    bool is_attached;
    bool attached() { return is_attached; }
    void attach(int, int, int) { is_attached = true, puts("on"), fflush(stdout); }
    void detach() { is_attached = false, puts("off"), fflush(stdout); }
    void writeMicroseconds(int) {}
};
