package lejos.nxt;

public final class Battery {
    public static int getVoltageMilliVolt() {
        return lockstep.Lockstep.batteryMillivolts;
    }
}
