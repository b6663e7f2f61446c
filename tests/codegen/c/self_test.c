#include <stdio.h>

#include "controller.h"

int main(void)
{
    static controller_state state;
    printf("%d\n", controller_self_test(&state));
    return 0;
}
