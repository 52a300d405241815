package autofl.worker;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Runs javac, and tells which classes have changed in a way that their users' class files may hold. */
final class Compiler {
    private Compiler() {}

    /**
     * Answers {@code errors}, which are then in the log, or else {@code done} and the changed class files, tab-separated.
     * The classes are written to {@code output} and compared with those in {@code earlier}.
     */
    static String compile(String log, String output, String earlier, List<String> options) throws IOException {
        List<String> arguments = new ArrayList<>(Arrays.asList("-d", output, "-Xmaxerrs", "5000"));
        arguments.addAll(options);
        try (OutputStream errors = new FileOutputStream(log)) {
            int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(new String[0]));
            if (status != 0) {
                return status == 1 ? "errors" : "failed";
            }
        }
        StringJoiner answer = new StringJoiner("\t").add("done");
        for (Path file : namedClassesIn(Paths.get(output))) {
            Path name = Paths.get(output).relativize(file);
            if (hasChanged(Paths.get(earlier).resolve(name), file)) {
                answer.add(name.toString());
            }
        }
        return answer.toString();
    }

    private static List<Path> namedClassesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".class"))
                    .filter(file -> !file.getFileName().toString().matches(".*\\$\\d.*"))
                    .collect(Collectors.toList());
        }
    }

    private static boolean hasChanged(Path old, Path fresh) throws IOException {
        if (!Files.exists(old) || Arrays.equals(Files.readAllBytes(old), Files.readAllBytes(fresh))) {
            return false;
        }
        String outline = outlineOf(old);
        return outline == null || !outline.equals(outlineOf(fresh));
    }

    /** The signatures and constants that are not private. Null if the JDK has no javap. */
    private static String outlineOf(Path file) {
        StringWriter outline = new StringWriter();
        try (PrintWriter writer = new PrintWriter(outline)) {
            String[] arguments = {"-constants", file.toString()};
            if (System.getProperty("java.specification.version").equals("1.8")) {
                Class.forName("com.sun.tools.javap.Main", true, ToolProvider.getSystemJavaCompiler().getClass().getClassLoader())
                        .getMethod("run", String[].class, PrintWriter.class).invoke(null, arguments, writer);
                return outline.toString();
            }
            Class<?> tools = Class.forName("java.util.spi.ToolProvider");
            Object javap = ((Optional<?>) tools.getMethod("findFirst", String.class).invoke(null, "javap")).orElse(null);
            tools.getMethod("run", PrintWriter.class, PrintWriter.class, String[].class)
                    .invoke(javap, writer, writer, arguments);
        } catch (ReflectiveOperationException | NullPointerException absent) {
            return null;
        }
        return outline.toString();
    }
}
