import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles;
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment;
import org.jetbrains.kotlin.codegen.inline.RangeMapping;
import org.jetbrains.kotlin.codegen.inline.SMAP;
import org.jetbrains.kotlin.codegen.inline.SMAPParser;
import org.jetbrains.kotlin.com.intellij.openapi.util.Disposer;
import org.jetbrains.kotlin.com.intellij.psi.PsiComment;
import org.jetbrains.kotlin.com.intellij.psi.PsiElement;
import org.jetbrains.kotlin.com.intellij.psi.util.PsiTreeUtil;
import org.jetbrains.kotlin.config.CommonConfigurationKeys;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.load.java.JvmAbi;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.org.objectweb.asm.ClassReader;
import org.jetbrains.org.objectweb.asm.Opcodes;
import org.jetbrains.org.objectweb.asm.tree.AbstractInsnNode;
import org.jetbrains.org.objectweb.asm.tree.ClassNode;
import org.jetbrains.org.objectweb.asm.tree.LineNumberNode;
import org.jetbrains.org.objectweb.asm.tree.MethodNode;

/**
 * Says which declaration each line of each compiled method was written in, by the Kotlin compiler's own parser and its
 * own reader of line maps. It prints the method, its frame, the source's path, and the declarations on that line.
 *
 * <p>usage: Declarations.java FOLDER, which holds src/ and target/classes/
 */
public class Declarations {
    /** The last line is 0 where several would be right, as for a property with accessors. */
    record Declaration(String name, int lastLine, boolean isHead, boolean hasCode) {}

    record Source(String path, Map<Integer, Set<Declaration>> byLine) {}

