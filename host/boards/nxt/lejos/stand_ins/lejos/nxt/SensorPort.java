package lejos.nxt;

public final class SensorPort {
    public static final int TYPE_SWITCH = 1, TYPE_REFLECTION = 3, TYPE_LIGHT_ACTIVE = 5, TYPE_CUSTOM = 9, MODE_RAW = 0;
    private static final int TYPE_NO_SENSOR = 0, TYPE_TEMPERATURE = 2, TYPE_ANGLE = 4;
    public static final SensorPort S1 = new SensorPort(0), S2 = new SensorPort(1);
    public static final SensorPort S3 = new SensorPort(2), S4 = new SensorPort(3);
    private final int port;
    private int type = TYPE_NO_SENSOR;

    private SensorPort(int port) {
        this.port = port;
    }

    public void setTypeAndMode(int type, int mode) {
        this.type = type;
    }

    /** The types for the RCX's sensors put pulses of 9 V on the very wire that is measured. */
    public int readRawValue() {
        if (type == TYPE_NO_SENSOR) return -1;
        return type >= TYPE_TEMPERATURE && type <= TYPE_ANGLE ? 1023 : lockstep.Lockstep.levels[port];
    }
}
