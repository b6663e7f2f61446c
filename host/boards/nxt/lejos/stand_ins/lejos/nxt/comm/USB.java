package lejos.nxt.comm;

/** The emulated NXT has no cable. */
public final class USB {
    public static NXTConnection waitForConnection(int timeout, int mode) {
        while (true) java.util.concurrent.locks.LockSupport.park();
    }
}
