package lejos.util;

public final class Stopwatch {
    private final int startedAt = lockstep.Lockstep.millis;

    public int elapsed() {
        return lockstep.Lockstep.millis - startedAt;
    }
}
