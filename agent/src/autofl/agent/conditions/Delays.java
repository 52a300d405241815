package autofl.agent.conditions;

import autofl.agent.recording.Probes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/**
 * Holds threads up, as a busy machine might. The condition's name says which: those in the {@code background}, the
 * {@code test}'s own, or all that run {@code shared} code, which also pause between a line's reads and its writes.
 */
public final class Delays {
    private static final int MOST_LONG_PAUSES = 40;
    private static final int MOST_SHORT_PAUSES = 2000;
    /** A thread pauses at a shared place so many times, and on all but the first few for an uneven time. */
    private static final int SHORT_PAUSES_A_LINE = 128;
    private static final int EVEN_PAUSES_A_LINE = 6;
    /** Frameworks run a test that has a time limit on a thread of such a name. */
    private static final String[] TEST_THREADS = {"Time-limited test", "junit-timeout-thread", "TestNG-method"};

    private static final Map<Thread, Map<Integer, Integer>> VISITS = new LinkedHashMap<>();
    private static final Random UNEVENNESS = new Random(1);
    private static volatile Condition condition;
    private static volatile Thread testThread;
    private static volatile boolean hasOtherThreads;
    private static int pauses;

    private Delays() {}

    static synchronized void begin(Condition given) {
        VISITS.clear();
        pauses = 0;
        hasOtherThreads = false;
        condition = given;
    }

    /** Called on the thread that a framework announces a test on. */
    public static void announced() {
        testThread = Thread.currentThread();
    }

    public static boolean isOnTestThread() {
        Thread current = Thread.currentThread();
        if (testThread == null || current == testThread) {
            return true;
        }
        for (String name : TEST_THREADS) {
            if (current.getName().startsWith(name)) {
                return true;
            }
        }
        return false;
    }

    /** Called before the JDK waits with a time limit. */
    public static void waits(long nanos) {
        if (Reads.isOn() && nanos > 200_000_000 && isOnTestThread()) {
            Reads.note("delay", "wait", Long.toString(nanos / 100_000_000 * 100 + 100));
        }
    }

    static void at(int probe, boolean isLineStart) {
        Condition given = condition;
        if (given == null && !Reads.isOn()) {
            return;
        }
        boolean isOwn = isOnTestThread();
        hasOtherThreads |= !isOwn;
        if (given == null) {
            noteThread(probe, isOwn, isLineStart);
            return;
        }
        Probes.Line line = Probes.line(probe);
        long millis = given.holdsAt(line.path, line.number) ? pause(given, probe, isOwn, isLineStart) : 0;
        if (millis > 0) {
            try {
                Thread.sleep(millis);
            } catch (InterruptedException forTheCode) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void noteThread(int probe, boolean isOwn, boolean isLineStart) {
        Site site = isLineStart && visit(probe) == 1 ? Site.current() : null;
        if (site != null && (!isOwn || site.isOutermost)) {
            Reads.record("delay", isOwn ? "test" : site.isOutermost ? "background" : "shared", "", "", site.path, site.line);
        }
    }

    /** In milliseconds; 0 for none. */
    private static synchronized long pause(Condition given, int probe, boolean isOwn, boolean isLineStart) {
        long millis = Long.parseLong(given.value);
        if (given.name.equals("shared")) {
            int visits = visit(hasOtherThreads ? probe : -probe - 2);
            // Until another thread shows up, a loop gives way once, so that it does not do all the work alone.
            boolean isDue = hasOtherThreads ? !isLineStart && visits <= SHORT_PAUSES_A_LINE || visits <= 2 : visits == 2;
            if (!isDue || ++pauses > MOST_SHORT_PAUSES) {
                return 0;
            }
            // Two loops at fixed paces may fall into a rhythm in which they never meet.
            return visits <= EVEN_PAUSES_A_LINE ? millis * slowness() : Math.round(millis * UNEVENNESS.nextDouble());
        }
        boolean isMeant = isLineStart && isOwn == given.name.equals("test");
        return isMeant && visit(given.isEverywhere() ? -1 : probe) == 1 && ++pauses <= MOST_LONG_PAUSES ? millis : 0;
    }

    /** Threads that paused alike would keep in step, and never overtake one another. */
    private static synchronized int slowness() {
        return 1 + 2 * (new ArrayList<>(VISITS.keySet()).indexOf(Thread.currentThread()) % 3);
    }

    /** How often this thread has now been there. */
    private static synchronized int visit(int probe) {
        return VISITS.computeIfAbsent(Thread.currentThread(), thread -> new HashMap<>()).merge(probe, 1, Integer::sum);
    }
}
