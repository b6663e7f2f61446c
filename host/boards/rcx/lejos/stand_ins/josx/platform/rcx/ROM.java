package josx.platform.rcx;

/** The two routines of the ROM that the program calls by their addresses. */
public final class ROM {
    private static final int CONTROL_MOTOR = 0x1a4e, MOTOR_A = 0x2000, READ_BUTTONS = 0x1fb6, ALL_BUTTONS = 0x3000;

    public static void call(short address, short buttons, short result) {
        if (address != READ_BUTTONS || buttons != ALL_BUTTONS) throw new IllegalArgumentException();
        ((short[]) Memory.objects.get(result))[0] = (short) Button.readButtons();
    }

    public static void call(short address, short motor, short mode, short level) {
        if (address != CONTROL_MOTOR) throw new IllegalArgumentException();
        Motor.controlMotor((char) ('A' + motor - MOTOR_A), mode, level);
    }
}
