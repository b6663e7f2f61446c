/** Hides java.lang.Thread from the program, so that it sleeps in emulated time. */
final class Thread {
    static void sleep(long milliseconds) throws InterruptedException {
        lockstep.Clock.sleep((int) milliseconds);
    }
}
