package autofl.agent.conditions;

import java.time.Instant;

/** Sets the wall clock when the repository's first line runs. It then runs on. */
public final class Clock {
    private static final long NANOS_A_MILLI = 1_000_000;
    private static final long BASE_NANOS = System.currentTimeMillis() * NANOS_A_MILLI - System.nanoTime();

    private static volatile Instant pending;
    private static volatile long shiftNanos;

    private Clock() {}

    static void begin(Condition condition) {
        shiftNanos = 0;
        pending = condition == null ? null : Instant.parse(condition.value);
    }

    static void start() {
        Instant wanted = pending;
        if (wanted != null) {
            pending = null;
            shiftNanos = wanted.toEpochMilli() * NANOS_A_MILLI - BASE_NANOS - System.nanoTime();
        }
    }

    /** In place of {@code System}'s. */
    public static long currentTimeMillis() {
        return nanos() / NANOS_A_MILLI;
    }

    /** In place of the JVM's, which {@code Instant.now} asks from Java 9 on. */
    public static long getNanoTimeAdjustment(long sinceSecond) {
        return nanos() - sinceSecond * 1000 * NANOS_A_MILLI;
    }

    private static long nanos() {
        Reads.note("clock", "");
        return BASE_NANOS + System.nanoTime() + shiftNanos;
    }
}
