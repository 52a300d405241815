package autofl.agent.frameworks;

import autofl.agent.recording.Outcome;
import autofl.agent.recording.Recorder;
import autofl.agent.recording.TestId;
import java.util.Optional;

/** JUnit 5 and 6, and every other engine on their platform. */
final class JUnitPlatform {
    static final String LISTENER = "org.junit.platform.launcher.core.ExecutionListenerAdapter";
    static final String DESCRIPTOR = "org.junit.platform.engine.TestDescriptor";
    static final String RESULT = "org.junit.platform.engine.TestExecutionResult";

    private static final Api DESCRIPTORS = new Api(DESCRIPTOR);
    private static final Api RESULTS = new Api(RESULT);
    private static final Api METHOD_SOURCES = new Api("org.junit.platform.engine.support.descriptor.MethodSource");
    private static final Api CLASS_SOURCES = new Api("org.junit.platform.engine.support.descriptor.ClassSource");

    private JUnitPlatform() {}

    static void started(Recorder recorder, Object descriptor) throws ReflectiveOperationException {
        if (isTest(descriptor)) {
            recorder.started(identify(descriptor));
        }
    }

    static void finished(Recorder recorder, Object descriptor, Object result) throws ReflectiveOperationException {
        String status = RESULTS.text(result, "getStatus");
        boolean failed = status.equals("FAILED");
        if (failed) {
            recorder.threw(((Optional<?>) RESULTS.get(result, "getThrowable")).orElse(null));
        }
        if (isTest(descriptor)) {
            Outcome unlessFailed = status.equals("ABORTED") ? Outcome.SKIPPED : Outcome.PASSED;
            recorder.finished(identify(descriptor), failed ? Outcome.FAILED : unlessFailed);
            return;
        }
        if (failed) {
            recorder.containerFailed(identify(descriptor));
        }
        if (CLASS_SOURCES.isInstance(optional(descriptor, "getSource"))) {
            recorder.classFinished();
        }
    }

    /** A dynamic test may have no source of its own; it then takes its factory's. */
    private static TestId identify(Object descriptor) throws ReflectiveOperationException {
        String name = DESCRIPTORS.text(descriptor, "getDisplayName");
        for (Object node = descriptor; node != null; node = optional(node, "getParent")) {
            Object source = optional(node, "getSource");
            if (METHOD_SOURCES.isInstance(source)) {
                String method = METHOD_SOURCES.text(source, "getMethodName");
                return new TestId(METHOD_SOURCES.text(source, "getClassName"), method, name);
            }
            if (CLASS_SOURCES.isInstance(source)) {
                return new TestId(CLASS_SOURCES.text(source, "getClassName"), isTest(descriptor) ? name : null, name);
            }
        }
        return new TestId(name, null, name);
    }

    private static boolean isTest(Object descriptor) throws ReflectiveOperationException {
        return (Boolean) DESCRIPTORS.get(descriptor, "isTest");
    }

    private static Object optional(Object descriptor, String getter) throws ReflectiveOperationException {
        return ((Optional<?>) DESCRIPTORS.get(descriptor, getter)).orElse(null);
    }
}
