/* The least that starts newlib's semihosting start-up code on an STM32F4. */
extern void _start(void);

__attribute__((section(".vectors"), used)) static void *const vectors[] = {(void *)0x20010000, (void *)_start};
