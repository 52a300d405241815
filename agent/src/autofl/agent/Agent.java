package autofl.agent;

import autofl.agent.conditions.Conditions;
import autofl.agent.conditions.Patch;
import autofl.agent.recording.Output;
import autofl.agent.recording.Recorder;
import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/**
 * Records the lines that each test runs, and sets the conditions that it runs under.
 *
 * <p>The agent needs only the JDK, so it builds offline and cannot clash with a project's libraries. It sits on the
 * boot class path, where isolating class loaders and named modules can see it.
 */
public final class Agent {
    private Agent() {}

    /** The argument is the run's directory: it holds {@code sources.txt} and receives the recordings. */
    public static void premain(String argument, Instrumentation instrumentation) throws UnmodifiableClassException {
        File directory = new File(argument);
        Output output = new Output(directory);
        output.attached();
        Recorder.install(output);
        Class<?>[] patched = Conditions.install(directory) ? Patch.classes() : new Class<?>[0];
        // A transformer that can retransform runs after JaCoCo's, which must see the bytes that are on disk.
        instrumentation.addTransformer(new Instrumenter(new Sources(new File(directory, "sources.txt")), output), true);
        // Java 8 aborts if it is given none.
        if (patched.length > 0) {
            instrumentation.retransformClasses(patched);
        }
    }
}
