package autofl.agent.recording;

import java.util.Map;
import java.util.StringJoiner;

/** The little JSON that the agent writes. It may bring no library into a project's tests. */
public final class Json {
    private Json() {}

    public static String quote(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }

    static String list(Iterable<?> items) {
        StringJoiner list = new StringJoiner(",", "[", "]");
        for (Object item : items) {
            list.add(quote(String.valueOf(item)));
        }
        return list.toString();
    }

    static String map(Map<?, ?> entries) {
        StringJoiner map = new StringJoiner(",", "{", "}");
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            map.add(quote(String.valueOf(entry.getKey())) + ":" + quote(String.valueOf(entry.getValue())));
        }
        return map.toString();
    }
}
