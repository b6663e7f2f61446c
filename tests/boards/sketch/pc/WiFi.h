/* Wi-Fi on the loopback interface, as the core has it that ESP32, ESP8266 or ARDUINO_ARCH_RP2040 names.
 * A connection stays open until its last copy is gone. A write that has to wait says so on standard output. */
#pragma once
#include <errno.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <memory>

#include "lwip/tcp.h"

enum { WIFI_STA, WL_CONNECTED, WL_CONNECT_FAILED };

inline uint32_t random_word()
{
    uint32_t word;
    return getrandom(&word, sizeof word, 0) > 0 ? word : 0;
}

#if defined(ESP32)
#define ESP_ARDUINO_VERSION_MAJOR 3
#elif defined(ESP8266)
inline struct {
    uint32_t random() { return random_word(); }
} ESP;
#else
inline struct {
    uint32_t hwrand32() { return random_word(); }
} rp2040;
#endif

inline struct {
    bool is_let_in;
    void mode(int) {}
    void setSleep(bool) {}
    void begin(const char *, const char *password) { is_let_in = !strcmp(password, "hunter2"); }
    int status() { return is_let_in ? WL_CONNECTED : WL_CONNECT_FAILED; }
    const char *localIP() { return "127.0.0.1"; }
} WiFi;

struct ClientContext {
    tcp_pcb pcb;
    explicit ClientContext(int socket) : pcb{socket} {}
    ~ClientContext() { close(pcb.socket); }
    tcp_pcb *getPCB() { return &pcb; }
};

class WiFiClient : public Stream {
    unsigned long timeout_ms = 5000;

protected:
    std::shared_ptr<ClientContext> _client;

public:
    explicit WiFiClient(int socket = -1) : _client(socket < 0 ? NULL : new ClientContext(socket)) {}
    operator bool() { return !!_client; }
    int fd() { return _client ? _client->pcb.socket : -1; }
    void setNoDelay(bool) {}
#ifndef ESP32 /* whose write waits whatever the timeout */
    void setTimeout(unsigned long milliseconds) { timeout_ms = milliseconds; }
#endif
    size_t write(const uint8_t *bytes, size_t size) override
    {
        const ssize_t sent = send(fd(), bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (timeout_ms && (sent < 0 ? errno == EAGAIN : (size_t)sent < size))
            puts("blocked"), fflush(stdout), delay(timeout_ms);
        return sent < 0 ? 0 : sent;
    }
    int available() override
    {
        int count = 0;
        ioctl(fd(), FIONREAD, &count);
        return count;
    }
    int read() override
    {
        uint8_t byte;
        return recv(fd(), &byte, 1, MSG_DONTWAIT) == 1 ? byte : -1;
    }
};

struct WiFiServer {
    int port, socket = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    WiFiServer(int port) : port(port) {}
    void begin()
    {
        const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
        const int yes = 1, buffer_bytes = 2048, backlog = 4;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
        setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
        if (!bind(socket, (const sockaddr *)&address, sizeof address))
            listen(socket, backlog);
    }
    WiFiClient accept() { return WiFiClient(::accept(socket, NULL, NULL)); }
};
