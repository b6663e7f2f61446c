package lejos.nxt;

public final class SensorPort {
    public static final int TYPE_SWITCH = 1, TYPE_REFLECTION = 3, TYPE_LIGHT_ACTIVE = 5, MODE_RAW = 0;
    public static final SensorPort S1 = new SensorPort(0), S2 = new SensorPort(1);
    public static final SensorPort S3 = new SensorPort(2), S4 = new SensorPort(3);
    private final int port;

    private SensorPort(int port) {
        this.port = port;
    }

    public void setTypeAndMode(int type, int mode) {}

    public int readRawValue() {
        return bench.Bench.levels[port];
    }
}
