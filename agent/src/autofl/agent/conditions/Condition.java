package autofl.agent.conditions;

import java.util.ArrayList;
import java.util.List;

/** A line of the file {@code conditions}: kind, name, value, and any sites as {@code path:first:last}, tab-separated. */
public final class Condition {
    public final String kind;
    public final String name;
    public final String value;
    private final List<Range> sites = new ArrayList<>();

    private static final class Range {
        String path;
        int first;
        int last;
    }

    Condition(String line) {
        String[] fields = line.split("\t", -1);
        kind = fields[0];
        name = fields[1];
        value = fields[2];
        for (int at = 3; at < fields.length; at++) {
            String site = fields[at];
            int second = site.lastIndexOf(':');
            int first = site.lastIndexOf(':', second - 1);
            Range range = new Range();
            range.path = site.substring(0, first);
            range.first = Integer.parseInt(site.substring(first + 1, second));
            range.last = Integer.parseInt(site.substring(second + 1));
            sites.add(range);
        }
    }

    boolean isEverywhere() {
        return sites.isEmpty();
    }

    /** Of a value such as {@code 3/0}, the first number at its sites and the second elsewhere. Null if none holds there. */
    Long numberAt(Site site) {
        String[] numbers = value.split("/");
        int which = site == null ? numbers.length : holdsAt(site.path, site.line) ? 0 : 1;
        return which < numbers.length ? Long.valueOf(numbers[which]) : null;
    }

    public boolean holdsAt(String path, int line) {
        for (Range site : sites) {
            if (site.first <= line && line <= site.last && site.path.equals(path)) {
                return true;
            }
        }
        return isEverywhere();
    }
}
