package lejos.nxt.comm;

import lockstep.Lockstep;
import java.util.Arrays;

/** Packet mode. Packets arrive whole, and an empty one is a goodbye. */
public final class NXTConnection {
    public static final int PACKET = 0;
    private boolean hostHasGone;

    public int available(int what) {
        final byte[] packet = Lockstep.inbox.peek();
        if (packet == null) return 0;
        hostHasGone = packet.length == 0;
        return hostHasGone ? -1 : packet.length;
    }

    public int read(byte[] data, int length, boolean wait) {
        if (length == 0) return 0;
        System.arraycopy(Lockstep.inbox.remove(), 0, data, 0, length);
        return length;
    }

    public int write(byte[] data, int length, boolean wait) {
        Lockstep.send(Arrays.copyOf(data, length));
        return length;
    }

    public void close() {
        Lockstep.inbox.poll(); // whatever made the program hang up
        if (!hostHasGone) Lockstep.send(new byte[0]);
    }
}
