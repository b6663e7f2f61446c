package josx.platform.rcx;

import lockstep.Lockstep;
import java.util.Arrays;

/** A message is a whole request to the ROM, without its framing. Sending takes no time. */
public final class Serial {
    private static final int BLOCK = 0x45, TOGGLE = 0x08, BLOCK_HEADER_BYTES = 5, LONGEST_REPLY = 29;
    private static byte[] dataBuffer;

    public static void setDataBuffer(byte[] buffer) {
        dataBuffer = buffer;
    }

    public static boolean isPacketAvailable() {
        return !Lockstep.inbox.isEmpty();
    }

    /** A block's data goes to the data buffer, which must then be set again. */
    public static int readPacket(byte[] packet) {
        final byte[] request = Lockstep.inbox.remove();
        final int length = Math.min(request.length, BLOCK_HEADER_BYTES);
        System.arraycopy(request, 0, packet, 0, length);
        if ((request[0] & ~TOGGLE) == BLOCK) {
            System.arraycopy(request, length, dataBuffer, 0, Math.min(request.length - length - 1, dataBuffer.length));
            dataBuffer = null;
        }
        return length;
    }

    public static boolean sendPacket(byte[] packet, int first, int length) {
        if (length > LONGEST_REPLY) throw new IllegalArgumentException("This would overrun the ROM's buffer.");
        Lockstep.send(Arrays.copyOfRange(packet, first, first + length));
        return true;
    }

    public static boolean isSending() {
        return false;
    }

    public static void waitTillSent() throws InterruptedException {}
}
