package autofl.agent.values;

import autofl.agent.conditions.Condition;
import autofl.agent.conditions.Conditions;
import autofl.agent.conditions.Delays;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Records the values that the repository's code passes, returns, writes and holds. The file {@code values} has a line for each
 * event: its kind, path, line and member, and then names and values in turn, tab-separated.
 */
public final class Values {
    private static final int MOST_EVENTS = 60_000;
    private static final int MOST_AT_A_POINT = 2000;

    private static final List<Point> POINTS = new ArrayList<>();
    private static final List<String> EVENTS = new ArrayList<>();
    /** Those of a line that ran too often: its last one, which may be the one that failed. */
    private static final Deque<Point> OVERFLOWN = new ArrayDeque<>();
    private static final ThreadLocal<List<Object>> PENDING = ThreadLocal.withInitial(ArrayList::new);

    static final class Point {
        /** The start of its events' lines. */
        String head;
        List<String> names;
        boolean isLine;
        int hits;
        String last;
    }

    private Values() {}

    static synchronized int add(Point point) {
        POINTS.add(point);
        return POINTS.size() - 1;
    }

    /** Writes the trial's events, if it was to record any. */
    public static synchronized void end(File directory) throws IOException {
        for (Point point : OVERFLOWN) {
            EVENTS.add(point.last);
        }
        if (!EVENTS.isEmpty()) {
            // A surrogate that was cut in half must not fail the file.
            Files.write(new File(directory, "values").toPath(), String.join("\n", EVENTS).getBytes(StandardCharsets.UTF_8));
        }
        EVENTS.clear();
        OVERFLOWN.clear();
    }

    public static void value(Object value) {
        if (!Rendering.isUnderWay()) {
            PENDING.get().add(value);
        }
    }

    public static void value(boolean value) {
        value((Object) value);
    }

    public static void value(char value) {
        value((Object) value);
    }

    public static void value(int value) {
        value((Object) value);
    }

    public static void value(long value) {
        value((Object) value);
    }

    public static void value(float value) {
        value((Object) value);
    }

    public static void value(double value) {
        value((Object) value);
    }

    /** Called after the point's values have been passed, one by one. */
    public static void at(int number) {
        if (Rendering.isUnderWay()) {
            return;
        }
        List<Object> values = PENDING.get();
        Condition asked = Conditions.of("values");
        // Where all is recorded, other threads would only shuffle the events.
        Point point = asked != null && (!asked.name.equals("all") || Delays.isOnTestThread()) ? hit(number) : null;
        if (point != null) {
            StringBuilder event = new StringBuilder(point.head);
            String[] paths = asked.value.isEmpty() ? point.names.toArray(new String[0]) : asked.value.split(",");
            for (String path : paths) {
                String text = follow(path.trim(), point.names, values);
                event.append('\t').append(path.trim()).append('\t');
                event.append(text.replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r"));
            }
            keep(point, event.toString());
        }
        values.clear();
    }

    /** Null if no more of it is recorded. */
    private static synchronized Point hit(int number) {
        Point point = POINTS.get(number);
        return ++point.hits <= MOST_AT_A_POINT && EVENTS.size() < MOST_EVENTS || point.isLine ? point : null;
    }

    private static synchronized void keep(Point point, String event) {
        if (point.hits <= MOST_AT_A_POINT) {
            EVENTS.add(event);
            return;
        }
        if (point.last == null) {
            OVERFLOWN.add(point);
        }
        point.last = event;
    }

    /** A variable, or a field of {@code this}, and then any fields of that. */
    private static String follow(String path, List<String> names, List<Object> values) {
        int at = names.indexOf(path);
        if (at >= 0) {
            return Rendering.of(values.get(at));
        }
        String[] steps = (names.contains(path.split("\\.")[0]) ? path : "this." + path).split("\\.");
        Object value = names.contains(steps[0]) ? values.get(names.indexOf(steps[0])) : null;
        for (int step = 1; step < steps.length; step++) {
            Field field = fieldOf(value, steps[step]);
            if (field == null) {
                return "(not here)";
            }
            try {
                field.setAccessible(true);
                value = field.get(Modifier.isStatic(field.getModifiers()) ? null : value);
            } catch (IllegalAccessException | RuntimeException closed) {
                return "(not readable)";
            }
        }
        return Rendering.of(value);
    }

    private static Field fieldOf(Object owner, String name) {
        for (Class<?> type = owner == null ? null : owner.getClass(); type != null; type = type.getSuperclass()) {
            try {
                return type.getDeclaredField(name);
            } catch (NoSuchFieldException | LinkageError inherited) {
                continue;
            }
        }
        return null;
    }
}
