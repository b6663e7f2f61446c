package lejos.util;

public final class Stopwatch {
    private final int startedAt = bench.Bench.millis;

    public int elapsed() {
        return bench.Bench.millis - startedAt;
    }
}
