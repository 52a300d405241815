package autofl.agent;

import autofl.agent.bytecode.ClassFile;
import autofl.agent.bytecode.Code;
import autofl.agent.bytecode.Instruction;
import autofl.agent.bytecode.LineMap;
import autofl.agent.bytecode.Method;
import autofl.agent.bytecode.Snippet;
import autofl.agent.conditions.Condition;
import autofl.agent.conditions.Conditions;
import autofl.agent.conditions.Patch;
import autofl.agent.conditions.Points;
import autofl.agent.conditions.Site;
import autofl.agent.conditions.State;
import autofl.agent.frameworks.Hook;
import autofl.agent.recording.LineMaps;
import autofl.agent.recording.Output;
import autofl.agent.recording.Probes;
import autofl.agent.values.Taps;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Puts a probe before each line of the repository's classes, and hooks into the test frameworks.
 *
 * <p>It adds no field or method, so reflection, serialization and Mockito's retransformation see the class unchanged.
 */
final class Instrumenter implements ClassFileTransformer {
    private static final String GATE = System.getProperty("autofl.gate");

    private final Sources sources;
    private final Output output;

    Instrumenter(Sources sources, Output output) {
        this.sources = sources;
        this.output = output;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || loader == null && !Conditions.isControlled()) {
            return null;
        }
        try {
            if (loader == null) {
                return name.startsWith("java/") ? Patch.applyTo(name, bytes) : null;
            }
            byte[] instrumented = instrument(loader, name, locationOf(domain), bytes);
            return Conditions.isControlled() ? withClock(loader, name, instrumented == null ? bytes : instrumented) : instrumented;
        } catch (IOException | RuntimeException problem) {
            output.note(name.replace('/', '.') + " has no coverage: " + problem);
            return null;
        }
    }

    private static byte[] withClock(ClassLoader loader, String name, byte[] bytes) throws IOException {
        if (!new String(bytes, StandardCharsets.ISO_8859_1).contains("currentTimeMillis")) {
            return bytes;
        }
        ClassFile file = new ClassFile(bytes);
        return Patch.redirectClock(name, file) && seesAgent(loader) ? file.toBytes() : bytes;
    }

    private byte[] instrument(ClassLoader loader, String name, String loadedFrom, byte[] bytes) throws IOException {
        List<Hook> hooks = Hook.in(name, output.isLearning());
        if (hooks.isEmpty() && !sources.mayHold(name, loadedFrom)) {
            return null;
        }
        ClassFile file = new ClassFile(bytes);
        String path = sources.pathOf(name, file.sourceFile(), loadedFrom);
        LineMap lines = file.lineMap();
        // A class that is copied out of a library's inline function holds the caller's lambda.
        boolean isOwn = path != null;
        for (LineMap.Origin origin : lines.files()) {
            isOwn = isOwn || pathOf(origin, loadedFrom) != null;
        }
        if (hooks.isEmpty() && !isOwn) {
            return null;
        }
        if (!seesAgent(loader)) {
            output.note("classes loaded by " + loader.getClass().getName() + " have no coverage: it hides the agent");
            return null;
        }
        if (isOwn) {
            waitAtGate();
        }
        LineMaps.add(name.replace('/', '.'), lines.text);
        if (path != null && Conditions.isControlled()) {
            control(file, name, loader, path);
        }
        for (Method method : file.methodsWithCode()) {
            if (isOwn && !method.isBridge()) {
                addProbes(file, method, path, lines, loadedFrom);
            }
            for (Hook hook : hooks) {
                if (hook.fits(method)) {
                    addHook(file, method, hook);
                }
            }
        }
        return file.toBytes();
    }

    private static void control(ClassFile file, String name, ClassLoader loader, String path) throws IOException {
        Site.register(name.replace('/', '.'), path);
        Method initializer = null;
        Condition values = Conditions.of("values");
        for (Method method : file.methodsWithCode()) {
            initializer = method.name().equals("<clinit>") ? method : initializer;
            if (values != null && !method.isBridge()) {
                new Taps(file, name, method, path).insert(values);
            }
        }
        int number = State.register(name.replace('/', '.'), loader, initializer != null);
        if (number >= 0 && initializer != null) {
            SortedMap<Integer, byte[]> exits = new TreeMap<>();
            for (Instruction at : initializer.code().instructions()) {
                if (at.isReturn()) {
                    exits.put(at.offset, new Snippet(file).push(number).call(State.class, "initialized", "(I)V").toBytes());
                }
            }
            initializer.insert(exits);
        }
    }

    /** The tests of a build that runs beside another wait for that one's to end. */
    private static void waitAtGate() {
        while (GATE != null && new File(GATE).exists()) {
            LockSupport.parkNanos(20_000_000);
        }
    }

    private String pathOf(LineMap.Origin origin, String loadedFrom) {
        return sources.pathOf(origin.className, origin.fileName, loadedFrom);
    }

    private void addProbes(ClassFile file, Method method, String path, LineMap lines, String loadedFrom)
            throws IOException {
        Code code = method.code();
        SortedMap<Integer, byte[]> probes = new TreeMap<>();
        SortedMap<Integer, Integer> starts = code.lineStarts();
        SortedMap<Integer, Integer> points = new TreeMap<>(starts);
        if (Conditions.of("delay") != null || Conditions.of("state") != null) {
            for (Instruction at : code.instructions()) {
                if (at.line > 0 && (at.isWrite() || at.isCall()) && !at.member.isEmpty()) {
                    points.put(at.offset, at.line);
                }
            }
        }
        for (Map.Entry<Integer, Integer> point : points.entrySet()) {
            // A probe that overflowed the stack inside a handler that catches its own exceptions would loop for ever.
            if (code.catchesItselfAt(point.getKey())) {
                continue;
            }
            // An inlined line counts for the file that it was written in.
            LineMap.Origin origin = lines.originOf(point.getValue());
            String writtenIn = origin == null ? path : pathOf(origin, loadedFrom);
            if (writtenIn != null) {
                Snippet probe = new Snippet(file).push(Probes.idOf(writtenIn, origin == null ? point.getValue() : origin.line));
                if (Conditions.isControlled()) {
                    probe.call(Points.class, starts.containsKey(point.getKey()) ? "line" : "within", "(I)V");
                } else {
                    probe.call(Probes.class, "hit", "(I)V");
                }
                probes.put(point.getKey(), probe.toBytes());
            }
        }
        if (probes.isEmpty() || method.insert(probes)) {
            return;
        }
        boolean entryFits = method.insert(probes.headMap(probes.firstKey() + 1));
        String recorded = entryFits ? "only its first line is recorded" : "it has no coverage";
        String place = path == null ? file.sourceFile() : path;
        output.note(method.name() + " in " + place + " is too large for probes, so " + recorded);
    }

    private static void addHook(ClassFile file, Method method, Hook hook) throws IOException {
        Snippet snippet = new Snippet(file).push(hook.ordinal());
        for (int index = 0; index < 2; index++) {
            snippet = index < hook.arguments() ? snippet.push(method.parameters().get(index)) : snippet.pushNull();
        }
        SortedMap<Integer, byte[]> entry = new TreeMap<>();
        entry.put(0, snippet.call(Hook.class, "fire", "(ILjava/lang/Object;Ljava/lang/Object;)V").toBytes());
        method.insert(entry);
    }

    private static boolean seesAgent(ClassLoader loader) {
        try {
            return Class.forName(Probes.class.getName(), false, loader) == Probes.class;
        } catch (ClassNotFoundException | LinkageError hidden) {
            return false;
        }
    }

    /** The folder or jar that a class comes from; empty if it is unknown. */
    private static String locationOf(ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        if (source == null || source.getLocation() == null) {
            return "";
        }
        try {
            String path = source.getLocation().toURI().getPath();
            return path == null ? "" : path;
        } catch (URISyntaxException unescaped) {
            return source.getLocation().getPath();
        }
    }
}
