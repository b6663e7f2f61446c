package josx.platform.rcx;

public final class Battery {
    public static int getVoltageMilliVolt() {
        return lockstep.Lockstep.batteryMillivolts;
    }
}
