package autofl.agent.recording;

import java.util.Objects;

/** One test, or a whole class if there is no method. */
public final class TestId {
    final String className;
    final String method;
    private final String name;
    private final String row;

    /** The name is the framework's own, which tells the invocations of a parameterized test apart. */
    public TestId(String className, String method, String name) {
        this(className, method, name, null);
    }

    /** For a framework that gives every invocation the same name. */
    public TestId(String className, String method, String name, String row) {
        this.className = className;
        this.method = method;
        this.name = name;
        this.row = row;
    }

    /** The members of a JSON object. */
    String toJson() {
        return "\"class\":" + Json.quote(className) + ",\"method\":" + Json.quote(method)
                + ",\"name\":" + Json.quote(name) + (row == null ? "" : ",\"row\":" + Json.quote(row));
    }

    String topLevelClass() {
        int nesting = className.indexOf('$');
        return nesting < 0 ? className : className.substring(0, nesting);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TestId && toString().equals(other.toString()) && name.equals(((TestId) other).name);
    }

    @Override
    public int hashCode() {
        return Objects.hash(className, method, name);
    }

    @Override
    public String toString() {
        return method == null ? className : className + "#" + method;
    }
}
