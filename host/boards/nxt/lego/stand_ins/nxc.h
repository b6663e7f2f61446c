/* Makes the generated NXC a C program: NXC's integer widths, and the parts of its library that the program uses.
 *
 * C cannot be given NXC's >>, which rounds toward zero. So the templates divide, which means the same in both.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lockstep.h"

#define MESSAGE_BYTES 59 /* with the zero that ends it */
#define MAILBOX_PLACES 5
#define SLEEP_MS 120000          /* the shortest that the brick's menu offers */
#define SENSOR_START_MS 21       /* from a port's new type to its first sample */
#define SWITCHED_ON_MS 3600000UL /* the brick's clock does not start with the program */

typedef uint8_t byte;
typedef byte string[MESSAGE_BYTES];

static struct {
    string text;
    size_t length;
} mailbox[MAILBOX_PLACES];
static size_t waiting;
static size_t last_length; /* of the array last received or cut: the only ones whose length varies */

/* A full mailbox loses its oldest message. */
static void drop_oldest(void)
{
    memmove(mailbox, mailbox + 1, --waiting * sizeof *mailbox);
}

void lockstep_arrived(const uint8_t *message, uint16_t length)
{
    if (waiting == MAILBOX_PLACES)
        drop_oldest();
    mailbox[waiting].length = length < MESSAGE_BYTES ? length : MESSAGE_BYTES;
    memcpy(mailbox[waiting].text, message, mailbox[waiting].length);
    waiting++;
}

enum { NO_ERR, EMPTY_MAILBOX = 64 };
static int receive(string text)
{
    if (!waiting)
        return EMPTY_MAILBOX;
    memcpy(text, mailbox[0].text, last_length = mailbox[0].length);
    drop_oldest();
    return NO_ERR;
}

#define ReceiveMessage(queue, remove, text) receive(text)
#define SendMessage(queue, text) lockstep_exchange(0, text, last_length)
#define ArrayLen(array) last_length
#define ArraySubset(part, whole, first, count) memcpy(part, &whole[first], (last_length = count) * sizeof *whole)
#define ArrayInit(array, value, count) for (size_t place = 0; place < count; place++) array[place] = value

enum { IN_1, IN_2, IN_3, IN_4 };
enum {
    SENSOR_TYPE_NONE,
    SENSOR_TYPE_TOUCH,
    SENSOR_TYPE_TEMPERATURE,
    SENSOR_TYPE_LIGHT,
    SENSOR_TYPE_ROTATION,
    SENSOR_TYPE_LIGHT_ACTIVE,
    SENSOR_TYPE_LIGHT_INACTIVE,
    SENSOR_TYPE_SOUND_DB,
    SENSOR_TYPE_SOUND_DBA,
    SENSOR_TYPE_CUSTOM,
};

static struct {
    uint8_t type;
    uint32_t typed_ms;
} sensor_ports[4];

static void SetSensorType(int port, int type)
{
    if (type != sensor_ports[port].type)
        sensor_ports[port].typed_ms = lockstep_millis;
    sensor_ports[port].type = type;
}

/* The firmware samples only a port that has had a type for a while (c_input.c). Any other reads 0. */
static uint16_t SensorRaw(int port)
{
    const bool started = lockstep_millis - sensor_ports[port].typed_ms >= SENSOR_START_MS;
    return sensor_ports[port].type != SENSOR_TYPE_NONE && started ? lockstep.levels[port] : 0;
}

static uint32_t kept_awake_ms;

static void ResetSleepTimer(void)
{
    kept_awake_ms = lockstep_millis;
}

/* Neither a running program nor its messages keep the firmware from switching the brick off (c_ui.c). */
static void Wait(uint16_t milliseconds)
{
    lockstep_exchange(milliseconds, NULL, 0);
    if (lockstep_millis - kept_awake_ms >= SLEEP_MS)
        exit(0);
}

enum { OUT_A, OUT_B, OUT_C };
#define OnFwd(port, percent) (lockstep_powers[port] = (int8_t)(percent) * LOCKSTEP_FULL_POWER / 100)
#define Off(port) (lockstep_powers[port] = LOCKSTEP_RELEASED)
#define ButtonPressed(which, reset) lockstep.button
#define BatteryLevel() lockstep.battery_mv
#define CurrentTick() (lockstep_millis + SWITCHED_ON_MS)
#define TextOut(x, y, text)

typedef int task;
#define long int32_t
#define int short
