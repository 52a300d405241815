package autofl.agent.bytecode;

/** One instruction of a method, as far as it matters for choosing where to put a snippet. */
public final class Instruction {
    private static final int IRETURN = 172;
    private static final int RETURN = 177;
    private static final int PUTSTATIC = 179;
    private static final int PUTFIELD = 181;
    private static final int INVOKEVIRTUAL = 182;
    private static final int INVOKEINTERFACE = 185;

    public final int offset;
    /** 0 if the compiler left it out. */
    public final int line;
    /** The field that it writes or the method that it calls, as {@code owner.name:descriptor}; else empty. */
    public final String member;
    private final int opcode;

    Instruction(int offset, int opcode, int line, String member) {
        this.offset = offset;
        this.opcode = opcode;
        this.line = line;
        this.member = member;
    }

    static boolean namesMember(int opcode) {
        return opcode == PUTSTATIC || opcode >= PUTFIELD && opcode <= INVOKEINTERFACE;
    }

    public boolean isReturn() {
        return opcode >= IRETURN && opcode <= RETURN;
    }

    public boolean isWrite() {
        return opcode == PUTSTATIC || opcode == PUTFIELD;
    }

    public boolean isCall() {
        return opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE;
    }
}
