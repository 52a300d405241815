package autofl.agent.bytecode;

import java.nio.ByteBuffer;
import java.util.SortedMap;

/** Copies a method's instructions (JVMS 6.5) into a new layout and mends their jumps. */
final class Instructions {
    private static final int IINC = 132;
    private static final int IFEQ = 153;
    private static final int JSR = 168;
    private static final int TABLESWITCH = 170;
    private static final int LOOKUPSWITCH = 171;
    private static final int WIDE = 196;
    private static final int IFNULL = 198;
    private static final int IFNONNULL = 199;
    private static final int GOTO_W = 200;
    private static final int JSR_W = 201;

    /** Each opcode's length, twenty to a row; 0 where it varies. */
    private static final String LENGTHS = ""
            + "11111111111111112323"
            + "32222211111111111111"
            + "11111111111111222221"
            + "11111111111111111111"
            + "11111111111111111111"
            + "11111111111111111111"
            + "11111111111131111111"
            + "11111111111113333333"
            + "33333333320011111133"
            + "33333553231133110433"
            + "55";

    private final ByteBuffer old;
    private final ByteBuffer moved;
    private final Layout layout;

    private Instructions(byte[] code, Layout layout) {
        this.old = ByteBuffer.wrap(code);
        this.moved = ByteBuffer.allocate(layout.length());
        this.layout = layout;
    }

    static byte[] move(byte[] code, byte[] prologue, SortedMap<Integer, byte[]> snippets, Layout layout)
            throws Layout.TooLong {
        Instructions instructions = new Instructions(code, layout);
        instructions.moved.put(prologue);
        int offset = 0;
        while (offset < code.length) {
            if (snippets.containsKey(offset)) {
                instructions.moved.put(snippets.get(offset));
            }
            int length = lengthAt(instructions.old, offset);
            instructions.moved.put(code, offset, length);
            instructions.mendJumps(offset, length);
            offset += length;
        }
        if (instructions.moved.hasRemaining()) {
            throw new IllegalArgumentException("a line starts inside an instruction");
        }
        return instructions.moved.array();
    }

    static int lengthAt(ByteBuffer old, int offset) {
        int opcode = old.get(offset) & 0xff;
        int table = switchTable(offset);
        switch (opcode) {
            case TABLESWITCH:
                return table - offset + 12 + 4 * (old.getInt(table + 8) - old.getInt(table + 4) + 1);
            case LOOKUPSWITCH:
                return table - offset + 8 + 8 * old.getInt(table + 4);
            case WIDE:
                return (old.get(offset + 1) & 0xff) == IINC ? 6 : 4;
            default:
                return LENGTHS.charAt(opcode) - '0';
        }
    }

    private void mendJumps(int offset, int length) throws Layout.TooLong {
        int opcode = opcodeAt(offset);
        if (opcode >= IFEQ && opcode <= JSR || opcode == IFNULL || opcode == IFNONNULL) {
            int distance = newDistance(offset, old.getShort(offset + 1));
            if (distance != (short) distance) {
                throw new Layout.TooLong();
            }
            moved.putShort(layout.instruction(offset) + 1, (short) distance);
        } else if (opcode == GOTO_W || opcode == JSR_W) {
            mendWideJump(offset, offset + 1);
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int table = switchTable(offset);
            mendWideJump(offset, table);
            for (int operand = table + 12; operand < offset + length; operand += opcode == TABLESWITCH ? 4 : 8) {
                mendWideJump(offset, operand);
            }
        }
    }

    private void mendWideJump(int offset, int operand) {
        moved.putInt(layout.instruction(offset) + operand - offset, newDistance(offset, old.getInt(operand)));
    }

    private int newDistance(int offset, int oldDistance) {
        return layout.target(offset + oldDistance) - layout.instruction(offset);
    }

    private int opcodeAt(int offset) {
        return old.get(offset) & 0xff;
    }

    /** A switch's operands start at the next multiple of four. */
    private static int switchTable(int offset) {
        return (offset + 4) & ~3;
    }
}
