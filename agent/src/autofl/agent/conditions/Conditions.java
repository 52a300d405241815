package autofl.agent.conditions;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** What the current trial runs under. A JVM that starts with no file {@code conditions} is left as it is. */
public final class Conditions {
    private static final String FILE = "conditions";

    private static volatile Map<String, Condition> byKind = new HashMap<>();
    private static boolean isControlled;

    private Conditions() {}

    /** Says whether this JVM takes conditions, and if so takes those of its run. */
    public static boolean install(File directory) {
        isControlled = new File(directory, FILE).exists();
        begin(directory);
        return isControlled;
    }

    public static boolean isControlled() {
        return isControlled;
    }

    /** Null if the trial has none of this kind. */
    public static Condition of(String kind) {
        return byKind.get(kind);
    }

    public static void begin(File directory) {
        if (!isControlled) {
            return;
        }
        Map<String, Condition> given = new HashMap<>();
        try {
            for (String line : Files.readAllLines(new File(directory, FILE).toPath(), StandardCharsets.UTF_8)) {
                Condition condition = new Condition(line);
                given.put(condition.kind, condition);
            }
        } catch (IOException runIsOver) {
            given.clear();
        }
        take(given);
    }

    /** Threads that a trial leaves running must not be taken for the next one's. */
    public static void end() {
        if (isControlled) {
            take(new HashMap<String, Condition>());
        }
    }

    private static void take(Map<String, Condition> given) {
        byKind = given;
        Reads.begin(of("reads") != null);
        Order.begin(of("iteration_order"));
        Seeds.begin(of("seed"));
        Clock.begin(of("clock"));
        Delays.begin(of("delay"));
        State.begin(of("state"));
        // A new JVM gets these two as options.
        if (of("timezone") != null) {
            TimeZone.setDefault(TimeZone.getTimeZone(of("timezone").value));
        }
        if (of("locale") != null) {
            Locale.setDefault(Locale.forLanguageTag(of("locale").value));
        }
    }
}
