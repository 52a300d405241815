package autofl.agent.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Instructions that push some arguments and pass them to a static method, leaving the stack as it was. */
public final class Snippet {
    /** The most arguments that a snippet may push. */
    static final int STACK = 3;

    private static final int NOP = 0;
    private static final int ACONST_NULL = 1;
    private static final int LDC_W = 19;
    private static final int ALOAD = 25;
    private static final int INVOKESTATIC = 184;

    private final ConstantPool pool;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(16);

    public Snippet(ClassFile file) {
        pool = file.pool;
    }

    public Snippet push(int value) throws IOException {
        write(LDC_W, pool.addInteger(value));
        return this;
    }

    public Snippet pushNull() {
        out.write(ACONST_NULL);
        return this;
    }

    /** This argument and the ones before it must be references. */
    public Snippet pushArgument(Method method, int index) {
        out.write(ALOAD);
        out.write(method.isStatic() ? index : index + 1);
        return this;
    }

    /** Ends the snippet. Its length is a multiple of four, so the switches that follow it stay aligned. */
    public byte[] call(Class<?> owner, String name, String descriptor) throws IOException {
        write(INVOKESTATIC, pool.addMethod(owner.getName().replace('.', '/'), name, descriptor));
        while (out.size() % 4 != 0) {
            out.write(NOP);
        }
        return out.toByteArray();
    }

    private void write(int opcode, int constant) {
        out.write(opcode);
        out.write(constant >> 8);
        out.write(constant);
    }
}
