package lejos.util;

public final class Delay {
    public static void msDelay(long milliseconds) {
        bench.Bench.sleep((int) milliseconds);
    }
}
