package josx.platform.rcx;

public final class Sensor {
    public static final Sensor S1 = new Sensor(0), S2 = new Sensor(1), S3 = new Sensor(2);
    private final int port;
    private boolean needsPower, powered;

    private Sensor(int port) {
        this.port = port;
    }

    public void setTypeAndMode(int type, int mode) {
        needsPower = type == SensorConstants.SENSOR_TYPE_LIGHT;
    }

    public void activate() {
        powered = true;
    }

    public void passivate() {
        powered = false;
    }

    public int readRawValue() {
        lockstep.Clock.catchUp();
        return needsPower && !powered ? 1023 : lockstep.Lockstep.levels[port];
    }
}
