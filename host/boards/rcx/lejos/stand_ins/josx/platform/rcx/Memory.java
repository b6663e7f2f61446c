package josx.platform.rcx;

import java.util.ArrayList;
import java.util.List;

/** An address is a place in a list of the objects that have been asked about. */
public final class Memory {
    static final List<Object> objects = new ArrayList<>();

    public static int getDataAddress(Object object) {
        if (!objects.contains(object)) objects.add(object);
        return objects.indexOf(object);
    }
}
