package autofl.agent.frameworks;

import autofl.agent.recording.Outcome;
import autofl.agent.recording.Recorder;
import autofl.agent.recording.TestId;

/** JUnit 4, with any runner. */
final class JUnit4 {
    static final String NOTIFIER = "org.junit.runner.notification.RunNotifier";
    static final String DESCRIPTION = "org.junit.runner.Description";
    static final String FAILURE = "org.junit.runner.notification.Failure";

    private static final Api DESCRIPTIONS = new Api(DESCRIPTION);
    private static final Api FAILURES = new Api(FAILURE);

    private JUnit4() {}

    /** The same call announces a failed test and a failed class. */
    static void failed(Recorder recorder, Object failure) throws ReflectiveOperationException {
        TestId test = identifyFailure(failure);
        recorder.threw(FAILURES.get(failure, "getException"));
        recorder.mark(test, Outcome.FAILED);
        recorder.containerFailed(test);
    }

    static TestId identifyFailure(Object failure) throws ReflectiveOperationException {
        return identify(FAILURES.get(failure, "getDescription"));
    }

    static TestId identify(Object description) throws ReflectiveOperationException {
        return parse(DESCRIPTIONS.text(description, "getDisplayName"));
    }

    /** Reads {@code totals[2](com.acme.CartTest)}, or a bare class name. */
    static TestId parse(String displayName) {
        int open = displayName.lastIndexOf('(');
        if (open < 0 || !displayName.endsWith(")")) {
            return new TestId(displayName, null, displayName);
        }
        String className = displayName.substring(open + 1, displayName.length() - 1);
        String name = displayName.substring(0, open);
        int end = 0;
        while (end < name.length() && name.charAt(end) != '[' && name.charAt(end) != '(') {
            end++;
        }
        return new TestId(className, name.equals("initializationError") ? null : name.substring(0, end).trim(), name);
    }
}
