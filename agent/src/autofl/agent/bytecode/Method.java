package autofl.agent.bytecode;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;

/** One method of a class file (JVMS 4.6). */
public final class Method {
    private static final int STATIC = 0x08;
    private static final int BRIDGE = 0x40;

    private final ConstantPool pool;
    private final int flags;
    private final int nameIndex;
    private final int descriptorIndex;
    private final List<Attribute> attributes;

    Method(ByteBuffer in, ConstantPool pool) throws IOException {
        this.pool = pool;
        flags = in.getChar();
        nameIndex = in.getChar();
        descriptorIndex = in.getChar();
        attributes = Attribute.readAll(in, pool);
    }

    public String name() throws IOException {
        return pool.text(nameIndex);
    }

    public String descriptor() throws IOException {
        return pool.text(descriptorIndex);
    }

    public boolean isBridge() {
        return (flags & BRIDGE) != 0;
    }

    public Code code() throws IOException {
        return new Code(Attribute.find(attributes, "Code").data, pool);
    }

    /**
     * Puts each snippet before the instruction at its offset.
     *
     * @return false, with nothing changed, if the method or one of its jumps would grow too long
     */
    public boolean insert(SortedMap<Integer, byte[]> snippets) throws IOException {
        Attribute old = Attribute.find(attributes, "Code");
        try {
            attributes.set(attributes.indexOf(old), old.withData(code().with(snippets)));
            return true;
        } catch (Layout.TooLong tooLong) {
            return false;
        }
    }

    boolean isStatic() {
        return (flags & STATIC) != 0;
    }

    boolean hasCode() {
        return Attribute.find(attributes, "Code") != null;
    }

    void write(DataOutputStream out) throws IOException {
        out.writeShort(flags);
        out.writeShort(nameIndex);
        out.writeShort(descriptorIndex);
        Attribute.writeAll(out, attributes);
    }
}
