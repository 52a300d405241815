package autofl.agent.frameworks;

import autofl.agent.recording.Outcome;
import autofl.agent.recording.Recorder;
import autofl.agent.recording.TestId;

/** TestNG 6 and 7. */
final class TestNg {
    static final String RESULT = "org.testng.ITestResult";

    private static final int SUCCESS = 1;
    private static final int FAILURE = 2;
    private static final int STARTED = 16;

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
        TestId test = new TestId(classOf(result), method, method);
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

    private static String classOf(Object result) throws ReflectiveOperationException {
        return CLASSES.text(RESULTS.get(result, "getTestClass"), "getName");
    }

    private static String methodOf(Object result) throws ReflectiveOperationException {
        return METHODS.text(RESULTS.get(result, "getMethod"), "getMethodName");
    }
}
