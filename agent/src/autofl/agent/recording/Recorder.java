package autofl.agent.recording;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Credits the probes that were hit to the tests that were running.
 *
 * <p>Frameworks wrap one another (JUnit 3 in 4, 4 in 5) and each announces the same test, so the first announcement on
 * a thread owns it until that test ends. Tests that overlap on several threads share what ran meanwhile.
 */
public final class Recorder {
    private static final int DEEPEST_CAUSE = 32;
    private static final int MESSAGE_CHARS = 300;
    private static final int MOST_FRAMES = 60;

    private static volatile Recorder instance;

    private final Output output;
    private final Map<Thread, Running> running = new LinkedHashMap<>();
    private final Set<String> failedContainers = new HashSet<>();
    /** What ran since the last test ended, such as the next one's constructor. */
    private final BitSet betweenTests = new BitSet();
    /** What ran before the first test of the class. Each of its tests depends on that. */
    private final BitSet classSetUp = new BitSet();
    private String currentClass = "";
    /** The JSON member that tells of the failure that is about to be recorded. */
    private String thrown;
    private long lastEnd = System.nanoTime();
    private boolean hasDescribedJvm;

    private static final class Running {
        final TestId test;
        final BitSet hits;
        Outcome outcome = Outcome.PASSED;

        Running(TestId test, BitSet hits) {
            this.test = test;
            this.hits = hits;
        }
    }

    private Recorder(Output output) {
        this.output = output;
    }

    public static void install(Output output) {
        instance = new Recorder(output);
        Runtime.getRuntime().addShutdownHook(new Thread("autofl-agent") {
            @Override
            public void run() {
                instance.reportUnfinished();
            }
        });
    }

    /** From now on, tests are recorded in another directory. */
    public static void restart(Output output) {
        instance.output.close();
        instance = new Recorder(output);
    }

    public static Recorder get() {
        return instance;
    }

    public synchronized void announcedBy(String framework, String hookedClass) {
        if (!hasDescribedJvm && output.isLearning()) {
            hasDescribedJvm = true;
            output.record(Jvm.describe(framework, hookedClass));
        }
    }

    public void compiling(Iterable<?> options) {
        if (options != null) {
            output.record("{\"javac\":" + Json.list(options) + ",\"jdk\":" + Json.quote(System.getProperty("java.home")) + "}");
        }
    }

    /** The first word counts, since a framework may wrap another. */
    public synchronized void threw(Object failure) {
        if (thrown == null && failure instanceof Throwable) {
            Throwable root = (Throwable) failure;
            LineMaps.record(root, output);
            for (int depth = 0; depth < DEEPEST_CAUSE && root.getCause() != null; depth++) {
                root = root.getCause();
                LineMaps.record(root, output);
            }
            String message = String.valueOf(root.getMessage());
            thrown = "\"thrown\":{\"exception\":" + Json.quote(failure.getClass().getName())
                    + ",\"cause\":" + Json.quote(root.getClass().getName())
                    + ",\"frames\":" + Json.list(framesOf(root))
                    + ",\"message\":" + Json.quote(message.substring(0, Math.min(message.length(), MESSAGE_CHARS))) + "}";
        }
    }

    /** As {@code class:line}. */
    private static List<String> framesOf(Throwable failure) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : failure.getStackTrace()) {
            if (frames.size() < MOST_FRAMES) {
                frames.add(frame.getClassName() + ":" + frame.getLineNumber());
            }
        }
        return frames;
    }

    public synchronized void started(TestId test) {
        if (current() == null) {
            thrown = null;
            output.beat(true);
            output.started(test);
            running.put(Thread.currentThread(), new Running(test, takeSetUp(test)));
        }
    }

    /** Notes a failure or a broken assumption of a test that has not ended yet. */
    public synchronized void mark(TestId test, Outcome outcome) {
        Running current = runOf(test);
        if (current != null && outcome.compareTo(current.outcome) > 0) {
            current.outcome = outcome;
        }
    }

    public synchronized void finished(TestId test, Outcome outcome) {
        mark(test, outcome);
        Running current = runOf(test);
        if (current != null) {
            collect();
            running.values().remove(current);
            output.test(current.test, current.outcome, thrown, takeMillis(), current.hits);
            output.beat(!running.isEmpty());
            thrown = null;
        }
    }

    /** Records a failure outside any test, such as in a class's set-up. During a test it does nothing. */
    public synchronized void containerFailed(TestId container) {
        if (current() == null && failedContainers.add(container.toString())) {
            output.test(container, Outcome.FAILED, thrown, takeMillis(), takeSetUp(container));
            thrown = null;
        }
    }

    /** Keeps a class's tear-down from being taken for the next one's set-up. */
    public synchronized void classFinished() {
        collect();
        betweenTests.clear();
    }

    public void record(String json) {
        output.record(json);
    }

    public void note(String problem) {
        output.note(problem);
    }

    private Running current() {
        return running.get(Thread.currentThread());
    }

    /** Null if it is not running. A test that is a coroutine may end on another thread than it began on. */
    private Running runOf(TestId test) {
        Running own = current();
        for (Running candidate : own == null ? running.values() : Collections.singleton(own)) {
            if (candidate.test.equals(test)) {
                return candidate;
            }
        }
        return null;
    }

    /** The time since the last test ended, so a test's set-up counts too. */
    private long takeMillis() {
        long before = lastEnd;
        lastEnd = System.nanoTime();
        return (lastEnd - before) / 1_000_000;
    }

    private BitSet takeSetUp(TestId test) {
        collect();
        if (!test.topLevelClass().equals(currentClass)) {
            currentClass = test.topLevelClass();
            classSetUp.clear();
            classSetUp.or(betweenTests);
        }
        BitSet hits = (BitSet) classSetUp.clone();
        hits.or(betweenTests);
        betweenTests.clear();
        return hits;
    }

    private void collect() {
        BitSet hits = Probes.drain();
        if (running.isEmpty()) {
            betweenTests.or(hits);
        }
        for (Running test : running.values()) {
            test.hits.or(hits);
        }
    }

    private synchronized void reportUnfinished() {
        for (Map.Entry<Thread, Running> test : running.entrySet()) {
            output.unfinished(test.getValue().test, test.getKey().getStackTrace());
            if (output.isCutOff()) {
                collect();
                output.test(test.getValue().test, Outcome.FAILED, "\"hung\":true", takeMillis(), test.getValue().hits);
            }
        }
    }
}
