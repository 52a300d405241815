package autofl.agent.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * A class file (JVMS 4.1) into whose methods calls can be inserted. All else is copied unread, so the class file's
 * version does not matter.
 */
public final class ClassFile {
    private static final int MAGIC_AND_VERSION = 8;
    private static final int FLAGS_AND_TWO_NAMES = 6;

    final ConstantPool pool;
    private final byte[] bytes;
    private final int poolEnd;
    private final int methodsStart;
    private final List<Method> methods = new ArrayList<>();
    private final List<Attribute> attributes;

    public ClassFile(byte[] bytes) throws IOException {
        this.bytes = bytes;
        ByteBuffer in = ByteBuffer.wrap(bytes);
        skip(in, MAGIC_AND_VERSION);
        pool = new ConstantPool(in);
        poolEnd = in.position();
        skip(in, FLAGS_AND_TWO_NAMES);
        int interfaces = in.getChar();
        skip(in, 2 * interfaces);
        for (int fields = in.getChar(); fields > 0; fields--) {
            skip(in, FLAGS_AND_TWO_NAMES);
            Attribute.readAll(in, pool);
        }
        methodsStart = in.position();
        for (int left = in.getChar(); left > 0; left--) {
            methods.add(new Method(in, pool));
        }
        attributes = Attribute.readAll(in, pool);
    }

    /** The name of the file that the class was compiled from; empty if the compiler left it out. */
    public String sourceFile() throws IOException {
        Attribute source = Attribute.find(attributes, "SourceFile");
        return source == null ? "" : pool.text(ByteBuffer.wrap(source.data).getChar());
    }

    /** Where its inlined lines come from. */
    public LineMap lineMap() {
        Attribute map = Attribute.find(attributes, "SourceDebugExtension");
        return new LineMap(map == null ? "" : new String(map.data, StandardCharsets.UTF_8));
    }

    public List<Method> methodsWithCode() {
        List<Method> found = new ArrayList<>();
        for (Method method : methods) {
            if (method.hasCode()) {
                found.add(method);
            }
        }
        return found;
    }

    public byte[] toBytes() throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream(2 * bytes.length);
        DataOutputStream out = new DataOutputStream(result);
        out.write(bytes, 0, MAGIC_AND_VERSION);
        pool.write(out);
        out.write(bytes, poolEnd, methodsStart - poolEnd);
        out.writeShort(methods.size());
        for (Method method : methods) {
            method.write(out);
        }
        Attribute.writeAll(out, attributes);
        return result.toByteArray();
    }

    private static void skip(ByteBuffer in, int length) {
        in.position(in.position() + length);
    }
}
