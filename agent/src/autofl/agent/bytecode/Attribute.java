package autofl.agent.bytecode;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A named run of bytes in a class file (JVMS 4.7). */
final class Attribute {
    final String name;
    final byte[] data;
    private final int nameIndex;

    private Attribute(String name, int nameIndex, byte[] data) {
        this.name = name;
        this.nameIndex = nameIndex;
        this.data = data;
    }

    Attribute withData(byte[] newData) {
        return new Attribute(name, nameIndex, newData);
    }

    static List<Attribute> readAll(ByteBuffer in, ConstantPool pool) throws IOException {
        List<Attribute> attributes = new ArrayList<>();
        for (int left = in.getChar(); left > 0; left--) {
            int nameIndex = in.getChar();
            byte[] data = new byte[in.getInt()];
            in.get(data);
            attributes.add(new Attribute(pool.text(nameIndex), nameIndex, data));
        }
        return attributes;
    }

    static void writeAll(DataOutputStream out, List<Attribute> attributes) throws IOException {
        out.writeShort(attributes.size());
        for (Attribute attribute : attributes) {
            out.writeShort(attribute.nameIndex);
            out.writeInt(attribute.data.length);
            out.write(attribute.data);
        }
    }

    /** The first attribute of this name, or null. */
    static Attribute find(List<Attribute> attributes, String name) {
        for (Attribute attribute : attributes) {
            if (attribute.name.equals(name)) {
                return attribute;
            }
        }
        return null;
    }
}
