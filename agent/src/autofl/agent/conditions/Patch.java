package autofl.agent.conditions;

import autofl.agent.bytecode.ClassFile;
import autofl.agent.bytecode.Instruction;
import autofl.agent.bytecode.Method;
import autofl.agent.bytecode.Snippet;
import autofl.agent.bytecode.Variable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The methods of the JDK through which conditions work, and what each is made to call. A JDK may lack some. */
public final class Patch {
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String[] CLOCKS = {
        "java/util/Date", "java/util/Calendar", "java/util/GregorianCalendar", "java/text/SimpleDateFormat",
        "java/time/Clock", "java/time/Clock$SystemClock", "java/time/Clock$SystemInstantSource",
    };
    /** They only time the tests. */
    private static final String[] KEEP_THE_TRUE_TIME = {"org/apache/maven/", "org/gradle/", "org/junit/", "junit/", "org/testng/"};
    private static final Map<String, List<Patch>> BY_CLASS = new HashMap<>();

    private enum When {
        /** The hook gets the method's last long, or else its first string, or else nothing. */
        AT_ENTRY,
        /** It gets the result and the receiver, and gives another result. With none, it gets the receiver and an argument. */
        AT_EXIT,
        /** It gets the first argument and the receiver, and gives another argument. */
        ON_ARGUMENT
    }

    static {
        add("java/util/TimeZone", "getDefaultRef(", When.AT_ENTRY, Reads.class, "zone");
        add("java/util/Locale", "getDefault(", When.AT_ENTRY, Reads.class, "locale");
        add("java/nio/charset/Charset", "defaultCharset(", When.AT_ENTRY, Reads.class, "charset");
        add("java/lang/System", "getProperty(", When.AT_ENTRY, Reads.class, "property");
        add("java/lang/System", "getenv(L", When.AT_ENTRY, Reads.class, "variable");
        add("java/util/concurrent/locks/LockSupport", "parkNanos(", When.AT_ENTRY, Delays.class, "waits");

        add("java/util/Random", "<init>()", When.AT_EXIT, Seeds.class, "constructed");
        add("java/lang/Math", "random(", When.AT_EXIT, Seeds.class, "fraction");
        add("java/util/concurrent/ThreadLocalRandom", "nextSeed(", When.AT_EXIT, Seeds.class, "bits");
        add("java/security/SecureRandom", "nextBytes([B)", When.AT_EXIT, Seeds.class, "bytes");

        String views = "HashMap$KeySet HashMap$Values HashMap$EntrySet Hashtable$KeySet Hashtable$ValueCollection "
                + "Hashtable$EntrySet concurrent/ConcurrentHashMap$KeySetView concurrent/ConcurrentHashMap$ValuesView "
                + "concurrent/ConcurrentHashMap$EntrySetView ImmutableCollections$Set12 ImmutableCollections$SetN "
                + "ImmutableCollections$MapN$1 IdentityHashMap$KeySet IdentityHashMap$Values IdentityHashMap$EntrySet";
        for (String view : views.split(" ")) {
            add("java/util/" + view, "iterator(", When.AT_EXIT, Order.class, "iterator");
        }
        for (String owner : (views + " HashMap HashSet Hashtable concurrent/ConcurrentHashMap").split(" ")) {
            add("java/util/" + owner, "spliterator(", When.AT_EXIT, Order.class, "spliterator");
            add("java/util/" + owner, "forEach(L", When.ON_ARGUMENT, Order.class, "collect");
            add("java/util/" + owner, "forEach(L", When.AT_EXIT, Order.class, "replay");
        }
        add("java/util/Hashtable", "getEnumeration(", When.AT_EXIT, Order.class, "enumeration");
        add("java/util/HashMap", "keysToArray(", When.AT_EXIT, Order.class, "array");
        add("java/util/HashMap", "valuesToArray(", When.AT_EXIT, Order.class, "array");
        add("java/util/ImmutableCollections$Set12", "toArray(", When.AT_EXIT, Order.class, "array");
        for (String members : "Fields Methods Constructors DeclaredFields DeclaredMethods DeclaredConstructors".split(" ")) {
            add("java/lang/Class", "get" + members + "(", When.AT_EXIT, Order.class, "array");
        }
        add("java/io/File", "listFiles(", When.AT_EXIT, Order.class, "array");
        add("java/io/File", "list(", When.AT_EXIT, Order.class, "array");
        for (String owner : CLOCKS) {
            BY_CLASS.put(owner, new ArrayList<Patch>());
        }
    }

