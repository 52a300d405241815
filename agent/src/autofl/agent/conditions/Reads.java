package autofl.agent.conditions;

import autofl.agent.recording.Json;
import autofl.agent.recording.Recorder;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Records what a test depends on besides its code, and where. The public methods are called by the JDK's. */
public final class Reads {
    /** Each look at the stack takes some tens of microseconds. */
    private static final int MOST_LOOKS_OF_A_KIND = 20_000;

    private static final Set<String> RECORDED = ConcurrentHashMap.newKeySet();
    private static final Map<String, AtomicInteger> LOOKS = new ConcurrentHashMap<>();
    private static volatile boolean isOn;

    private Reads() {}

    static void begin(boolean isWanted) {
        RECORDED.clear();
        LOOKS.clear();
        isOn = isWanted;
    }

    static boolean isOn() {
        return isOn;
    }

    public static void zone() {
        note("timezone", "");
    }

    public static void locale() {
        note("locale", "");
    }

    public static void charset() {
        note("charset", "");
    }

    public static void property(Object name) {
        note("property", String.valueOf(name));
    }

    public static void variable(Object name) {
        note("variable", String.valueOf(name));
    }

    static void note(String kind, String name) {
        note(kind, name, "");
    }

    static void note(String kind, String name, String value) {
        if (!isOn) {
            return;
        }
        LOOKS.putIfAbsent(kind, new AtomicInteger());
        AtomicInteger looks = LOOKS.get(kind);
        Site site = looks != null && looks.incrementAndGet() <= MOST_LOOKS_OF_A_KIND ? Site.current() : null;
        if (site != null) {
            record(kind, name, value, "", site.path, site.line);
        }
    }

    static void record(String kind, String name, String value, String earlier, String path, int line) {
        String json = "{\"read\":{\"kind\":" + Json.quote(kind) + ",\"name\":" + Json.quote(name)
                + ",\"value\":" + Json.quote(value) + ",\"earlier\":" + Json.quote(earlier)
                + ",\"path\":" + Json.quote(path) + ",\"line\":" + Math.max(line, 0) + "}}";
        if (RECORDED.add(json)) {
            Recorder.get().record(json);
        }
    }
}
