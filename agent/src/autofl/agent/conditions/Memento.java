package autofl.agent.conditions;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** What some places held at one moment, with all that could be reached from them. */
final class Memento {
    private static final int DEEPEST = 5;
    private static final int MOST_CELLS = 2000;
    private static final int LARGEST_CELL = 10_000;

    private final List<Cell> cells = new ArrayList<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    interface Writer {
        void write(Object[] content) throws Exception;
    }

    private static final class Cell {
        Callable<Object[]> reader;
        Writer writer;
        Object[] content;
    }

    /** The reader gives the place's content anew at each call. */
    Memento add(Callable<Object[]> reader, Writer writer) {
        add(reader, writer, 0);
        return this;
    }

    Memento add(Field field, Object owner) {
        add(field, owner, 0);
        return this;
    }

    boolean differs() {
        for (Cell cell : cells) {
            Object[] now = read(cell.reader);
            if (now != null && !isSame(now, cell.content)) {
                return true;
            }
        }
        return false;
    }

    void restore() {
        for (Cell cell : cells) {
            Object[] now = read(cell.reader);
            try {
                if (now != null && !isSame(now, cell.content)) {
                    cell.writer.write(cell.content);
                }
            } catch (Exception unwritable) {
                // The test then still fails, and so nothing is claimed of this state.
                continue;
            }
        }
    }

    private static Object[] read(Callable<Object[]> reader) {
        try {
            return reader.call();
        } catch (Exception | LinkageError unreadable) {
            return null;
        }
    }

    private static boolean isSame(Object[] left, Object[] right) {
        for (int at = 0; at < left.length && left.length == right.length; at++) {
            boolean isValue = left[at] instanceof Comparable && left[at].getClass().getClassLoader() == null;
            if (left[at] != right[at] && !(isValue && left[at].equals(right[at]))) {
                return false;
            }
        }
        return left.length == right.length;
    }

    private void add(Callable<Object[]> reader, Writer writer, int depth) {
        Cell cell = new Cell();
        cell.reader = reader;
        cell.writer = writer;
        cell.content = read(reader);
        if (cell.content == null || cell.content.length > LARGEST_CELL) {
            return;
        }
        cells.add(cell);
        for (Object inner : cell.content) {
            if (inner != null && depth < DEEPEST && cells.size() < MOST_CELLS && seen.add(inner)) {
                addInside(inner, depth + 1);
            }
        }
    }

    private void add(Field field, Object owner, int depth) {
        Callable<Object[]> reader = () -> {
            field.setAccessible(true);
            return new Object[] {field.get(owner)};
        };
        add(reader, old -> field.set(owner, old[0]), depth);
    }

    @SuppressWarnings("unchecked")
    private void addInside(Object value, int depth) {
        boolean isJdks = value.getClass().getClassLoader() == null;
        if (value.getClass().isArray()) {
            add(() -> elementsOf(value), old -> fill(value, old), depth);
        } else if (value instanceof ThreadLocal) {
            ThreadLocal<Object> local = (ThreadLocal<Object>) value;
            add(() -> new Object[] {local.get()}, old -> local.set(old[0]), depth);
        } else if (!isJdks) {
            for (Class<?> type = value.getClass(); type.getClassLoader() != null; type = type.getSuperclass()) {
                for (Field field : fieldsOf(type, false)) {
                    add(field, value, depth);
                }
            }
        } else if (value instanceof Map) {
            add(() -> entriesOf((Map<?, ?>) value), old -> refill((Map<Object, Object>) value, old), depth);
        } else if (value instanceof Collection) {
            Collection<Object> all = (Collection<Object>) value;
            add(all::toArray, old -> {
                all.clear();
                all.addAll(Arrays.asList(old));
            }, depth);
        } else if (value instanceof AtomicReference) {
            AtomicReference<Object> held = (AtomicReference<Object>) value;
            add(() -> new Object[] {held.get()}, old -> held.set(old[0]), depth);
        } else if (value instanceof AtomicInteger) {
            add(() -> new Object[] {((AtomicInteger) value).get()}, old -> ((AtomicInteger) value).set((int) old[0]), depth);
        } else if (value instanceof AtomicLong) {
            add(() -> new Object[] {((AtomicLong) value).get()}, old -> ((AtomicLong) value).set((long) old[0]), depth);
        } else if (value instanceof AtomicBoolean) {
            AtomicBoolean flag = (AtomicBoolean) value;
            add(() -> new Object[] {flag.get()}, old -> flag.set((boolean) old[0]), depth);
        } else if (value instanceof StringBuilder) {
            StringBuilder text = (StringBuilder) value;
            add(() -> new Object[] {text.toString()}, old -> text.replace(0, text.length(), (String) old[0]), depth);
        }
    }

    static List<Field> fieldsOf(Class<?> type, boolean isStatic) {
        List<Field> fields = new ArrayList<>();
        try {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) == isStatic && !field.isSynthetic()) {
                    fields.add(field);
                }
            }
        } catch (LinkageError typeIsMissing) {
            fields.clear();
        }
        return fields;
    }

    private static Object[] elementsOf(Object array) {
        Object[] elements = new Object[Math.min(Array.getLength(array), LARGEST_CELL + 1)];
        Arrays.setAll(elements, at -> Array.get(array, at));
        return elements;
    }

    private static void fill(Object array, Object[] elements) {
        for (int at = 0; at < elements.length; at++) {
            Array.set(array, at, elements[at]);
        }
    }

    private static Object[] entriesOf(Map<?, ?> map) {
        List<Object> flat = new ArrayList<>();
        map.forEach((key, value) -> Collections.addAll(flat, key, value));
        return flat.toArray();
    }

    private static void refill(Map<Object, Object> map, Object[] flat) {
        map.clear();
        for (int at = 0; at < flat.length; at += 2) {
            map.put(flat[at], flat[at + 1]);
        }
    }
}
