/* Makes the generated NXC a C program: NXC's integer widths, and the parts of its library that the program uses.
 *
 * C cannot be given NXC's >>, which rounds toward zero. So the templates divide, which means the same in both.
 */
#include <stdbool.h>
#include <string.h>

#include "bench.h"

#define MESSAGE_BYTES 59 /* with the zero that ends it */
#define MAILBOX_PLACES 5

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

void bench_arrived(const uint8_t *message, uint16_t length)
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
#define SendMessage(queue, text) bench_exchange(0, text, last_length)
#define ArrayLen(array) last_length
#define ArraySubset(part, whole, first, count) memcpy(part, &whole[first], (last_length = count) * sizeof *whole)
#define ArrayInit(array, value, count) for (size_t place = 0; place < count; place++) array[place] = value

enum { IN_1, IN_2, IN_3, IN_4 };
enum { OUT_A, OUT_B, OUT_C };
#define SetSensorType(port, type)
#define SensorRaw(port) bench.levels[port]
#define OnFwd(port, percent) (bench_powers[port] = (percent) * BENCH_FULL_POWER / 100)
#define Off(port) (bench_powers[port] = BENCH_RELEASED)
#define ButtonPressed(which, reset) bench.button
#define BatteryLevel() bench.battery_mv
#define CurrentTick() bench_millis
#define Wait(milliseconds) bench_exchange(milliseconds, NULL, 0)
#define TextOut(x, y, text)
#define ResetSleepTimer()

typedef int task;
#define long int32_t
#define int short
