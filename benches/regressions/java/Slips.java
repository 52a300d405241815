import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;

/**
 * Lists the slips that could be made in the sources under each folder given.
 * Columns: file, kind, the field's name if it is in one, the member's first and end byte, the slip's first and end byte,
 * a byte of the line that a test must run to notice, and the new text in Base64.
 */
public final class Slips extends TreeScanner<Void, Tree> {
    private static final Map<Tree.Kind, String> BOUNDARIES = Map.of(
            Tree.Kind.LESS_THAN, " <= ", Tree.Kind.LESS_THAN_EQUAL, " < ",
            Tree.Kind.GREATER_THAN, " >= ", Tree.Kind.GREATER_THAN_EQUAL, " > ");

    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final String source;

    private Slips(CompilationUnitTree unit, SourcePositions positions) throws IOException {
        this.unit = unit;
        this.positions = positions;
        this.source = unit.getSourceFile().getCharContent(true).toString();
    }

    public static void main(String[] folders) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        for (String folder : folders) {
            // In Latin-1 a character's offset is its byte's.
            try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.ISO_8859_1);
                    var walk = Files.walk(Path.of(folder))) {
                var sources = files.getJavaFileObjectsFromPaths(walk.filter(p -> p.toString().endsWith(".java")).toList());
                var task = (JavacTask) compiler.getTask(null, files, problem -> {}, null, null, sources);
                for (CompilationUnitTree unit : task.parse()) {
                    new Slips(unit, Trees.instance(task).getSourcePositions()).scan(unit.getTypeDecls(), null);
                }
            }
        }
    }

    /** Other files inline a constant that they can see, and only one file is compiled again. */
    @Override
    public Void visitClass(ClassTree type, Tree outer) {
        for (Tree member : type.getMembers()) {
            if (member instanceof MethodTree method) {
                scan(method.getBody(), method);
            } else if (member instanceof VariableTree field) {
                boolean isPrivate = field.getModifiers().getFlags().contains(Modifier.PRIVATE);
                scan(isPrivate || field.getInitializer() instanceof NewClassTree ? field.getInitializer() : null, field);
            } else if (member instanceof ClassTree) {
                scan(member, null);
            }
        }
        return null;
    }

    @Override
    public Void visitIf(IfTree branch, Tree member) {
        Tree then = branch.getThenStatement();
        Tree first = then instanceof BlockTree block && !block.getStatements().isEmpty() ? block.getStatements().get(0) : then;
        print("missing case", member, branch, first, branch.getElseStatement() == null ? ";" : text(branch.getElseStatement()));
        return super.visitIf(branch, member);
    }

    @Override
    public Void visitExpressionStatement(ExpressionStatementTree statement, Tree member) {
        if (!(statement.getExpression() instanceof UnaryTree) && !text(statement).matches("(?s)(this|super)\\s*\\(.*")) {
            print("missing statement", member, statement, statement, ";");
        }
        return super.visitExpressionStatement(statement, member);
    }

    @Override
    public Void visitBinary(BinaryTree tree, Tree member) {
        String left = text(tree.getLeftOperand());
        String right = text(tree.getRightOperand());
        switch (tree.getKind()) {
            case CONDITIONAL_AND, CONDITIONAL_OR -> print("missing condition", member, tree, tree, left);
            case MINUS -> print("arithmetic", member, tree, tree, left);
            case MULTIPLY, DIVIDE -> print("arithmetic", member, tree, tree, left + " + " + right);
            default -> {
                if (BOUNDARIES.containsKey(tree.getKind())) {
                    print("boundary", member, tree, tree, left + BOUNDARIES.get(tree.getKind()) + right);
                }
            }
        }
        return super.visitBinary(tree, member);
    }

    @Override
    public Void visitLiteral(LiteralTree literal, Tree member) {
        if (literal.getValue() instanceof Boolean value) {
            print("literal", member, literal, literal, String.valueOf(!value));
        } else if (literal.getValue() instanceof Integer value && value >= 0) {
            print("literal", member, literal, literal, String.valueOf(value + 1));
        } else if (member instanceof VariableTree && literal.getValue() instanceof String value && value.length() > 1) {
            print("literal", member, literal, literal, '"' + text(literal).substring(2));
        }
        return null;
    }

    private String text(Tree tree) {
        int start = (int) positions.getStartPosition(unit, tree);
        return source.substring(Math.max(start, 0), Math.max(start, Math.max(0, (int) positions.getEndPosition(unit, tree))));
    }

    private void print(String kind, Tree member, Tree tree, Tree trigger, String text) {
        System.out.printf("%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s%n",
                Path.of(unit.getSourceFile().toUri()), kind, member instanceof VariableTree field ? field.getName() : "",
                positions.getStartPosition(unit, member), positions.getEndPosition(unit, member),
                positions.getStartPosition(unit, tree), positions.getEndPosition(unit, tree),
                positions.getStartPosition(unit, trigger),
                Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.ISO_8859_1)));
    }
}
