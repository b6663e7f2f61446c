package lejos.nxt;

import lockstep.Lockstep;

public final class MotorPort {
    public static final int FORWARD = 1, BACKWARD = 2, STOP = 3;
    public static final MotorPort A = new MotorPort(0), B = new MotorPort(1), C = new MotorPort(2);
    private final int port;

    private MotorPort(int port) {
        this.port = port;
    }

    public void controlMotor(int percent, int mode) {
        final int power = percent * Lockstep.FULL_POWER / 100;
        Lockstep.powers[port] = mode == FORWARD ? power : mode == BACKWARD ? -power : Lockstep.RELEASED;
    }
}
