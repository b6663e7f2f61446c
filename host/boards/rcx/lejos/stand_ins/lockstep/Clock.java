package lockstep;

/** The RCX's time, which also passes while the program computes. tinyvm.py makes the program report that. */
public final class Clock {
    /** Telling the emulator takes real time, so it is done only when this much has gathered. */
    private static final int CATCH_UP_MS = 15;
    private static int spentMicroseconds;

    public static void spend(int microseconds) {
        spentMicroseconds += microseconds;
    }

    public static int millis() {
        catchUp();
        return Lockstep.millis + spentMicroseconds / 1000;
    }

    /** Lets the robot move for the time that has been spent. Call it before reading a sensor or setting a motor. */
    public static void catchUp() {
        if (spentMicroseconds >= 1000 * CATCH_UP_MS) sleep(0);
    }

    public static void sleep(int milliseconds) {
        Lockstep.sleep(milliseconds + spentMicroseconds / 1000);
        spentMicroseconds %= 1000;
    }
}
