package autofl.agent.conditions;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The repository's line that a call into the JDK comes from, directly or through libraries. */
public final class Site {
    /** What happens below these is the JVM's own business, or the agent's. */
    private static final String[] UNTOUCHED = {
        "java.lang.ClassLoader", "java.lang.invoke.", "sun.instrument.", "autofl.agent.recording.", "autofl.agent.values.",
    };
    private static final Map<String, String> PATHS = new ConcurrentHashMap<>();
    private static final ThreadLocal<Boolean> IS_BUSY = new ThreadLocal<>();

    final String path;
    final int line;
    final String method;
    /** Whether no other of the repository's frames lies below. */
    final boolean isOutermost;

    private Site(String path, StackTraceElement frame, boolean isOutermost) {
        this.path = path;
        this.line = frame.getLineNumber();
        this.method = frame.getClassName() + "." + frame.getMethodName();
        this.isOutermost = isOutermost;
    }

    /** Makes a class known as the repository's. */
    public static void register(String binaryName, String path) {
        PATHS.put(binaryName, path);
    }

    /** Null if none is on the stack. */
    static Site current() {
        if (PATHS.isEmpty() || IS_BUSY.get() != null) {
            return null;
        }
        IS_BUSY.set(true);
        try {
            return among(new Throwable().getStackTrace());
        } finally {
            IS_BUSY.remove();
        }
    }

    private static Site among(StackTraceElement[] frames) {
        StackTraceElement top = null;
        for (StackTraceElement frame : frames) {
            String name = frame.getClassName();
            if (PATHS.containsKey(name)) {
                if (top != null) {
                    return new Site(PATHS.get(top.getClassName()), top, false);
                }
                top = frame;
            }
            for (int at = 0; top == null && at < UNTOUCHED.length; at++) {
                if (name.startsWith(UNTOUCHED[at])) {
                    return null;
                }
            }
        }
        return top == null ? null : new Site(PATHS.get(top.getClassName()), top, true);
    }
}
