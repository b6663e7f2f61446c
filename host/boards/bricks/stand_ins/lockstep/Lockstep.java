package lockstep;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The program's end of the lockstep that lockstep.py describes. */
public final class Lockstep {
    public static final int RELEASED = -32768, FULL_POWER = 1000;
    private static final int NO_MESSAGE = 0xFFFF, REPORT_BYTES = 10, ANSWER_BYTES = 13;

    public static final int[] powers = {RELEASED, RELEASED, RELEASED}, levels = {1023, 1023, 1023, 1023};
    public static final Queue<byte[]> inbox = new ConcurrentLinkedQueue<>();
    public static volatile int millis, batteryMillivolts, button;
    private static final DataInputStream answers = new DataInputStream(System.in);

    public static void sleep(int milliseconds) {
        letOtherThreadsRun();
        exchange(milliseconds, null);
    }

    /** On a brick they run during a sleep. Here a sleep takes no time, so it first waits until they have finished. */
    private static void letOtherThreadsRun() {
        final Thread[] threads = new Thread[Thread.activeCount()];
        for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
            while (threads[i] != Thread.currentThread() && isBusy(threads[i].getState())) Thread.yield();
        }
    }

    private static boolean isBusy(Thread.State state) {
        return state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED;
    }

    public static void send(byte[] message) {
        exchange(0, message);
    }

    private static synchronized void exchange(int milliseconds, byte[] message) {
        final ByteBuffer report = buffer(REPORT_BYTES + (message == null ? 0 : message.length));
        report.putShort((short) milliseconds);
        for (int power : powers) report.putShort((short) power);
        if (message == null) report.putShort((short) NO_MESSAGE);
        else report.putShort((short) message.length).put(message);
        System.out.write(report.array(), 0, report.capacity());
        System.out.flush();

        final ByteBuffer answer = read(ANSWER_BYTES);
        for (int i = 0; i < levels.length; i++) levels[i] = answer.getChar();
        batteryMillivolts = answer.getChar();
        button = answer.get();
        final int length = answer.getChar();
        if (length != NO_MESSAGE) inbox.add(read(length).array());
        millis += milliseconds;
    }

    private static ByteBuffer read(int length) {
        final ByteBuffer bytes = buffer(length);
        try {
            answers.readFully(bytes.array());
        } catch (IOException emulatorHasGone) {
            System.exit(0);
        }
        return bytes;
    }

    private static ByteBuffer buffer(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
