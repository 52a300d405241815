package autofl.worker;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Map;

/** Libraries stay loaded between trials. These are the places where they would keep an earlier trial's classes. */
final class LibraryCaches {
    /** A class, and the fields that lead from it to a map. The map's values are closed if they can be. */
    private static final String[] MAPS = {
        "org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate defaultContextCache contextMap",
        "org.springframework.boot.test.context.AnnotatedClassFinder cache",
    };

    private LibraryCaches() {}

    static void clear(ClassLoader libraries) {
        for (String path : MAPS) {
            try {
                Map<?, ?> map = follow(libraries, path.split(" "));
                for (Object value : new ArrayList<>(map.values())) {
                    if (value instanceof AutoCloseable) {
                        ((AutoCloseable) value).close();
                    }
                }
                map.clear();
            } catch (Exception | LinkageError absent) {
                // Whatever a library does keep shows when the client compares the worker with the build.
                continue;
            }
        }
    }

    private static Map<?, ?> follow(ClassLoader libraries, String[] path) throws ReflectiveOperationException {
        Class<?> type = Class.forName(path[0], false, libraries);
        Object value = null;
        for (int at = 1; at < path.length; at++) {
            Field field = type.getDeclaredField(path[at]);
            field.setAccessible(true);
            value = field.get(value);
            type = value.getClass();
        }
        return (Map<?, ?>) value;
    }
}
