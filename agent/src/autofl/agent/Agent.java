package autofl.agent;

import autofl.agent.recording.Output;
import autofl.agent.recording.Recorder;
import java.io.File;
import java.lang.instrument.Instrumentation;

/**
 * Records the lines that each test runs.
 *
 * <p>The agent needs only the JDK, so it builds offline and cannot clash with a project's libraries. It sits on the
 * boot class path, where isolating class loaders and named modules can see it.
 */
public final class Agent {
    private Agent() {}

    /** The argument is the run's directory: it holds {@code sources.txt} and receives the recordings. */
    public static void premain(String argument, Instrumentation instrumentation) {
        File directory = new File(argument);
        Output output = new Output(directory);
        output.attached();
        Recorder.install(output);
        // A transformer that can retransform runs after JaCoCo's, which must see the bytes that are on disk.
        instrumentation.addTransformer(new Instrumenter(new Sources(new File(directory, "sources.txt")), output), true);
    }
}
