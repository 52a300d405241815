package autofl.agent.bytecode;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says where each line of a Kotlin class was written, from its source map (JSR 45). Empty for any other class. */
public final class LineMap {
    private static final Pattern FILE = Pattern.compile("(?m)^\\+ (\\d+) (.+)\n(.+)$");
    private static final Pattern RUN = Pattern.compile("(?m)^(\\d+)#(\\d+)(?:,(\\d+))?:(\\d+)$");

    /** A line of a source file. The class is one of that file's, and so gives its package. */
    public static final class Origin {
        public final String className;
        public final String fileName;
        public final int line;

        private Origin(String className, String fileName, int line) {
            this.className = className;
            this.fileName = fileName;
            this.line = line;
        }
    }

    /** Lines that follow each other both in the source and in the class. */
    private static final class Run {
        Origin file;
        int written;
        int compiled;
        int count;
    }

    public final String text;
    private final Map<String, Origin> files = new HashMap<>();
    private final List<Run> runs = new ArrayList<>();

    LineMap(String text) {
        this.text = text;
        int start = text.indexOf("*S Kotlin\n");
        if (start < 0) {
            return;
        }
        int end = text.indexOf("\n*S ", start);
        String stratum = text.substring(start, end < 0 ? text.length() : end);
        for (Matcher file = FILE.matcher(stratum); file.find(); ) {
            files.put(file.group(1), new Origin(file.group(3), file.group(2), 0));
        }
        for (Matcher found = RUN.matcher(stratum); found.find(); ) {
            Run run = new Run();
            run.written = Integer.parseInt(found.group(1));
            run.file = files.get(found.group(2));
            run.count = found.group(3) == null ? 1 : Integer.parseInt(found.group(3));
            run.compiled = Integer.parseInt(found.group(4));
            runs.add(run);
        }
    }

    /** Each file that the class has lines of. */
    public Collection<Origin> files() {
        return files.values();
    }

    /** Null if the map does not hold the line. */
    public Origin originOf(int line) {
        for (Run run : runs) {
            if (run.file != null && line >= run.compiled && line - run.compiled < run.count) {
                return new Origin(run.file.className, run.file.fileName, run.written + line - run.compiled);
            }
        }
        return null;
    }
}
