package autofl.agent.recording;

import static autofl.agent.recording.Json.quote;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * One JVM's files in the run's directory, each made when it is first needed: {@code .jsonl} has the coverage,
 * {@code .notes} what could not be recorded, {@code .beat} a mark for each start and end of a test, and
 * {@code .unfinished} the tests that were running at exit.
 */
public final class Output {
    private static final String HEADER = "{\"autofl_coverage\":1}\n";

    private final File directory;
    private final boolean isLearning;
    private final Map<String, OutputStream> streams = new HashMap<>();
    private final Map<String, Integer> fileIds = new HashMap<>();

    public Output(File directory) {
        this.directory = directory;
        this.isLearning = new File(directory, "learn").exists();
    }

    /** Whether the client asks how the build compiles and starts its JVMs. */
    public boolean isLearning() {
        return isLearning;
    }

    /** Whether the client, or the build tool at its own deadline, is ending this JVM because it took too long. */
    boolean isCutOff() {
        return new File(directory, "cut-off").exists()
                || System.currentTimeMillis() / 1000 >= Long.getLong("autofl.deadline", Long.MAX_VALUE);
    }

    void beat(boolean isRunning) {
        append(".beat", "", isRunning ? "+" : "-");
    }

    void record(String json) {
        append(".jsonl", HEADER, json + "\n");
    }

    synchronized void close() {
        for (OutputStream stream : streams.values()) {
            try {
                stream.close();
            } catch (IOException alreadyWritten) {
                // Nothing is buffered, so nothing is lost.
            }
        }
    }

    /** Lets the client tell a build that ran no test from one that never loaded the agent. */
    public void attached() {
        new File(directory, "attached").mkdir();
    }

    public void note(String problem) {
        append(".notes", "", problem + "\n");
    }

    void unfinished(TestId test, StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder().append(test).append('\n');
        for (StackTraceElement frame : stack) {
            text.append("\tat ").append(frame).append('\n');
        }
        append(".unfinished", "", text.toString());
    }

    /** So the client knows which test was running, even if the JVM is halted or killed. */
    void started(TestId test) {
        record("{" + test.toJson() + "}");
    }

    /** Only the recorder calls this, under its lock. The failure is a member of a JSON object, or null. */
    void test(TestId test, Outcome outcome, String failure, long millis, BitSet hits) {
        StringBuilder text = new StringBuilder();
        Map<Integer, StringBuilder> lines = new TreeMap<>();
        for (int id = hits.nextSetBit(0); id >= 0; id = hits.nextSetBit(id + 1)) {
            Probes.Line line = Probes.line(id);
            Integer file = declare(line.path, text);
            if (lines.containsKey(file)) {
                lines.get(file).append(',').append(line.number);
            } else {
                lines.put(file, new StringBuilder().append(line.number));
            }
        }
        text.append('{').append(test.toJson()).append(",\"millis\":").append(millis);
        text.append(failure == null ? "" : "," + failure);
        text.append(",\"outcome\":").append(quote(outcome.name().toLowerCase(Locale.ROOT))).append(",\"lines\":{");
        String separator = "";
        for (Map.Entry<Integer, StringBuilder> file : lines.entrySet()) {
            text.append(separator).append('"').append(file.getKey()).append("\":[").append(file.getValue()).append(']');
            separator = ",";
        }
        append(".jsonl", HEADER, text.append("}}\n").toString());
    }

    /** Gives a file's number, and adds its record to the text if the file is new. */
    private Integer declare(String path, StringBuilder text) {
        if (!fileIds.containsKey(path)) {
            text.append("{\"file\":").append(fileIds.size()).append(",\"path\":").append(quote(path)).append("}\n");
            fileIds.put(path, fileIds.size());
        }
        return fileIds.get(path);
    }

    /** Writes at once, because a test JVM is often halted or killed. */
    private synchronized void append(String extension, String header, String text) {
        try {
            if (!streams.containsKey(extension)) {
                streams.put(extension, new FileOutputStream(newFile(extension)));
                streams.get(extension).write(header.getBytes(StandardCharsets.UTF_8));
            }
            streams.get(extension).write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException unwritable) {
            // A test must not fail for this. The client says so when it finds nothing recorded.
        }
    }

    /** File.createTempFile would start SecureRandom, and so fix settings that a test may want to choose. */
    private File newFile(String extension) throws IOException {
        for (int number = 1; ; number++) {
            File file = new File(directory, "jvm-" + number + extension);
            if (file.createNewFile()) {
                return file;
            }
        }
    }
}
