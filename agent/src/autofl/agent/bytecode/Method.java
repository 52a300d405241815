package autofl.agent.bytecode;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;

/** One method of a class file (JVMS 4.6). */
public final class Method {
    private static final int STATIC = 0x08;
    private static final int BRIDGE = 0x40;
    /** The bytes of a code attribute before its instructions. */
    private static final int CODE_HEAD = 8;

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

    /** As a descriptor. */
    public String resultType() throws IOException {
        return descriptor().substring(descriptor().indexOf(')') + 1);
    }

    public Variable receiver() {
        return new Variable("this", "Ljava/lang/Object;", 0);
    }

    public List<Variable> parameters() throws IOException {
        List<Variable> parameters = new ArrayList<>();
        List<Variable> named = code().variablesAt(0);
        String descriptor = descriptor();
        for (int start = 1, slot = isStatic() ? 0 : 1; descriptor.charAt(start) != ')'; ) {
            int last = start;
            while (descriptor.charAt(last) == '[') {
                last++;
            }
            String type = descriptor.substring(start, 1 + (descriptor.charAt(last) == 'L' ? descriptor.indexOf(';', last) : last));
            String name = "argument" + (parameters.size() + 1);
            for (Variable variable : named) {
                name = variable.slot == slot ? variable.name : name;
            }
            parameters.add(new Variable(name, type, slot));
            start += type.length();
            slot += slotsOf(type);
        }
        return parameters;
    }

    static int slotsOf(String type) {
        return type.equals("J") || type.equals("D") ? 2 : 1;
    }

    /** Has a static call go to its namesake in another class. */
    public void redirect(Instruction call, Class<?> owner) throws IOException {
        String[] target = call.member.substring(call.member.indexOf('.') + 1).split(":");
        ByteBuffer code = ByteBuffer.wrap(Attribute.find(attributes, "Code").data);
        code.putChar(CODE_HEAD + call.offset + 1, (char) pool.addMethod(owner, target[0], target[1]));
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
        return insert(new byte[0], snippets);
    }

    /** The same, with a prologue, which no jump leads back to. */
    public boolean insert(byte[] prologue, SortedMap<Integer, byte[]> snippets) throws IOException {
        Attribute old = Attribute.find(attributes, "Code");
        try {
            attributes.set(attributes.indexOf(old), old.withData(code().with(prologue, snippets)));
            return true;
        } catch (Layout.TooLong tooLong) {
            return false;
        }
    }

    private boolean isStatic() {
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
