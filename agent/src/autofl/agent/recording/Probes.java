package autofl.agent.recording;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One flag for each source line, set just before the line runs. */
public final class Probes {
    private static final int CAPACITY = 1 << 21;
    private static final int PAGE_BITS = 8;

    // Constant arrays let the JIT reduce a probe to one load and one branch.
    private static final boolean[] HIT = new boolean[CAPACITY];
    private static final boolean[] PAGE_HIT = new boolean[CAPACITY >> PAGE_BITS];

    private static final List<Line> LINES = new ArrayList<>();
    private static final Map<String, Map<Integer, Integer>> IDS = new HashMap<>();

    public static final class Line {
        public final String path;
        public final int number;

        Line(String path, int number) {
            this.path = path;
            this.number = number;
        }
    }

    private Probes() {}

    /** Called by instrumented code. It neither locks nor allocates, so it cannot disturb a test. */
    public static void hit(int id) {
        if (!HIT[id]) {
            HIT[id] = true;
            PAGE_HIT[id >> PAGE_BITS] = true;
        }
    }

    /** A line keeps its probe when its class is loaded or transformed again. */
    public static synchronized int idOf(String path, int number) {
        if (!IDS.containsKey(path)) {
            IDS.put(path, new HashMap<Integer, Integer>());
        }
        Map<Integer, Integer> ids = IDS.get(path);
        if (!ids.containsKey(number)) {
            if (LINES.size() == CAPACITY) {
                throw new IllegalStateException("one JVM can record " + CAPACITY + " lines at most");
            }
            ids.put(number, LINES.size());
            LINES.add(new Line(path, number));
        }
        return ids.get(number);
    }

    public static synchronized Line line(int id) {
        return LINES.get(id);
    }

    /** Returns the probes hit since the last call, and clears them. */
    static synchronized BitSet drain() {
        BitSet hits = new BitSet();
        for (int page = 0; page << PAGE_BITS < LINES.size(); page++) {
            if (!PAGE_HIT[page]) {
                continue;
            }
            PAGE_HIT[page] = false;
            for (int id = page << PAGE_BITS; id < (page + 1) << PAGE_BITS; id++) {
                if (HIT[id]) {
                    HIT[id] = false;
                    hits.set(id);
                }
            }
        }
        return hits;
    }
}