    /** By package and file name. A multiplatform library may have several. */
    static final Map<String, List<Source>> SOURCES = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        Path root = Path.of(arguments[0]);
        var configuration = new CompilerConfiguration();
        configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var parser = new KtPsiFactory(environment.getProject(), false);
        for (Path path : filesIn(root.resolve("src"), ".kt")) {
            KtFile file = parser.createFile(Files.readString(path).replace("\r\n", "\n"));
            String key = file.getPackageFqName().asString().replace('.', '/') + "/" + path.getFileName();
            var source = new Source(root.relativize(path).toString(), byLine(file));
            SOURCES.computeIfAbsent(key, any -> new ArrayList<>()).add(source);
        }
        for (Path path : filesIn(root.resolve("target/classes"), ".class")) {
            var type = new ClassNode();
            new ClassReader(Files.readAllBytes(path)).accept(type, 0);
            SMAP map = type.sourceDebug == null ? null : SMAPParser.INSTANCE.parseOrNull(type.sourceDebug);
            type.methods.forEach(method -> print(type, method, map));
        }
        System.exit(0);
    }

    static List<Path> filesIn(Path folder, String ending) throws Exception {
        try (var all = Files.walk(folder)) {
            return all.filter(path -> path.toString().endsWith(ending)).sorted().toList();
        }
    }

    static void print(ClassNode type, MethodNode method, SMAP map) {
        if ((method.access & Opcodes.ACC_BRIDGE) != 0 || method.name.startsWith("access$")) {
            return;
        }
        Set<Integer> lines = new TreeSet<>();
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                lines.add(number.line);
            }
        }
        for (int line : lines) {
            RangeMapping range = map == null ? null : map.findRange(line);
            String owner = range == null ? type.name : range.getParent().getPath();
            String file = range == null ? type.sourceFile : range.getParent().getName();
            int written = range == null ? line : range.mapDestToSource(line).getLine();
            List<String> places = new ArrayList<>();
            for (Source source : SOURCES.getOrDefault(owner.substring(0, owner.lastIndexOf('/') + 1) + file, List.of())) {
                for (Declaration it : meant(source.byLine.getOrDefault(written, Set.of()), method.name)) {
                    places.add(source.path + "|" + it.name + "|" + written + "|" + it.lastLine);
                }
            }
            if (!places.isEmpty()) {
                String name = type.name.replace('/', '.') + "." + method.name;
                String frame = name + "(" + type.sourceFile + ":" + line + ")";
                System.out.println(name + method.desc + "\t" + frame + "\t" + String.join("\t", places));
            }
        }
    }

    /** Of several on one line, those with the method's name. None if the compiler wrote the method. */
    static List<Declaration> meant(Set<Declaration> onLine, String method) {
        String plain = method.split("[$-]", -1)[0];
        var named = onLine.stream().filter(it -> it.hasCode && it.name.equals(plain)).toList();
        if (!named.isEmpty()) {
            return named;
        }
        boolean isAccessor = onLine.stream().anyMatch(it -> !it.hasCode
                && (JvmAbi.getterName(it.name).equals(plain) || JvmAbi.setterName(it.name).equals(plain)));
        boolean mayRunHead = method.matches("<.*|_init_.*|constructor-impl.*|special.*|invoke.*|.*lambda.*");
        // What else stands at a class's head passes a call on to an interface or a delegate.
        return onLine.stream().filter(it -> !isAccessor && (mayRunHead || !it.isHead)).toList();
    }

    static Map<Integer, Set<Declaration>> byLine(KtFile file) {
        String text = file.getText();
        int[] lineAt = new int[text.length() + 1];
        lineAt[0] = 1;
        for (int at = 0; at < text.length(); at++) {
            lineAt[at + 1] = lineAt[at] + (text.charAt(at) == '\n' ? 1 : 0);
        }
        Map<Integer, Set<Declaration>> found = new HashMap<>();
        for (PsiElement leaf = PsiTreeUtil.firstChild(file); leaf != null; leaf = PsiTreeUtil.nextLeaf(leaf)) {
            if (!leaf.getText().isBlank() && PsiTreeUtil.getParentOfType(leaf, PsiComment.class, false) == null) {
                found.computeIfAbsent(lineAt[leaf.getTextOffset()], any -> new LinkedHashSet<>()).addAll(around(leaf, lineAt));
            }
        }
        return found;
    }

    /** Lambdas and local functions count as the member around them. */
    static List<Declaration> around(PsiElement leaf, int[] lineAt) {
        for (PsiElement node = leaf; node != null; node = node.getParent()) {
            boolean isMember = node.getParent() instanceof KtClassBody || node.getParent() instanceof KtFile;
            int last = lineAt[node.getTextRange().getEndOffset()];
            KtClassOrObject owner = PsiTreeUtil.getParentOfType(node, KtClassOrObject.class);
            if (node instanceof KtNamedFunction function && isMember) {
                return List.of(new Declaration(function.getName(), last, false, true));
            } else if (node instanceof KtPropertyAccessor accessor && accessor.hasBody()) {
                String property = accessor.getProperty().getName();
                String name = accessor.isGetter() ? JvmAbi.getterName(property) : JvmAbi.setterName(property);
                return List.of(new Declaration(name, last, false, true));
            } else if (node instanceof KtProperty property && isMember) {
                String getter = JvmAbi.getterName(property.getName());
                boolean computes = property.hasDelegate() || !property.hasInitializer()
                        && property.getGetter() != null && property.getGetter().hasBody();
                int end = property.getAccessors().isEmpty() ? last : 0;
                return List.of(new Declaration(computes ? getter : property.getName(), end, false, computes));
            } else if (node instanceof KtClassInitializer) {
                return List.of(new Declaration(owner instanceof KtClass ? "<init>" : "<clinit>", last, false, true));
            } else if (node instanceof KtSecondaryConstructor) {
                return List.of(new Declaration(owner.getName(), last, false, true));
            } else if (node instanceof KtEnumEntry entry) {
                return List.of(new Declaration(entry.getName(), 0, false, false));
            } else if (node instanceof KtParameter parameter && parameter.hasValOrVar()) {
                var property = new Declaration(parameter.getName(), last, true, false);
                return List.of(property, new Declaration(owner.getName(), 0, true, true));
            } else if (node instanceof KtPrimaryConstructor || hasArguments(node) && owner.getName() != null) {
                return List.of(new Declaration(owner.getName(), 0, true, true));
            } else if (node instanceof KtClassOrObject type && type.getName() != null) {
                break;
            }
        }
        return List.of();
    }

    static boolean hasArguments(PsiElement node) {
        return node instanceof KtDelegatedSuperTypeEntry
                || node instanceof KtSuperTypeCallEntry call && !call.getValueArguments().isEmpty()
                        && !(node.getParent() instanceof KtInitializerList);
    }
}
