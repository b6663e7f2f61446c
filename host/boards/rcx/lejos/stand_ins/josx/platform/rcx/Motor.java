package josx.platform.rcx;

import lockstep.Lockstep;

public final class Motor {
    private static final int FORWARD = 1, BACKWARD = 2, BRAKE = 3, LEVELS = 8;

    /** Level 0 is an eighth of full power, not none. */
    public static void controlMotor(char motor, int mode, int level) {
        if (level < 0 || level >= LEVELS) throw new IllegalArgumentException();
        lockstep.Clock.catchUp();
        final int power = (level + 1) * Lockstep.FULL_POWER / LEVELS;
        Lockstep.powers[motor - 'A'] = mode == FORWARD ? power : mode == BACKWARD ? -power : mode == BRAKE ? Lockstep.RELEASED : 0;
    }
}
