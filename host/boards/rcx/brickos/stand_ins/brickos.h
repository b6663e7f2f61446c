/* Takes the place of the generated brickos.h, so that the whole program, glue included, builds for the emulator. */
#define BRICKOS_H

#include <stdlib.h>
#include <string.h>

typedef enum { off, fwd, rev, brake } MotorDirection;
#define MIN_SPEED 0
#define MAX_SPEED 255
void kernel_set_direction(int motor, MotorDirection direction);
extern unsigned char kernel_speeds[3];
#define motor_a_dir(direction) kernel_set_direction(0, direction)
#define motor_b_dir(direction) kernel_set_direction(1, direction)
#define motor_c_dir(direction) kernel_set_direction(2, direction)
#define motor_a_speed(speed) (kernel_speeds[0] = (speed))
#define motor_b_speed(speed) (kernel_speeds[1] = (speed))
#define motor_c_speed(speed) (kernel_speeds[2] = (speed))

extern volatile unsigned SENSOR_1, SENSOR_2, SENSOR_3;
#define TOUCH(level) ((level) < 0x8000)
#define ds_scale(level) ((level) >> 6)
#define ds_active(sensor) (void)(sensor)
#define ds_passive(sensor) (void)(sensor)
int get_battery_mv(void);

#define KEY_VIEW 4
extern unsigned char dkey_multi;
#define cputs(text) (void)(text)
#define cls() (void)0

unsigned long get_system_up_time(void);
unsigned msleep(unsigned milliseconds);
#define PRIO_NORMAL 10
/* Sending takes no time here, so a task can run to its end at once. */
#define execi(task, argc, argv, priority, stack_bytes) task(argc, argv)
#define shutdown_requested() 0

typedef void (*lnp_addressing_handler_t)(const unsigned char *data, unsigned char length, unsigned char source);
#define LNP_DUMMY_ADDRESSING NULL
#define lnp_logical_range(far) (void)(far)
void lnp_addressing_set_handler(unsigned char port, lnp_addressing_handler_t handler);
int lnp_addressing_write(const unsigned char *data, unsigned char length, unsigned char destination, unsigned char port);
