package autofl.agent.conditions;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The files that tests may leave for one another: in their working folder, and in the temporary one. */
final class FileState {
    private static final int MOST_FILES = 50_000;
    private static final String TEMPORARY = "$TMPDIR";

    private final Map<String, String> before = stamps();

    /** Of a new or deleted folder, only the folder. */
    Set<String> changed() {
        Map<String, String> now = stamps();
        Set<String> names = new HashSet<>(now.keySet());
        names.addAll(before.keySet());
        names.removeIf(name -> String.valueOf(now.get(name)).equals(String.valueOf(before.get(name))));
        Set<String> all = new HashSet<>(names);
        names.removeIf(name -> all.contains(new File(name).getParent()));
        return names;
    }

    static Memento keep(String name) throws IOException {
        File file = fileOf(name);
        byte[] content = file.isFile() ? Files.readAllBytes(file.toPath()) : null;
        boolean wasFolder = file.isDirectory();
        return new Memento().add(() -> new Object[] {stampOf(file)}, old -> {
            delete(file);
            if (content != null) {
                Files.write(file.toPath(), content);
            } else if (wasFolder) {
                Files.createDirectories(file.toPath());
            }
        });
    }

    static String describe(String name) {
        File file = fileOf(name);
        return file.isFile() ? file.length() + " bytes" : file.exists() ? "a folder" : "absent";
    }

    private static File fileOf(String name) {
        return new File(name.startsWith(TEMPORARY) ? name.replace(TEMPORARY, System.getProperty("java.io.tmpdir")) : name);
    }

    private static String stampOf(File file) {
        return file.isFile() ? file.length() + " " + file.lastModified() : file.exists() ? "folder" : null;
    }

    private static String[] namesIn(File folder) {
        String[] names = Files.isSymbolicLink(folder.toPath()) ? null : folder.list();
        return names == null ? new String[0] : names;
    }

    private static Map<String, String> stamps() {
        Map<String, String> stamps = new TreeMap<>();
        Deque<String> folders = new ArrayDeque<>();
        folders.add(".");
        folders.add(TEMPORARY);
        while (!folders.isEmpty() && stamps.size() < MOST_FILES) {
            String folder = folders.remove();
            for (String name : namesIn(fileOf(folder))) {
                String path = folder.equals(".") ? name : folder + "/" + name;
                stamps.put(path, stampOf(fileOf(path)));
                if (!name.equals(".git") && "folder".equals(stamps.get(path))) {
                    folders.add(path);
                }
            }
        }
        return stamps;
    }

    private static void delete(File file) throws IOException {
        for (String name : namesIn(file)) {
            delete(new File(file, name));
        }
        Files.deleteIfExists(file.toPath());
    }
}
