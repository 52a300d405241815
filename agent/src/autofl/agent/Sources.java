package autofl.agent;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The repository's source files. The list has the repository's path on its first line, then a relative path a line. */
final class Sources {
    private static final String KOTLIN = ".kt";
    private static final Pattern PACKAGE = Pattern.compile("(?m)^\\W?\\s*package\\s+([^\\s;/]+)\\s*(;|//|$)");

    private final Map<String, List<String>> pathsByFileName = new HashMap<>();
    private final Set<String> folderNames = new HashSet<>();
    private final Map<String, String> kotlinPackages = new ConcurrentHashMap<>();
    private String root = "";
    private boolean hasKotlin;

    Sources(File list) {
        List<String> lines;
        try {
            lines = Files.readAllLines(list.toPath(), StandardCharsets.UTF_8);
        } catch (IOException runIsOver) {
            // A JVM that outlived the run may start others, which must still work.
            return;
        }
        root = lines.get(0) + "/";
        for (String path : lines.subList(1, lines.size())) {
            String name = lastPart(path);
            if (!pathsByFileName.containsKey(name)) {
                pathsByFileName.put(name, new ArrayList<String>(1));
            }
            pathsByFileName.get(name).add(path);
            hasKotlin |= name.endsWith(KOTLIN);
            folderNames.add(lastPart(parent(path)));
        }
    }

    /** A quick test that spares reading the classes of most libraries. */
    boolean mayHold(String className, String loadedFrom) {
        // Kotlin's folders need not be named after its packages, and another module's classes may come in a jar.
        boolean mayBeKotlin = hasKotlin && loadedFrom.startsWith(root);
        return mayBeKotlin || isBuildOutput(loadedFrom) || folderNames.contains(lastPart(parent(className)));
    }

    /** The file that a class was compiled from, or null if it is not the repository's. */
    String pathOf(String className, String fileName, String loadedFrom) {
        List<String> namesakes = pathsByFileName.get(fileName);
        if (namesakes == null) {
            return null;
        }
        String packagePath = "/" + className.substring(0, className.lastIndexOf('/') + 1) + fileName;
        boolean isKotlin = fileName.endsWith(KOTLIN);
        String best = null;
        for (String path : namesakes) {
            boolean fits = isKotlin ? packageOf(path).equals(parent(className)) : ("/" + path).endsWith(packagePath);
            if (fits && (best == null || isNearer(path, best, loadedFrom))) {
                best = path;
            }
        }
        // javac does not insist that a file lies in its package's folder.
        boolean misplaced = best == null && !isKotlin && namesakes.size() == 1 && isBuildOutput(loadedFrom);
        return misplaced ? namesakes.get(0) : best;
    }

    /** As a Kotlin file declares it, with slashes. No lock is held while it is read, since that may load classes. */
    private String packageOf(String path) {
        String known = kotlinPackages.get(path);
        if (known == null) {
            try {
                byte[] text = Files.readAllBytes(Paths.get(root, path));
                Matcher found = PACKAGE.matcher(new String(text, StandardCharsets.UTF_8));
                known = found.find() ? found.group(1).replace("`", "").replace('.', '/') : "";
            } catch (IOException gone) {
                known = parent(path);
            }
            kotlinPackages.put(path, known);
        }
        return known;
    }

    private boolean isBuildOutput(String loadedFrom) {
        boolean isBazelsOwn = loadedFrom.contains("/bazel-out/") && !loadedFrom.contains("/external/");
        return isBazelsOwn || !root.isEmpty() && loadedFrom.startsWith(root) && loadedFrom.endsWith("/");
    }

    /** Of two modules that have the same class, the one whose output it was loaded from is meant. */
    private boolean isNearer(String path, String rival, String loadedFrom) {
        return sharedLength(root + path, loadedFrom) > sharedLength(root + rival, loadedFrom);
    }

    private static int sharedLength(String left, String right) {
        int length = 0;
        while (length < Math.min(left.length(), right.length()) && left.charAt(length) == right.charAt(length)) {
            length++;
        }
        return left.lastIndexOf('/', length - 1);
    }

    private static String parent(String path) {
        return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
    }

    private static String lastPart(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
