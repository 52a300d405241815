package autofl.agent.recording;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tells how a test JVM was set up, so that a worker can be set up alike. */
final class Jvm {
    private Jvm() {}

    /** One record of JSON. */
    static String describe(String framework, String hookedClass) {
        return "{\"jvm\":{\"framework\":" + Json.quote(framework)
                + ",\"options\":" + Json.list(options(hookedClass))
                + ",\"class_path\":" + Json.list(classPath(hookedClass))
                + ",\"started\":" + ManagementFactory.getRuntimeMXBean().getStartTime()
                + ",\"folder\":" + Json.quote(new File("").getAbsolutePath())
                + ",\"environment\":" + Json.map(System.getenv())
                + ",\"properties\":" + Json.map(System.getProperties()) + "}}";
    }

    private static List<String> options(String hookedClass) {
        List<String> options = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try {
            // Surefire turns assertions on through the class loader, with no option.
            if (Class.forName(hookedClass.replace('/', '.'), false, loader).desiredAssertionStatus()) {
                options.add(0, "-ea");
            }
        } catch (ClassNotFoundException | LinkageError absent) {
            return options;
        }
        return options;
    }

    private static Set<String> classPath(String hookedClass) {
        Set<String> entries = new LinkedHashSet<>();
        for (String property : new String[] {"surefire.test.class.path", "java.class.path", "jdk.module.path"}) {
            entries.addAll(Arrays.asList(System.getProperty(property, "").split(File.pathSeparator)));
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader instanceof URLClassLoader) {
            for (URL url : ((URLClassLoader) loader).getURLs()) {
                entries.add(pathOf(url));
            }
        }
        // Surefire brings the launcher and the engines, and leaves them out of the class path that tests are told.
        String[] brought = {
            hookedClass.replace('/', '.'),
            "org.junit.platform.engine.TestEngine",
            "org.junit.platform.commons.JUnitException",
            "org.junit.jupiter.engine.JupiterTestEngine",
            "org.junit.vintage.engine.VintageTestEngine",
            "org.junit.support.testng.engine.TestNGTestEngine",
            "org.opentest4j.TestAbortedException",
        };
        for (String name : brought) {
            try {
                CodeSource source = Class.forName(name, false, loader).getProtectionDomain().getCodeSource();
                entries.add(source == null ? "" : pathOf(source.getLocation()));
            } catch (ClassNotFoundException | LinkageError absent) {
                continue;
            }
        }
        entries.remove("");
        return entries;
    }

    private static String pathOf(URL url) {
        try {
            return new File(url.toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException notAFile) {
            return "";
        }
    }
}
