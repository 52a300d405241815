package autofl.agent.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Instructions that pass values to static methods. They have no jump, and leave the types of stack and locals alone. */
public final class Snippet {
    /** The most slots of the stack that a snippet may use. */
    static final int STACK = 3;

    private static final int NOP = 0;
    private static final int ACONST_NULL = 1;
    private static final int LDC_W = 19;
    private static final int ILOAD = 21;
    private static final int ASTORE = 58;
    private static final int DUP = 89;
    private static final int DUP2 = 92;
    private static final int INVOKESTATIC = 184;
    private static final int CHECKCAST = 192;
    private static final int WIDE = 196;

    private final ConstantPool pool;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(16);

    public Snippet(ClassFile file) {
        pool = file.pool;
    }

    /** Types are descriptors. */
    public static boolean isReference(String type) {
        return type.startsWith("L") || type.startsWith("[");
    }

    public Snippet push(int value) throws IOException {
        return write(LDC_W, pool.addInteger(value));
    }

    public Snippet pushNull() {
        out.write(ACONST_NULL);
        return this;
    }

    public Snippet push(Variable variable) {
        out.write(WIDE);
        return write(ILOAD + (isReference(variable.type) ? 4 : "JFD".indexOf(variable.type) + 1), variable.slot);
    }

    /** It must hold a reference. */
    public Snippet store(Variable variable) throws IOException {
        cast(variable.type).out.write(WIDE);
        return write(ASTORE, variable.slot);
    }

    public Snippet duplicate(String type) {
        out.write(Method.slotsOf(type) == 2 ? DUP2 : DUP);
        return this;
    }

    public Snippet cast(String type) throws IOException {
        return write(CHECKCAST, pool.addClass(type.startsWith("L") ? type.substring(1, type.length() - 1) : type));
    }

    public Snippet call(Class<?> owner, String name, String descriptor) throws IOException {
        return write(INVOKESTATIC, pool.addMethod(owner, name, descriptor));
    }

    /** Their number is a multiple of four, so the switches that follow stay aligned. */
    public byte[] toBytes() {
        while (out.size() % 4 != 0) {
            out.write(NOP);
        }
        return out.toByteArray();
    }

    private Snippet write(int opcode, int operand) {
        out.write(opcode);
        out.write(operand >> 8);
        out.write(operand);
        return this;
    }
}
