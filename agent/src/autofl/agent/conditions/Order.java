package autofl.agent.conditions;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Chooses the orders that the JDK leaves open. Order 0 is the usual one, 1 its reverse, and any other a shuffle. It depends on
 * nothing but the number of elements, so a map's keys, values and entries still agree. Every fourth shuffle differs on each
 * pass instead, as two tables with the same keys may.
 */
public final class Order {
    private static final Comparator<Object> BY_HASH = Comparator.comparingInt(it -> Objects.hashCode(keyOf(it)));
    private static final Comparator<Object> BY_TEXT = Comparator.comparing(String::valueOf);
    /** Set while the agent itself iterates. */
    private static final ThreadLocal<Boolean> IS_BUSY = new ThreadLocal<>();

    private static final Map<String, Integer> PASSES = new ConcurrentHashMap<>();

    private static volatile Condition condition;

    private Order() {}

    static void begin(Condition given) {
        PASSES.clear();
        condition = given;
    }

    public static Object iterator(Object usual, Object view) {
        Long order = orderOf(view);
        if (order == null) {
            return usual;
        }
        List<Object> all = new ArrayList<>();
        ((Iterator<?>) usual).forEachRemaining(all::add);
        return new Reordered((Collection<?>) view, all, places(all, view, order));
    }

    public static Object enumeration(Object usual, Object table) {
        Long order = orderOf(table);
        return order == null ? usual : Collections.enumeration(ordered(Collections.list((Enumeration<?>) usual), table, order));
    }

    public static Object spliterator(Object usual, Object view) {
        Long order = orderOf(view);
        if (order == null) {
            return usual;
        }
        List<Object> all = new ArrayList<>();
        ((Spliterator<?>) usual).forEachRemaining(all::add);
        return ordered(all, view, order).spliterator();
    }

    /** An array of a collection's elements, of a class's members or of a folder's files. */
    public static Object array(Object usual, Object owner) {
        Object[] array = (Object[]) usual;
        Long order = array != null && array.length > 1 ? orderOf(owner) : null;
        if (order != null) {
            int size = Math.min(sizeOf(owner), array.length);
            System.arraycopy(ordered(Arrays.asList(array).subList(0, size), owner, order).toArray(), 0, array, 0, size);
        }
        return array;
    }

    /** A {@code forEach} gets this in place of its action, which {@link #replay} then runs. */
    public static Object collect(Object action, Object view) {
        Long order = action == null ? null : orderOf(view);
        return order == null ? action : new Collected(action, order);
    }

    @SuppressWarnings("unchecked")
    public static void replay(Object view, Object action) {
        if (action instanceof Collected) {
            Collected collected = (Collected) action;
            for (int place : places(collected.firsts, view, collected.order)) {
                if (collected.seconds.isEmpty()) {
                    ((Consumer<Object>) collected.action).accept(collected.firsts.get(place));
                } else {
                    BiConsumer<Object, Object> both = (BiConsumer<Object, Object>) collected.action;
                    both.accept(collected.firsts.get(place), collected.seconds.get(place));
                }
            }
        }
    }

    /** Null if it is left as it is. */
    private static Long orderOf(Object owner) {
        Condition given = condition;
        if (given == null && !Reads.isOn() || IS_BUSY.get() != null) {
            return null;
        }
        // A subclass may have an order of its own.
        String type = owner.getClass().getName();
        if (!type.startsWith("java.") || type.startsWith("java.util.Linked") || sizeOf(owner) < 2) {
            return null;
        }
        if (Reads.isOn()) {
            Reads.note("iteration_order", isByIdentity(owner) ? "identity" : "");
        }
        Site site = given == null ? null : Site.current();
        Long order = given == null ? null : given.numberAt(site);
        if (order == null || site == null || order % 4 != 3) {
            return order;
        }
        return order * 1_000_003 + PASSES.merge(site.path + ":" + site.line, 1, Integer::sum);
    }

    private static int sizeOf(Object owner) {
        return owner instanceof Collection ? ((Collection<?>) owner).size()
                : owner instanceof Map ? ((Map<?, ?>) owner).size() : Integer.MAX_VALUE;
    }

    /** Whether its usual order rests on identity hashes, and so differs between JVMs. */
    private static boolean isByIdentity(Object owner) {
        if (!(owner instanceof Collection)) {
            return false;
        }
        Iterator<?> all = usualIterator((Collection<?>) owner);
        Object key = all.hasNext() ? keyOf(all.next()) : null;
        try {
            Class<?> hashed = key == null ? null : key.getClass().getMethod("hashCode").getDeclaringClass();
            return hashed == Object.class || hashed == Enum.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return false;
        }
    }

    static Iterator<?> usualIterator(Collection<?> view) {
        IS_BUSY.set(true);
        try {
            return view.iterator();
        } finally {
            IS_BUSY.remove();
        }
    }

    private static Object keyOf(Object element) {
        return element instanceof Map.Entry ? ((Map.Entry<?, ?>) element).getKey() : element;
    }

    private static List<Object> ordered(List<?> all, Object owner, long order) {
        List<Object> ordered = new ArrayList<>();
        for (int place : places(all, owner, order)) {
            ordered.add(all.get(place));
        }
        return ordered;
    }

    private static List<Integer> places(List<?> all, Object owner, long order) {
        List<Integer> places = new ArrayList<>();
        while (places.size() < all.size()) {
            places.add(places.size());
        }
        // These have no usual order: it differs from one JVM to the next.
        if (owner.getClass().getName().startsWith("java.util.ImmutableCollections")) {
            places.sort(Comparator.comparing(all::get, BY_HASH));
        } else if (sizeOf(owner) == Integer.MAX_VALUE && !(all.get(0) instanceof Field)) {
            places.sort(Comparator.comparing(all::get, BY_TEXT));
        }
        if (order == 1) {
            Collections.reverse(places);
        } else if (order > 1) {
            Collections.shuffle(places, new Random(Seeds.mixed(order * 1_000_003 + places.size())));
        }
        return places;
    }

    private static final class Collected implements Consumer<Object>, BiConsumer<Object, Object> {
        final Object action;
        final long order;
        final List<Object> firsts = new ArrayList<>();
        final List<Object> seconds = new ArrayList<>();

        Collected(Object action, long order) {
            this.action = action;
            this.order = order;
        }

        @Override
        public void accept(Object element) {
            firsts.add(element);
        }

        @Override
        public void accept(Object key, Object value) {
            firsts.add(key);
            seconds.add(value);
        }
    }

    private static final class Reordered implements Iterator<Object> {
        private final Collection<?> view;
        private final List<Object> all;
        private final Iterator<Integer> places;
        private final BitSet removed = new BitSet();
        private int last = -1;

        Reordered(Collection<?> view, List<Object> all, List<Integer> places) {
            this.view = view;
            this.all = all;
            this.places = places.iterator();
        }

        @Override
        public boolean hasNext() {
            return places.hasNext();
        }

        @Override
        public Object next() {
            last = places.next();
            return all.get(last);
        }

        /** By its place in the usual order, since values may be equal. */
        @Override
        public void remove() {
            if (last < 0 || removed.get(last)) {
                throw new IllegalStateException();
            }
            Iterator<?> usual = usualIterator(view);
            for (int left = last - removed.get(0, last).cardinality(); left >= 0; left--) {
                usual.next();
            }
            usual.remove();
            removed.set(last);
        }
    }
}
