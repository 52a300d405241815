package autofl.agent.values;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** A value as short text. Only the JDK's own methods are called; any other object is shown by its fields. */
public final class Rendering {
    private static final int LONGEST = 200;
    private static final int DEEPEST = 3;
    private static final Pattern PLAIN = Pattern.compile("java\\.time\\.(?!Clock|format).*|java\\.math\\..*|sun\\.nio\\.fs\\..*Path"
            + "|java\\.lang\\.(Boolean|Byte|Short|Integer|Long|Float|Double|Class|StringBuilder|StringBuffer)"
            + "|java\\.util\\.(Date|UUID|Locale|Currency|BitSet|Optional.+|regex\\.Pattern)|java\\.sql\\.(Date|Time|Timestamp)"
            + "|java\\.util\\.concurrent\\.atomic\\.Atomic(Boolean|Integer|Long)|java\\.io\\.File|java\\.net\\.URI"
            + "|sun\\.nio\\.cs\\.[A-Z][A-Z_0-9]+");
    private static final ClassValue<Boolean> IS_PLAIN = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return PLAIN.matcher(type.getName()).matches();
        }
    };
    private static final ClassValue<Field[]> FIELDS = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            return type.getDeclaredFields();
        }
    };
    private static final ThreadLocal<Boolean> IS_UNDER_WAY = new ThreadLocal<>();
    private static volatile boolean wasUsed;

    private final StringBuilder text = new StringBuilder();

    private Rendering() {}

    /** A JDK collection may only wrap one of the user's, which is then left before its first line. */
    public static void refuseUsersCode() {
        if (isUnderWay()) {
            throw new UnsupportedOperationException();
        }
    }

    static boolean isUnderWay() {
        return wasUsed && IS_UNDER_WAY.get() != null;
    }

    public static String of(Object value) {
        Rendering rendering = new Rendering();
        wasUsed = true;
        IS_UNDER_WAY.set(true);
        try {
            rendering.add(value, 0);
        } catch (RuntimeException | LinkageError unreadable) {
            rendering.text.append('…');
        } finally {
            IS_UNDER_WAY.remove();
        }
        return rendering.isFull() ? rendering.text.substring(0, LONGEST) + "…" : rendering.text.toString();
    }

    public static String of(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return of(field.get(owner));
        } catch (IllegalAccessException | RuntimeException closed) {
            return "…";
        }
    }

    private boolean isFull() {
        return text.length() > LONGEST;
    }

    private void add(Object value, int depth) {
        Class<?> type = value == null ? Void.class : value.getClass();
        boolean isJdks = type.getName().startsWith("java.") || type.getClassLoader() == null;
        if (value instanceof String) {
            text.append('"').append((String) value, 0, Math.min(((String) value).length(), LONGEST)).append('"');
        } else if (value instanceof Character) {
            text.append('\'').append(value).append('\'');
        } else if (value instanceof Enum) {
            text.append(((Enum<?>) value).name());
        } else if (value == null || IS_PLAIN.get(type)) {
            text.append(value);
        } else if (depth == DEEPEST) {
            text.append('…');
        } else if (type.isArray()) {
            text.append('[');
            for (int at = 0; at < Array.getLength(value) && !isFull(); at++) {
                text.append(at == 0 ? "" : ", ");
                add(Array.get(value, at), depth + 1);
            }
            text.append(']');
        } else if (isJdks) {
            addOfJdk(value, depth);
        } else {
            addFields(value, depth);
        }
    }

    private void addOfJdk(Object value, int depth) {
        if (value instanceof Collection || value instanceof Map) {
            text.append(value instanceof Map ? '{' : '[');
            Iterator<?> all = (value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value).iterator();
            while (all.hasNext() && !isFull()) {
                add(all.next(), value instanceof Map ? depth : depth + 1);
                text.append(all.hasNext() ? ", " : "");
            }
            text.append(value instanceof Map ? '}' : ']');
        } else if (value instanceof Map.Entry) {
            add(((Map.Entry<?, ?>) value).getKey(), depth + 1);
            text.append('=');
            add(((Map.Entry<?, ?>) value).getValue(), depth + 1);
        } else if (value instanceof Optional) {
            text.append("Optional[");
            ((Optional<?>) value).ifPresent(held -> add(held, depth));
            text.append(']');
        } else if (value instanceof AtomicReference) {
            add(((AtomicReference<?>) value).get(), depth + 1);
        } else {
            text.append(nameOf(value.getClass()));
            text.append(value instanceof Throwable ? ": " + ((Throwable) value).getMessage() : "");
        }
    }

    private void addFields(Object value, int depth) {
        text.append(nameOf(value.getClass())).append('{');
        String separator = "";
        for (Class<?> type = value.getClass(); !type.getName().startsWith("java."); type = type.getSuperclass()) {
            for (Field field : FIELDS.get(type)) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && !isFull()) {
                    text.append(separator).append(field.getName()).append('=');
                    separator = ", ";
                    try {
                        field.setAccessible(true);
                        add(field.get(value), depth + 1);
                    } catch (IllegalAccessException closed) {
                        text.append('…');
                    }
                }
            }
        }
        text.append('}');
    }

    /** Without the numbers that lambdas and mocks get. */
    private static String nameOf(Class<?> type) {
        String name = type.getName();
        for (String generated : new String[] {"$$", "$MockitoMock"}) {
            name = name.contains(generated) ? name.substring(0, name.indexOf(generated)) : name;
        }
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
