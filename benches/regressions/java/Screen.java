import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Timer;
import java.util.TimerTask;
import javax.tools.ToolProvider;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Compiles and tests on request, which spares starting two JVMs for each candidate. A request is one line of
 * tab-separated words: {@code compile} and javac's arguments, or {@code test}, a class path and a class.
 * The JVM halts if a test class passes a limit.
 */
public final class Screen {
    private static final Duration CPU_LIMIT = Duration.ofSeconds(6);
    private static final Duration WALL_LIMIT = Duration.ofMinutes(10);

    public static void main(String[] unused) throws IOException {
        var requests = new BufferedReader(new InputStreamReader(System.in));
        PrintStream answers = System.out;
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] words = line.split("\t");
            answers.println("answer " + (words[0].equals("compile") ? compile(words) : test(words[1], words[2])));
        }
        Runtime.getRuntime().halt(0);
    }

    private static String compile(String[] words) {
        String[] arguments = Arrays.copyOfRange(words, 1, words.length);
        return ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) == 0 ? "green" : "red";
    }

    private static String test(String classPath, String className) throws IOException {
        String[] folders = classPath.split(File.pathSeparator);
        URL[] urls = new URL[folders.length];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = new File(folders[index]).toURI().toURL();
        }
        Timer watchdog = startWatchdog();
        try (var loader = new URLClassLoader(urls, Screen.class.getClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            var listener = new SummaryGeneratingListener();
            var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(className));
            LauncherFactory.create().execute(request.build(), listener);
            return listener.getSummary().getTotalFailureCount() == 0 ? "green" : "red";
        } finally {
            watchdog.cancel();
        }
    }

    /** CPU time judges a test the same way however busy the machine is. */
    private static Timer startWatchdog() {
        Duration cpuLimit = cpuTime().plus(CPU_LIMIT);
        Instant deadline = Instant.now().plus(WALL_LIMIT);
        Timer timer = new Timer(true);
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                if (cpuTime().compareTo(cpuLimit) > 0 || Instant.now().isAfter(deadline)) {
                    Runtime.getRuntime().halt(1);
                }
            }
        }, 500, 500);
        return timer;
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
