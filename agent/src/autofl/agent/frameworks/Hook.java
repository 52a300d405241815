package autofl.agent.frameworks;

import autofl.agent.bytecode.Method;
import autofl.agent.conditions.Delays;
import autofl.agent.recording.Outcome;
import autofl.agent.recording.Recorder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The methods through which each framework announces its tests. Hooking them, unlike registering a listener, works
 * whichever class loader, module or build tool holds the framework.
 */
public enum Hook {
    PLATFORM_STARTED(JUnitPlatform.LISTENER, "executionStarted", JUnitPlatform.DESCRIPTOR),
    PLATFORM_FINISHED(JUnitPlatform.LISTENER, "executionFinished", JUnitPlatform.DESCRIPTOR, JUnitPlatform.RESULT),
    JUNIT4_STARTED(JUnit4.NOTIFIER, "fireTestStarted", JUnit4.DESCRIPTION),
    JUNIT4_FAILED(JUnit4.NOTIFIER, "fireTestFailure", JUnit4.FAILURE),
    JUNIT4_SKIPPED(JUnit4.NOTIFIER, "fireTestAssumptionFailed", JUnit4.FAILURE),
    /** Only shows that the agent is there, where every test is ignored. */
    JUNIT4_IGNORED(JUnit4.NOTIFIER, "fireTestIgnored", JUnit4.DESCRIPTION),
    JUNIT4_FINISHED(JUnit4.NOTIFIER, "fireTestFinished", JUnit4.DESCRIPTION),
    JUNIT3_STARTED(JUnit3.RESULT, "startTest", JUnit3.TEST),
    JUNIT3_FAILED(JUnit3.RESULT, "addFailure", JUnit3.TEST, "junit.framework.AssertionFailedError"),
    JUNIT3_ERRED(JUnit3.RESULT, "addError", JUnit3.TEST, "java.lang.Throwable"),
    JUNIT3_FINISHED(JUnit3.RESULT, "endTest", JUnit3.TEST),
    TESTNG6_CHANGED("org.testng.internal.Invoker", "runTestListeners", TestNg.RESULT, "java.util.List"),
    TESTNG7_CHANGED("org.testng.internal.TestListenerHelper", "runTestListeners", TestNg.RESULT),
    TESTNG_SET_UP_FAILED("org.testng.TestRunner$ConfigurationListener", "onConfigurationFailure", TestNg.RESULT),
    /** Tells how the build compiles, from Java 9 on. */
    JAVAC_STARTED("com.sun.tools.javac.main.Arguments", "init", "java.lang.String", "java.lang.Iterable");

    private static final Hook[] ALL = values();

    private final String owner;
    private final String methodName;
    private final String descriptorStart;
    private final int arguments;

    /** The method's first one or two parameters have these types, and are passed to {@link #fire}. */
    Hook(String owner, String methodName, String... parameters) {
        StringBuilder descriptor = new StringBuilder("(");
        for (String parameter : parameters) {
            descriptor.append('L').append(parameter.replace('.', '/')).append(';');
        }
        this.owner = owner.replace('.', '/');
        this.methodName = methodName;
        this.descriptorStart = descriptor.toString();
        this.arguments = parameters.length;
    }

    /** The hooks of the class with this internal name. */
    public static List<Hook> in(String className, boolean isLearning) {
        List<Hook> hooks = new ArrayList<>();
        for (Hook hook : ALL) {
            if (hook.owner.equals(className) && (isLearning || hook != JAVAC_STARTED)) {
                hooks.add(hook);
            }
        }
        return hooks;
    }

    public boolean fits(Method method) throws IOException {
        return method.name().equals(methodName) && method.descriptor().startsWith(descriptorStart);
    }

    public int arguments() {
        return arguments;
    }

    /** Called on entry to a hooked method. No fault of the agent's may reach the framework. */
    public static void fire(int ordinal, Object first, Object second) {
        Recorder recorder = Recorder.get();
        try {
            ALL[ordinal].record(recorder, first, second);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError problem) {
            recorder.note("a test was not recorded at " + ALL[ordinal].methodName + ": " + problem);
        }
    }

    private void record(Recorder recorder, Object first, Object second) throws ReflectiveOperationException {
        if (this == JAVAC_STARTED) {
            recorder.compiling((Iterable<?>) second);
            return;
        }
        Delays.announced();
        recorder.announcedBy(name().substring(0, name().indexOf('_')), owner);
        switch (this) {
            case PLATFORM_STARTED:
                JUnitPlatform.started(recorder, first);
                break;
            case PLATFORM_FINISHED:
                JUnitPlatform.finished(recorder, first, second);
                break;
            case JUNIT4_STARTED:
                recorder.started(JUnit4.identify(first));
                break;
            case JUNIT4_FAILED:
                JUnit4.failed(recorder, first);
                break;
            case JUNIT4_SKIPPED:
                recorder.mark(JUnit4.identifyFailure(first), Outcome.SKIPPED);
                break;
            case JUNIT4_FINISHED:
                recorder.finished(JUnit4.identify(first), Outcome.PASSED);
                break;
            case JUNIT3_STARTED:
                recorder.started(JUnit3.identify(first));
                break;
            case JUNIT3_FAILED:
            case JUNIT3_ERRED:
                recorder.threw(second);
                recorder.mark(JUnit3.identify(first), Outcome.FAILED);
                break;
            case JUNIT3_FINISHED:
                recorder.finished(JUnit3.identify(first), Outcome.PASSED);
                break;
            case TESTNG6_CHANGED:
            case TESTNG7_CHANGED:
                TestNg.changed(recorder, first);
                break;
            case TESTNG_SET_UP_FAILED:
                TestNg.setUpFailed(recorder, first);
                break;
            default:
                break;
        }
    }
}
