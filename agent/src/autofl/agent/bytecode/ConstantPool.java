package autofl.agent.bytecode;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** A class's constants (JVMS 4.4). New ones go at the end, so every index in the class stays valid. */
final class ConstantPool {
    private static final int UTF8 = 1;
    private static final int INTEGER = 3;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD_REF = 10;
    private static final int NAME_AND_TYPE = 12;
    /** The bytes that follow each tag; 0 for the tags that do not exist or have no fixed size. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final byte[] bytes;
    private final int[] offsets;
    private final int start;
    private final int end;
    private final ByteArrayOutputStream addedBytes = new ByteArrayOutputStream();
    private final DataOutputStream added = new DataOutputStream(addedBytes);
    private final Map<String, Integer> addedMethods = new HashMap<>();
    private int count;

    ConstantPool(ByteBuffer in) throws IOException {
        bytes = in.array();
        count = in.getChar();
        offsets = new int[count];
        start = in.position();
        for (int index = 1; index < count; index++) {
            int tag = in.get() & 0xff;
            if (tag != UTF8 && (tag >= SIZES.length || SIZES[tag] == 0)) {
                throw new IOException("unknown constant tag " + tag);
            }
            offsets[index] = in.position();
            int size = tag == UTF8 ? in.getChar() : SIZES[tag];
            in.position(in.position() + size);
            if (tag == LONG || tag == DOUBLE) {
                index++;
            }
        }
        end = in.position();
    }

    String text(int index) throws IOException {
        return new DataInputStream(new ByteArrayInputStream(bytes, offsets[index], end - offsets[index])).readUTF();
    }

    int addInteger(int value) throws IOException {
        added.writeByte(INTEGER);
        added.writeInt(value);
        return count++;
    }

    /** A field or method, as {@code owner.name:descriptor}. Empty for one that was added here. */
    String member(int index) throws IOException {
        if (index >= offsets.length) {
            return "";
        }
        int nameAndType = operand(index, 1);
        return text(operand(operand(index, 0), 0)) + "." + text(operand(nameAndType, 0)) + ":" + text(operand(nameAndType, 1));
    }

    private int operand(int index, int place) {
        return ByteBuffer.wrap(bytes).getChar(offsets[index] + 2 * place);
    }

    int addClass(String internalName) throws IOException {
        return add(CLASS, addText(internalName));
    }

    int addMethod(Class<?> owner, String name, String descriptor) throws IOException {
        String key = owner.getName() + "." + name + descriptor;
        if (!addedMethods.containsKey(key)) {
            int type = addClass(owner.getName().replace('.', '/'));
            addedMethods.put(key, add(METHOD_REF, type, add(NAME_AND_TYPE, addText(name), addText(descriptor))));
        }
        return addedMethods.get(key);
    }

    void write(DataOutputStream out) throws IOException {
        if (count > Character.MAX_VALUE) {
            throw new IOException("the class has no room for more constants");
        }
        out.writeShort(count);
        out.write(bytes, start, end - start);
        addedBytes.writeTo(out);
    }

    private int addText(String text) throws IOException {
        added.writeByte(UTF8);
        added.writeUTF(text);
        return count++;
    }

    private int add(int tag, int... references) throws IOException {
        added.writeByte(tag);
        for (int reference : references) {
            added.writeShort(reference);
        }
        return count++;
    }
}
