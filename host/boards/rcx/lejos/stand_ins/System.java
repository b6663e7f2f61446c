/** Hides java.lang.System from the program, which is in the same package, so that it reads emulated time. */
final class System {
    static long currentTimeMillis() {
        return lockstep.Clock.millis();
    }
}