    private String signatureStart;
    private When when;
    private Class<?> hooks;
    private String hook;

    private Patch() {}

    private static void add(String owner, String signatureStart, When when, Class<?> hooks, String hook) {
        Patch patch = new Patch();
        patch.signatureStart = signatureStart;
        patch.when = when;
        patch.hooks = hooks;
        patch.hook = hook;
        BY_CLASS.putIfAbsent(owner, new ArrayList<Patch>());
        BY_CLASS.get(owner).add(patch);
    }

    /** Those of the patched classes that this JDK has. */
    public static Class<?>[] classes() {
        List<Class<?>> found = new ArrayList<>();
        for (String name : BY_CLASS.keySet()) {
            try {
                found.add(Class.forName(name.replace('/', '.'), false, null));
            } catch (ClassNotFoundException absent) {
                continue;
            }
        }
        return found.toArray(new Class<?>[0]);
    }

    /** Null for a class of the JDK that needs none. */
    public static byte[] applyTo(String className, byte[] bytes) throws IOException {
        if (!BY_CLASS.containsKey(className)) {
            return null;
        }
        ClassFile file = new ClassFile(bytes);
        for (Method method : file.methodsWithCode()) {
            for (Patch patch : BY_CLASS.get(className)) {
                if ((method.name() + method.descriptor()).startsWith(patch.signatureStart) && !method.isBridge()) {
                    patch.insert(file, method);
                }
            }
        }
        if (BY_CLASS.get(className).isEmpty()) {
            redirectClock(className, file);
        }
        return file.toBytes();
    }

    /** The JVM's own clocks are native, so their callers are changed. False if the class calls none. */
    public static boolean redirectClock(String className, ClassFile file) throws IOException {
        boolean hasCall = false;
        for (String prefix : KEEP_THE_TRUE_TIME) {
            if (className.startsWith(prefix)) {
                return false;
            }
        }
        for (Method method : file.methodsWithCode()) {
            for (Instruction call : method.code().instructions()) {
                if (call.member.equals("java/lang/System.currentTimeMillis:()J") || call.member.contains("/VM.getNanoTimeAdj")) {
                    method.redirect(call, Clock.class);
                    hasCall = true;
                }
            }
        }
        return hasCall;
    }

    private void insert(ClassFile file, Method method) throws IOException {
        List<Variable> parameters = method.parameters();
        Variable first = parameters.isEmpty() ? null : parameters.get(0);
        Snippet snippet = new Snippet(file);
        SortedMap<Integer, byte[]> exits = new TreeMap<>();
        if (when == When.AT_EXIT) {
            byte[] exit = exit(snippet, method, first).toBytes();
            for (Instruction instruction : method.code().instructions()) {
                if (instruction.isReturn()) {
                    exits.put(instruction.offset, exit);
                }
            }
            method.insert(exits);
            return;
        }
        if (when == When.ON_ARGUMENT) {
            snippet.push(first).push(method.receiver()).call(hooks, hook, "(" + OBJECT + OBJECT + ")" + OBJECT).store(first);
        } else if (method.descriptor().contains("J)")) {
            snippet.push(parameters.get(parameters.size() - 1)).call(hooks, hook, "(J)V");
        } else if (method.descriptor().startsWith("(Ljava/lang/String;")) {
            snippet.push(first).call(hooks, hook, "(" + OBJECT + ")V");
        } else {
            snippet.call(hooks, hook, "()V");
        }
        method.insert(snippet.toBytes(), exits);
    }

    private Snippet exit(Snippet snippet, Method method, Variable first) throws IOException {
        String result = method.resultType();
        if (Snippet.isReference(result)) {
            return snippet.push(method.receiver()).call(hooks, hook, "(" + OBJECT + OBJECT + ")" + OBJECT).cast(result);
        } else if (!result.equals("V")) {
            return snippet.call(hooks, hook, "(" + result + ")" + result);
        }
        snippet.push(method.receiver());
        return (first == null ? snippet.pushNull() : snippet.push(first)).call(hooks, hook, "(" + OBJECT + OBJECT + ")V");
    }
}
