package autofl.agent.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Moves the verifier's frames (JVMS 4.7.4). Their types hold, because a snippet leaves stack and locals alone. */
final class StackMap {
    private static final int SAME_WITH_ITEM = 64;
    private static final int SAME_WITH_ITEM_EXTENDED = 247;
    private static final int SAME_EXTENDED = 251;
    private static final int FULL = 255;
    private static final int OBJECT = 7;
    private static final int UNINITIALIZED = 8;

    private final ByteBuffer in;
    private final ByteArrayOutputStream moved = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(moved);
    private final Layout layout;
    private int oldOffset = -1;
    private int newOffset = -1;

    private StackMap(byte[] table, Layout layout) {
        this.in = ByteBuffer.wrap(table);
        this.layout = layout;
    }

    static byte[] move(byte[] table, Layout layout) throws IOException {
        StackMap map = new StackMap(table, layout);
        for (int frames = map.copyShort(); frames > 0; frames--) {
            map.moveFrame();
        }
        return map.moved.toByteArray();
    }

    private void moveFrame() throws IOException {
        int kind = in.get() & 0xff;
        // The two compact kinds hold their distance in the tag, where a longer one may not fit.
        if (kind < SAME_WITH_ITEM) {
            writeFrame(SAME_EXTENDED, kind);
        } else if (kind < SAME_WITH_ITEM_EXTENDED) {
            writeFrame(SAME_WITH_ITEM_EXTENDED, kind - SAME_WITH_ITEM);
        } else {
            writeFrame(kind, in.getChar());
        }
    }

    private void writeFrame(int kind, int oldDistance) throws IOException {
        oldOffset += oldDistance + 1;
        out.writeByte(kind);
        out.writeShort(layout.target(oldOffset) - newOffset - 1);
        newOffset = layout.target(oldOffset);
        if (kind == SAME_WITH_ITEM_EXTENDED) {
            copyTypes(1);
        } else if (kind == FULL) {
            copyTypes(copyShort());
            copyTypes(copyShort());
        } else if (kind > SAME_EXTENDED) {
            copyTypes(kind - SAME_EXTENDED);
        }
    }

    private void copyTypes(int count) throws IOException {
        for (int left = count; left > 0; left--) {
            int tag = in.get();
            out.writeByte(tag);
            if (tag == OBJECT) {
                copyShort();
            } else if (tag == UNINITIALIZED) {
                out.writeShort(layout.instruction(in.getChar()));
            }
        }
    }

    private int copyShort() throws IOException {
        int value = in.getChar();
        out.writeShort(value);
        return value;
    }
}
