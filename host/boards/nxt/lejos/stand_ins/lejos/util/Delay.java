package lejos.util;

public final class Delay {
    public static void msDelay(long milliseconds) {
        lockstep.Lockstep.sleep((int) milliseconds);
    }
}
