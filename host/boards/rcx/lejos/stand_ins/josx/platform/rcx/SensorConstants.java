package josx.platform.rcx;

public interface SensorConstants {
    int SENSOR_TYPE_TOUCH = 1, SENSOR_TYPE_LIGHT = 3, SENSOR_MODE_RAW = 0;
}
