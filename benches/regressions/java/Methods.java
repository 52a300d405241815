import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;

/**
 * Lists the methods under each folder given, as javac reads them, so that the labels do not rest on AutoFL's parser.
 * Columns: folder, path, signature, first byte, end byte, a hash of what callers link to, a hash of the body.
 */
public final class Methods {
    private final Path root;
    private final CompilationUnitTree unit;
    private final SourcePositions positions;

    private Methods(Path root, CompilationUnitTree unit, SourcePositions positions) {
        this.root = root;
        this.unit = unit;
        this.positions = positions;
    }

    public static void main(String[] folders) throws IOException {
        for (String folder : folders) {
            list(Path.of(folder));
        }
    }

    private static void list(Path root) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        // In Latin-1 a character's offset is its byte's.
        try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.ISO_8859_1);
                var walk = Files.walk(root)) {
            var sources = files.getJavaFileObjectsFromPaths(walk.filter(p -> p.toString().endsWith(".java")).toList());
            var task = (JavacTask) compiler.getTask(null, files, problem -> {}, null, null, sources);
            for (CompilationUnitTree unit : task.parse()) {
                new Methods(root, unit, Trees.instance(task).getSourcePositions())
                        .visit(unit.getTypeDecls(), String.valueOf(unit.getPackageName()));
            }
        }
    }

    private void visit(List<? extends Tree> members, String owner) {
        for (Tree member : members) {
            if (member instanceof ClassTree type) {
                visit(type.getMembers(), owner + "." + type.getSimpleName());
            } else if (member instanceof MethodTree method && method.getBody() != null) {
                print(method, owner);
            }
        }
    }

    private void print(MethodTree method, String owner) {
        Object name = method.getReturnType() == null ? owner.substring(owner.lastIndexOf('.') + 1) : method.getName();
        String parameters = method.getParameters().stream()
                .map(parameter -> parameter.getType().toString().replaceAll("<.*>", ""))
                .collect(Collectors.joining(", "));
        var flags = method.getModifiers().getFlags().stream().filter(flag -> flag != Modifier.FINAL).toList();
        String header = flags + " " + method.getReturnType() + " " + method.getThrows();
        String body = method.getBody().toString().replaceAll("\\bfinal |\\bthis\\.|[{}\\s]", "");
        System.out.printf("%s\t%s\t%s.%s(%s)\t%d\t%d\t%d\t%d%n",
                root, root.relativize(Path.of(unit.getSourceFile().toUri())), owner, name, parameters,
                positions.getStartPosition(unit, method), positions.getEndPosition(unit, method),
                header.hashCode(), body.hashCode());
    }
}
