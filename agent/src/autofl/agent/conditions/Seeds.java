package autofl.agent.conditions;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Gives the random numbers that have no seed one. Each line has a sequence of its own, whatever the others draw. */
public final class Seeds {
    private static final Map<String, Random> BY_SITE = new HashMap<>();
    private static final Map<String, Integer> TURNS = new HashMap<>();

    private static volatile Condition condition;

    private Seeds() {}

    static synchronized void begin(Condition given) {
        BY_SITE.clear();
        TURNS.clear();
        condition = given;
    }

    public static void constructed(Object random, Object unused) {
        Random source = random.getClass() == Random.class ? source() : null;
        if (source != null) {
            ((Random) random).setSeed(source.nextLong());
        }
    }

    public static double fraction(double drawn) {
        Random source = source();
        return source == null ? drawn : source.nextDouble();
    }

    public static long bits(long drawn) {
        Random source = source();
        return source == null ? drawn : source.nextLong();
    }

    public static void bytes(Object random, Object drawn) {
        Random source = source();
        if (source != null) {
            source.nextBytes((byte[]) drawn);
        }
    }

    /** The first numbers of a {@code Random} are much the same for seeds that are close. */
    static long mixed(long seed) {
        long bits = (seed + 1) * 0x9e3779b97f4a7c15L;
        bits = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
        return bits ^ bits >>> 27;
    }

    private static Random source() {
        Reads.note("seed", "");
        Condition given = condition;
        Site site = given == null ? null : Site.current();
        Long seed = site == null ? null : given.numberAt(site);
        if (seed == null) {
            return null;
        }
        synchronized (Seeds.class) {
            String key = site.method + ":" + site.line;
            if (!BY_SITE.containsKey(key)) {
                // By the line's turn in its method, which an edit above does not shift.
                int turn = TURNS.merge(site.method, 1, Integer::sum);
                BY_SITE.put(key, new Random(mixed(mixed(seed) + site.method.hashCode() * 31L + turn)));
            }
            return BY_SITE.get(key);
        }
    }
}
