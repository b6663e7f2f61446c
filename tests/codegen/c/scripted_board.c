/* A board for the runner that follows orders on standard input, by a clock of its own.
 *
 * Orders:  frame HEX | bytes HEX (through the serial framing) | wait MS | sensor N RAW | battery MV | slow MS
 *          button | dip | sync (prints "synced")
 * Events:  reply HEX | wire HEX (the reply as the serial framing sends it) | pulse MS N US (0: released) | exit
 */
#define _XOPEN_SOURCE 700
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "framing.h"

static unsigned long now = 60000, wait_until; /* the 16-bit clock soon wraps */
static unsigned sensors[BOARD_SENSORS + 1], battery_mv, slow_ms;
static uint8_t button, dip;
static framing_receiver receiver;
static uint8_t stream[4096];
static size_t stream_length, stream_taken;

static size_t from_hex(const char *text, uint8_t *bytes)
{
    size_t count = 0;
    for (; text[0] > ' '; text += 2)
        bytes[count++] = (uint8_t)strtol((char[]){text[0], text[1], 0}, NULL, 16);
    return count;
}

static void obey(const char *order)
{
    unsigned number, value;
    if (!strncmp(order, "frame ", 6)) {
        const size_t length = from_hex(order + 6, stream);
        receiver.ready = length <= BOARD_REQUEST_BYTES ? (uint8_t)length : 0;
        memcpy(receiver.frame, stream, receiver.ready);
    } else if (!strncmp(order, "bytes ", 6)) {
        stream_length = from_hex(order + 6, stream);
        stream_taken = 0;
    } else if (sscanf(order, "wait %u", &value) == 1) {
        wait_until = now + value;
    } else if (sscanf(order, "sensor %u %u", &number, &value) == 2) {
        sensors[number] = value;
    } else if (!strcmp(order, "button\n")) {
        button = 1;
    } else if (!strcmp(order, "dip\n")) {
        dip = 1;
    } else if (!strcmp(order, "sync\n")) {
        puts("synced");
        fflush(stdout);
    } else if (sscanf(order, "battery %u", &battery_mv) != 1 && sscanf(order, "slow %u", &slow_ms) != 1) {
        abort();
    }
}

uint8_t board_receive(uint8_t *frame)
{
    static char order[2 * sizeof stream + 16];
    while (!receiver.ready && now >= wait_until) {
        if (stream_taken < stream_length) {
            framing_receive(&receiver, stream[stream_taken++]);
            continue;
        }
        if (!fgets(order, sizeof order, stdin))
            exit(0);
        /* A hang uses up this processor time, and the signal ends the program. */
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 5}, NULL);
        obey(order);
    }
    const uint8_t length = receiver.ready;
    memcpy(frame, receiver.frame, length);
    receiver.ready = 0;
    return length;
}

void board_send(const uint8_t *frame, uint8_t length)
{
    framing_sender sender = {.length = length};
    memcpy(sender.frame, frame, length);
    printf("reply ");
    for (int i = 0; i < length; i++)
        printf("%02x", frame[i]);
    printf("\nwire %02x", FRAMING_FLAG);
    for (uint8_t byte = 0; byte != FRAMING_FLAG;)
        printf("%02x", byte = framing_next(&sender));
    putchar('\n');
}

uint16_t board_millis(void)
{
    return (uint16_t)now;
}

void board_sleep(uint8_t milliseconds)
{
    if (milliseconds < 1 || milliseconds > 20)
        abort();
    now = now + milliseconds < wait_until ? now + milliseconds : wait_until;
}

uint16_t board_read_sensor(uint8_t sensor)
{
    now += sensor == 0 ? slow_ms : 0;
    return (uint16_t)sensors[sensor];
}

uint16_t board_battery_mv(void)
{
    return (uint16_t)battery_mv;
}

static uint8_t take(uint8_t *flag)
{
    const uint8_t was = *flag;
    *flag = 0;
    return was;
}

uint8_t board_button_pressed(void)
{
    return take(&button);
}

uint8_t board_power_dipped(void)
{
    return take(&dip);
}

void board_set_pulse(uint8_t actuator, uint16_t microseconds)
{
    printf("pulse %lu %d %d\n", now, actuator, microseconds);
}

void board_release(uint8_t actuator)
{
    board_set_pulse(actuator, 0);
}

int main(void)
{
    for (;;) {
        runner_run();
        puts("exit");
    }
}
