/* A connection's priority, which has no effect here: a PC does not run out of connections. */
#pragma once

enum { TCP_PRIO_MIN = 1, TCP_PRIO_MAX = 127 };
struct tcp_pcb {
    int socket;
};
inline void tcp_setprio(tcp_pcb *, uint8_t) {}
