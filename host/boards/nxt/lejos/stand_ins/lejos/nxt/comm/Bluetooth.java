package lejos.nxt.comm;

public final class Bluetooth {
    public static NXTConnection waitForConnection(int timeout, int mode) {
        return new NXTConnection();
    }
}
