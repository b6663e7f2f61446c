/* Wi-Fi on the loopback interface. As on a board, a client stays open until it is stopped. */
#pragma once
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum { WIFI_STA, WL_CONNECTED, WL_CONNECT_FAILED };

inline struct {
    bool is_let_in;
    void mode(int) {}
    void begin(const char *, const char *password) { is_let_in = !strcmp(password, "hunter2"); }
    int status() { return is_let_in ? WL_CONNECTED : WL_CONNECT_FAILED; }
    const char *localIP() { return "127.0.0.1"; }
} WiFi;

struct WiFiClient : Stream {
    int socket = -1;
    explicit operator bool() { return socket >= 0; }
    void setNoDelay(bool) {}
    void stop() { close(socket); }
    size_t write(const uint8_t *bytes, size_t size) override { return send(socket, bytes, size, MSG_NOSIGNAL); }
    int available() override
    {
        int count = 0;
        ioctl(socket, FIONREAD, &count);
        return count;
    }
    int read() override
    {
        uint8_t byte;
        return recv(socket, &byte, 1, 0) == 1 ? byte : -1;
    }
};

struct WiFiServer {
    int port, socket = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    WiFiServer(int port) : port(port) {}
    void begin()
    {
        const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
        if (!bind(socket, (const sockaddr *)&address, sizeof address))
            listen(socket, 1);
    }
    WiFiClient accept()
    {
        WiFiClient caller;
        caller.socket = ::accept(socket, NULL, NULL);
        return caller;
    }
};
