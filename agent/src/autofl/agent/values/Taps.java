package autofl.agent.values;

import autofl.agent.bytecode.ClassFile;
import autofl.agent.bytecode.Code;
import autofl.agent.bytecode.Instruction;
import autofl.agent.bytecode.Method;
import autofl.agent.bytecode.Snippet;
import autofl.agent.bytecode.Variable;
import autofl.agent.conditions.Condition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Has one method pass its values to {@link Values}. The condition's name says which: {@code all} calls, results and writes;
 * those of each {@code method} at its sites; or the variables before each {@code line} there.
 */
public final class Taps {
    private final ClassFile file;
    private final Method method;
    private final String path;
    private final String member;
    private final Code code;

    public Taps(ClassFile file, String className, Method method, String path) throws IOException {
        this.file = file;
        this.method = method;
        this.path = path;
        this.code = method.code();
        String simple = className.substring(className.lastIndexOf('/') + 1);
        this.member = method.name().equals("<init>") ? "new " + simple : simple + "." + method.name();
    }

    public void insert(Condition asked) throws IOException {
        SortedMap<Integer, byte[]> taps = new TreeMap<>();
        SortedMap<Integer, Integer> lines = code.lineStarts();
        if (lines.isEmpty() || method.name().startsWith("access$")) {
            return;
        }
        if (asked.name.equals("line")) {
            int previous = 0;
            for (Map.Entry<Integer, Integer> start : lines.entrySet()) {
                if (start.getValue() != previous && asked.holdsAt(path, start.getValue())) {
                    taps.put(start.getKey(), tap("line", start.getValue(), code.variablesAt(start.getKey())));
                }
                previous = start.getValue();
            }
            method.insert(taps);
            return;
        }
        int first = lines.get(lines.firstKey());
        boolean isAll = asked.name.equals("all");
        if (!asked.holdsAt(path, first) || !isAll && method.name().startsWith("lambda$")) {
            return;
        }
        for (Instruction at : code.instructions()) {
            if (at.isReturn()) {
                taps.put(at.offset, tapOfStack("return", at.line, "result", method.resultType()));
            } else if (at.isWrite() && !at.member.substring(at.member.indexOf('.')).contains("$")) {
                String[] field = at.member.substring(at.member.indexOf('.') + 1).split(":");
                taps.put(at.offset, tapOfStack("write", at.line, field[0], field[1]));
            }
        }
        method.insert(tap("call", first, isAll ? method.parameters() : code.variablesAt(0)), taps);
    }

    private byte[] tap(String kind, int line, List<Variable> variables) throws IOException {
        Snippet snippet = new Snippet(file);
        List<String> names = new ArrayList<>();
        for (Variable variable : variables) {
            // Before its superclass's constructor has run, an object may not be passed on.
            if (!variable.name.startsWith("$i$") && !(variable.name.equals("this") && method.name().equals("<init>"))) {
                pass(snippet.push(variable), variable.type);
                names.add(variable.name);
            }
        }
        return end(snippet, kind, line, names);
    }

    private byte[] tapOfStack(String kind, int line, String name, String type) throws IOException {
        Snippet snippet = new Snippet(file);
        if (type.equals("V")) {
            return end(snippet, kind, line, Collections.<String>emptyList());
        }
        pass(snippet.duplicate(type), type);
        return end(snippet, kind, line, Collections.singletonList(name));
    }

    private static void pass(Snippet snippet, String type) throws IOException {
        String passed = Snippet.isReference(type) ? "Ljava/lang/Object;" : "BS".contains(type) ? "I" : type;
        snippet.call(Values.class, "value", "(" + passed + ")V");
    }

    private byte[] end(Snippet snippet, String kind, int line, List<String> names) throws IOException {
        Values.Point point = new Values.Point();
        point.head = kind + "\t" + path + "\t" + line + "\t" + member;
        point.names = names;
        point.isLine = kind.equals("line");
        return snippet.push(Values.add(point)).call(Values.class, "at", "(I)V").toBytes();
    }
}
