package josx.platform.rcx;

public final class Button {
    public static int readButtons() {
        return lockstep.Lockstep.button;
    }
}
