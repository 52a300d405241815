package autofl.agent.frameworks;

import autofl.agent.recording.Outcome;
import autofl.agent.recording.Recorder;
import autofl.agent.recording.TestId;
import java.util.Arrays;
import java.util.List;

/** TestNG 6 and 7. */
final class TestNg {
    static final String RESULT = "org.testng.ITestResult";

    private static final int SUCCESS = 1;
    private static final int FAILURE = 2;
    private static final int STARTED = 16;
    private static final int LONGEST_ROW = 300;
    private static final List<Class<?>> PLAIN_TYPES =
            Arrays.asList(String.class, Integer.class, Long.class, Double.class, Boolean.class, Character.class);

    private static final Api RESULTS = new Api(RESULT);
    private static final Api METHODS = new Api("org.testng.ITestNGMethod");
    private static final Api CLASSES = new Api("org.testng.IClass");

    private TestNg() {}

    static void changed(Recorder recorder, Object result) throws ReflectiveOperationException {
        // TestNG's engine for the JUnit Platform finds tests by a dry run, in which they all pass.
        if (Boolean.getBoolean("testng.mode.dryrun")) {
            return;
        }
        String method = methodOf(result);
        TestId test = new TestId(classOf(result), method, method, rowOf(result));
        int status = (Integer) RESULTS.get(result, "getStatus");
        if (status == STARTED) {
            recorder.started(test);
        } else if (status == FAILURE) {
            recorder.threw(RESULTS.get(result, "getThrowable"));
            recorder.finished(test, Outcome.FAILED);
        } else {
            recorder.finished(test, status == SUCCESS ? Outcome.PASSED : Outcome.SKIPPED);
        }
    }

    static void setUpFailed(Recorder recorder, Object result) throws ReflectiveOperationException {
        recorder.threw(RESULTS.get(result, "getThrowable"));
        recorder.containerFailed(new TestId(classOf(result), null, methodOf(result)));
    }

    /** The arguments that can be shown without running any of the user's code. Null if there are none. */
    private static String rowOf(Object result) throws ReflectiveOperationException {
        Object[] arguments = (Object[]) RESULTS.get(result, "getParameters");
        if (arguments == null || arguments.length == 0) {
            return null;
        }
        StringBuilder row = new StringBuilder();
        for (Object argument : arguments) {
            boolean isPlain = argument == null || PLAIN_TYPES.contains(argument.getClass());
            row.append(isPlain ? argument : argument instanceof Enum ? ((Enum<?>) argument).name() : "?").append(", ");
        }
        return row.substring(0, Math.min(row.length(), LONGEST_ROW));
    }

    private static String classOf(Object result) throws ReflectiveOperationException {
        return CLASSES.text(RESULTS.get(result, "getTestClass"), "getName");
    }

    private static String methodOf(Object result) throws ReflectiveOperationException {
        return METHODS.text(RESULTS.get(result, "getMethod"), "getMethodName");
    }
}
