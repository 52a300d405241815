package autofl.agent.recording;

import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Credits the probes that were hit to the tests that were running.
 *
 * <p>Frameworks wrap one another (JUnit 3 in 4, 4 in 5) and each announces the same test, so the first announcement on
 * a thread owns it until that test ends. Tests that overlap on several threads share what ran meanwhile.
 */
public final class Recorder {
    private static volatile Recorder instance;

    private final Output output;
    private final Map<Thread, Running> running = new LinkedHashMap<>();
    private final Set<String> failedContainers = new HashSet<>();
    /** What ran since the last test ended, such as the next one's constructor. */
    private final BitSet betweenTests = new BitSet();
    /** What ran before the first test of the class. Each of its tests depends on that. */
    private final BitSet classSetUp = new BitSet();
    private String currentClass = "";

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

    public static Recorder get() {
        return instance;
    }

    public synchronized void started(TestId test) {
        if (current() == null) {
            running.put(Thread.currentThread(), new Running(test, takeSetUp(test)));
        }
    }

    /** Notes a failure or a broken assumption of a test that has not ended yet. */
    public synchronized void mark(TestId test, Outcome outcome) {
        Running current = current();
        if (current != null && current.test.equals(test) && outcome.compareTo(current.outcome) > 0) {
            current.outcome = outcome;
        }
    }

    public synchronized void finished(TestId test, Outcome outcome) {
        mark(test, outcome);
        Running current = current();
        if (current != null && current.test.equals(test)) {
            collect();
            running.remove(Thread.currentThread());
            output.test(test, current.outcome, current.hits);
        }
    }

    /** Records a failure outside any test, such as in a class's set-up. During a test it does nothing. */
    public synchronized void containerFailed(TestId container) {
        if (current() == null && failedContainers.add(container.toString())) {
            output.test(container, Outcome.FAILED, takeSetUp(container));
        }
    }

    /** Keeps a class's tear-down from being taken for the next one's set-up. */
    public synchronized void classFinished() {
        collect();
        betweenTests.clear();
    }

    public void note(String problem) {
        output.note(problem);
    }

    private Running current() {
        return running.get(Thread.currentThread());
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
        }
    }
}
