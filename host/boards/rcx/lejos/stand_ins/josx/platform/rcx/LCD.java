package josx.platform.rcx;

/** The emulated brick has no display. */
public final class LCD {
    public static void showNumber(int number) {}
}
