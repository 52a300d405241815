package autofl.agent.frameworks;

import autofl.agent.recording.TestId;

/** JUnit 3. */
final class JUnit3 {
    static final String RESULT = "junit.framework.TestResult";
    static final String TEST = "junit.framework.Test";

    private static final Api TEST_CASES = new Api("junit.framework.TestCase");

    private JUnit3() {}

    static TestId identify(Object test) throws ReflectiveOperationException {
        if (!TEST_CASES.isInstance(test)) {
            return JUnit4.parse(test.toString());
        }
        String name = TEST_CASES.text(test, "getName");
        return new TestId(test.getClass().getName(), name, name);
    }
}
