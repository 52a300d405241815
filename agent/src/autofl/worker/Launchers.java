package autofl.worker;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** Starts each framework's tests by reflection, since the worker is compiled without any of them. */
final class Launchers {
    private Launchers() {}

    /** With no methods, the whole class runs. */
    static void launch(String framework, Class<?> test, List<String> methods) throws ReflectiveOperationException {
        if (framework.equals("PLATFORM")) {
            platform(test, methods);
        } else if (framework.startsWith("TESTNG")) {
            testNg(test, methods);
        } else {
            junit4(test, methods);
        }
    }

    private static void platform(Class<?> test, List<String> names) throws ReflectiveOperationException {
        Class<?> selectors = load("org.junit.platform.engine.discovery.DiscoverySelectors");
        List<Object> chosen = new ArrayList<>();
        for (String name : names) {
            for (Method method : methodsNamed(test, name)) {
                chosen.add(selectors.getMethod("selectMethod", Class.class, Method.class).invoke(null, test, method));
            }
        }
        if (names.isEmpty()) {
            chosen.add(selectors.getMethod("selectClass", Class.class).invoke(null, test));
        }
        Class<?> builders = load("org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder");
        Object builder = builders.getMethod("request").invoke(null);
        builders.getMethod("selectors", List.class).invoke(builder, chosen);
        Object launcher = load("org.junit.platform.launcher.core.LauncherFactory").getMethod("create").invoke(null);
        Object listeners = java.lang.reflect.Array.newInstance(load("org.junit.platform.launcher.TestExecutionListener"), 0);
        load("org.junit.platform.launcher.Launcher")
                .getMethod("execute", load("org.junit.platform.launcher.LauncherDiscoveryRequest"), listeners.getClass())
                .invoke(launcher, builders.getMethod("build").invoke(builder), listeners);
    }

    /** Those of the nearest class that declares any. */
    private static List<Method> methodsNamed(Class<?> test, String name) {
        List<Method> found = new ArrayList<>();
        for (Class<?> type = test; type != null && found.isEmpty(); type = type.getSuperclass()) {
            for (Method method : type == Object.class ? test.getMethods() : type.getDeclaredMethods()) {
                if (method.getName().equals(name)) {
                    found.add(method);
                }
            }
        }
        return found;
    }

    /** It runs JUnit 3's tests too. */
    private static void junit4(Class<?> test, List<String> names) throws ReflectiveOperationException {
        Class<?> requests = load("org.junit.runner.Request");
        Class<?> core = load("org.junit.runner.JUnitCore");
        Object whole = requests.getMethod("aClass", Class.class).invoke(null, test);
        List<Object> chosen = new ArrayList<>(names.isEmpty() ? Collections.singleton(whole) : Collections.emptySet());
        Object runner = requests.getMethod("getRunner").invoke(whole);
        List<Object> nodes = new ArrayList<>();
        nodes.add(load("org.junit.runner.Runner").getMethod("getDescription").invoke(runner));
        for (int at = 0; at < nodes.size(); at++) {
            Object node = nodes.get(at);
            nodes.addAll((List<?>) node.getClass().getMethod("getChildren").invoke(node));
            if (names.contains(node.toString().split("[\\[(]", -1)[0].trim())) {
                // Filtering changes a request's runner for good.
                Object fresh = requests.getMethod("aClass", Class.class).invoke(null, test);
                chosen.add(requests.getMethod("filterWith", node.getClass()).invoke(fresh, node));
            }
        }
        for (Object request : chosen) {
            core.getMethod("run", requests).invoke(core.getConstructor().newInstance(), request);
        }
    }

    private static void testNg(Class<?> test, List<String> names) throws ReflectiveOperationException {
        StringJoiner methods = new StringJoiner(",");
        for (String name : names) {
            methods.add(test.getName() + "." + name);
        }
        String[] arguments = {
            "-usedefaultlisteners", "false",
            names.isEmpty() ? "-testclass" : "-methods", names.isEmpty() ? test.getName() : methods.toString(),
        };
        load("org.testng.TestNG")
                .getMethod("privateMain", String[].class, load("org.testng.ITestListener"))
                .invoke(null, arguments, null);
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
    }
}
