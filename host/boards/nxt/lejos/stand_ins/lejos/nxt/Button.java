package lejos.nxt;

public final class Button {
    public static int readButtons() {
        return lockstep.Lockstep.button;
    }
}
