package lejos.nxt;

/** The emulated brick has no display. */
public final class LCD {
    public static void drawString(String text, int x, int y) {}

    public static void drawInt(int number, int places, int x, int y) {}
}
