package autofl.agent.conditions;

import autofl.agent.recording.Probes;
import autofl.agent.values.Rendering;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Supplier;

/**
 * What earlier tests leave behind. A condition with no name lists all that has changed when the last test is about to start.
 * One with names, such as {@code field a.Cart.count}, finds the lines that change those, and puts them back.
 */
public final class State {
    private static final int MOST_LOOKS = 300_000;
    /** Of more, no line is sought. */
    private static final int MOST_FOLLOWED = 3;

    private static final List<Loaded> CLASSES = new ArrayList<>();
    private static final Map<String, Item> ITEMS = new LinkedHashMap<>();
    private static volatile Condition condition;
    private static List<String> wanted;
    private static Properties properties;
    private static FileState files;
    private static int lastProbe;
    private static int looks;

    private static final class Loaded {
        String name;
        ClassLoader loader;
        boolean hasInitializer;
    }

    private static final class Item {
        Memento memento;
        Supplier<String> describer;
        String earlier;
        boolean hasChanged;
        Probes.Line writer;
    }

    private State() {}

    static synchronized void begin(Condition given) {
        CLASSES.clear();
        ITEMS.clear();
        lastProbe = -1;
        looks = 0;
        wanted = given == null || given.name.isEmpty() ? new ArrayList<>() : Arrays.asList(given.name.split("\u001f"));
        condition = given;
        if (given == null) {
            return;
        }
        watch("default Locale", new Memento().add(() -> new Object[] {Locale.getDefault().toLanguageTag()},
                old -> Locale.setDefault(Locale.forLanguageTag((String) old[0]))), () -> Locale.getDefault().toString());
        watch("default TimeZone", new Memento().add(() -> new Object[] {TimeZone.getDefault().getID()},
                old -> TimeZone.setDefault(TimeZone.getTimeZone((String) old[0]))), () -> TimeZone.getDefault().getID());
        properties = (Properties) System.getProperties().clone();
        files = given.name.isEmpty() ? new FileState() : null;
        for (String name : wanted) {
            watchOutsideClasses(name, name.substring(name.indexOf(' ') + 1));
        }
    }

    private static void watchOutsideClasses(String whole, String name) {
        if (whole.startsWith("property ")) {
            watch(whole, new Memento().add(() -> new Object[] {System.getProperty(name)}, old -> {
                System.clearProperty(name);
                if (old[0] != null) {
                    System.setProperty(name, (String) old[0]);
                }
            }), () -> System.getProperty(name, "unset"));
        } else if (whole.startsWith("file ")) {
            try {
                watch(whole, FileState.keep(name), () -> FileState.describe(name));
            } catch (IOException unreadable) {
                return;
            }
        }
    }

    /** Gives the number to pass to {@link #initialized}, or -1 if state is not watched. */
    public static synchronized int register(String binaryName, ClassLoader loader, boolean hasInitializer) {
        if (condition == null) {
            return -1;
        }
        Loaded loaded = new Loaded();
        loaded.name = binaryName;
        loaded.loader = loader;
        loaded.hasInitializer = hasInitializer;
        CLASSES.add(loaded);
        return CLASSES.size() - 1;
    }

    /** Called at the end of a static initializer. What the fields then hold is what a test finds that runs alone. */
    public static void initialized(int number) {
        watchFields(loadedAt(number));
    }

    static void at(int probe) {
        if (condition != null && wanted.size() <= MOST_FOLLOWED && Delays.isOnTestThread() && ++looks < MOST_LOOKS) {
            wanted.forEach(State::look);
            lastProbe = probe;
        }
    }

    /** Called when the earlier tests have ended. */
    public static void beforeTheLastTest() {
        Condition given = condition;
        if (given == null) {
            return;
        }
        for (Loaded loaded : withoutInitializer("")) {
            watchFields(loaded);
        }
        wanted.forEach(State::look);
        condition = null;
        for (Map.Entry<String, Item> entry : items().entrySet()) {
            Item item = entry.getValue();
            if (item.memento.differs()) {
                String path = item.writer == null ? "" : item.writer.path;
                Reads.record("state", entry.getKey(), item.describer.get(), item.earlier, path, path.isEmpty() ? 0 : item.writer.number);
                if (!given.name.isEmpty()) {
                    item.memento.restore();
                }
            }
        }
        if (given.name.isEmpty()) {
            Set<String> names = new HashSet<>(properties.stringPropertyNames());
            names.addAll(System.getProperties().stringPropertyNames());
            names.removeIf(name -> String.valueOf(System.getProperty(name)).equals(String.valueOf(properties.getProperty(name))));
            names.forEach(name -> Reads.record("state", "property " + name, "", "", "", 0));
            files.changed().forEach(name -> Reads.record("state", "file " + name, "", "", "", 0));
        }
    }

    /** The code at the last point made any change that shows now. */
    private static void look(String name) {
        if (name.startsWith("field ") && itemOf(name) == null) {
            withoutInitializer(name).forEach(State::watchFields);
        }
        Item item = itemOf(name);
        if (item != null && item.memento.differs() != item.hasChanged) {
            item.hasChanged = !item.hasChanged;
            item.writer = lastProbe < 0 ? null : Probes.line(lastProbe);
        }
    }

    private static void watchFields(Loaded loaded) {
        try {
            for (Field field : Memento.fieldsOf(Class.forName(loaded.name, false, loaded.loader), true)) {
                String name = "field " + loaded.name + "." + field.getName();
                if (isWanted(name) && itemOf(name) == null) {
                    watchField(name, field, loaded.hasInitializer || Modifier.isFinal(field.getModifiers()));
                }
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException unreadable) {
            return;
        }
    }

    /** A field with no initializer began as null or zero, whatever it holds by now. */
    private static void watchField(String name, Field field, boolean isAsItBegan) throws IllegalAccessException {
        field.setAccessible(true);
        Object now = field.get(null);
        if (!isAsItBegan) {
            field.set(null, Array.get(Array.newInstance(field.getType(), 1), 0));
        }
        watch(name, new Memento().add(field, null), () -> Rendering.of(field, null));
        if (!isAsItBegan) {
            field.set(null, now);
        }
    }

    private static void watch(String name, Memento memento, Supplier<String> describer) {
        if (isWanted(name)) {
            Item item = new Item();
            item.memento = memento;
            item.describer = describer;
            item.earlier = describer.get();
            synchronized (State.class) {
                ITEMS.put(name, item);
            }
        }
    }

    private static boolean isWanted(String name) {
        return condition != null && (wanted.isEmpty() || wanted.contains(name));
    }

    private static synchronized List<Loaded> withoutInitializer(String field) {
        List<Loaded> found = new ArrayList<>(CLASSES);
        found.removeIf(it -> it.hasInitializer || !field.isEmpty() && !field.startsWith(it.name, "field ".length()));
        return found;
    }

    private static synchronized Loaded loadedAt(int number) {
        return CLASSES.get(number);
    }

    private static synchronized Item itemOf(String name) {
        return ITEMS.get(name);
    }

    private static synchronized Map<String, Item> items() {
        return new LinkedHashMap<>(ITEMS);
    }
}
