#pragma once
#include <sys/socket.h>

inline ssize_t lwip_send(int socket, const void *bytes, size_t size, int flags)
{
    return send(socket, bytes, size, flags | MSG_NOSIGNAL);
}
