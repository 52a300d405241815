package autofl.worker;

import autofl.agent.conditions.Conditions;
import autofl.agent.conditions.State;
import autofl.agent.recording.Output;
import autofl.agent.recording.Recorder;
import autofl.agent.values.Values;
import java.io.File;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** Runs some tests on newly loaded classes, and leaves the JVM as it found it. The agent records the outcomes. */
final class Trial {
    private Trial() {}

    /**
     * Each test is a class or {@code Class#method}. Neighbours of one class share its set-up. Those before an empty
     * name only run first.
     */
    static void run(String directory, String classPath, String framework, List<String> tests) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                urls.add(new File(entry).toURI().toURL());
            }
        }
        Recorder.restart(new Output(new File(directory)));
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        Properties properties = (Properties) System.getProperties().clone();
        PrintStream out = System.out;
        ClassLoader libraries = Trial.class.getClassLoader();
        try (URLClassLoader project = new URLClassLoader(urls.toArray(new URL[0]), libraries)) {
            Thread.currentThread().setContextClassLoader(project);
            Conditions.begin(new File(directory));
            try {
                int gap = tests.indexOf("");
                if (gap >= 0) {
                    runEach(project, framework, tests.subList(0, gap));
                    State.beforeTheLastTest();
                    Recorder.get().record("{\"were_earlier\":true}");
                }
                runEach(project, framework, tests.subList(gap + 1, tests.size()));
            } finally {
                Conditions.end();
                Values.end(new File(directory));
                LibraryCaches.clear(libraries);
            }
        } finally {
            Thread.interrupted();
            Thread.currentThread().setContextClassLoader(libraries);
            System.setOut(out);
            System.setErr(out);
            System.setProperties(properties);
            TimeZone.setDefault(zone);
            Locale.setDefault(locale);
        }
    }

    private static void runEach(ClassLoader project, String framework, List<String> tests) throws Exception {
        for (int at = 0; at < tests.size(); ) {
            String className = tests.get(at).split("#")[0];
            List<String> methods = new ArrayList<>();
            for (; at < tests.size() && tests.get(at).split("#")[0].equals(className); at++) {
                if (tests.get(at).contains("#")) {
                    methods.add(tests.get(at).substring(className.length() + 1));
                }
            }
            try {
                Launchers.launch(framework, Class.forName(className, false, project), methods);
            } catch (ClassNotFoundException gone) {
                System.err.println("There is no class " + className);
            }
        }
    }
}
