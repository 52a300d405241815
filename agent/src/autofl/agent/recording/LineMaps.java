package autofl.agent.recording;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The source maps of Kotlin classes. A trace needs them after the scratch copy and its class files are gone. */
public final class LineMaps {
    private static final Map<String, String> BY_CLASS = new ConcurrentHashMap<>();

    private LineMaps() {}

    public static void add(String binaryName, String text) {
        if (!text.isEmpty()) {
            BY_CLASS.put(binaryName, text);
        }
    }

    /** Records each of those that this exception's own frames need, once. */
    static void record(Throwable failure, Output output) {
        if (BY_CLASS.isEmpty()) {
            return;
        }
        for (StackTraceElement frame : failure.getStackTrace()) {
            String text = BY_CLASS.remove(frame.getClassName());
            if (text != null) {
                output.record("{\"line_map\":[" + Json.quote(frame.getClassName()) + "," + Json.quote(text) + "]}");
            }
        }
    }
}
