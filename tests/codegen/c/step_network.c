/* Reads a number of ticks and then runs of: parameters, and each tick's inputs. Prints outputs and states.
 * The first run has no parameters, and uses the evolved ones. */
#include <stdio.h>

#include "controller.h"

static int read_numbers(int16_t *numbers, int count)
{
    for (int i = 0; i < count; i++)
        if (scanf("%hd", &numbers[i]) != 1)
            return 0;
    return 1;
}

static void print_numbers(const int16_t *numbers, int count)
{
    for (int i = 0; i < count; i++)
        printf("%d ", numbers[i]);
}

int main(void)
{
    controller_state state;
    int16_t ticks, inputs[CONTROLLER_INPUTS], outputs[CONTROLLER_OUTPUTS];
    if (!read_numbers(&ticks, 1))
        return 1;
    controller_reset(&state);
    for (;;) {
        for (int tick = 0; tick < ticks && read_numbers(inputs, CONTROLLER_INPUTS); tick++) {
            controller_step(&state, inputs, outputs);
            print_numbers(outputs, CONTROLLER_OUTPUTS);
            print_numbers(state.states, CONTROLLER_NEURONS);
            putchar('\n');
        }
        if (!read_numbers(state.parameters, CONTROLLER_PARAMETERS))
            return 0;
        controller_restart(&state);
    }
}
