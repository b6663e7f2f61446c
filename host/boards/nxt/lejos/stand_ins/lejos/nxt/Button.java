package lejos.nxt;

public final class Button {
    public static int readButtons() {
        return bench.Bench.button;
    }
}
