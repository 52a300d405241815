package autofl.agent.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A method's instructions and the tables that point into them (JVMS 4.7.3). */
public final class Code {
    private static final int LINE_ENTRY = 4;
    private static final int VARIABLE_ENTRY = 10;

    private final ConstantPool pool;
    private final int maxStack;
    private final int maxLocals;
    private final byte[] instructions;
    private final List<Handler> handlers = new ArrayList<>();
    private final List<Attribute> attributes;

    private static final class Handler {
        final int start;
        final int end;
        final int target;
        final int type;

        Handler(ByteBuffer in) {
            start = in.getChar();
            end = in.getChar();
            target = in.getChar();
            type = in.getChar();
        }
    }

    Code(byte[] data, ConstantPool pool) throws IOException {
        this.pool = pool;
        ByteBuffer in = ByteBuffer.wrap(data);
        maxStack = in.getChar();
        maxLocals = in.getChar();
        instructions = new byte[in.getInt()];
        in.get(instructions);
        for (int left = in.getChar(); left > 0; left--) {
            handlers.add(new Handler(in));
        }
        attributes = Attribute.readAll(in, pool);
    }

    /** The line that starts at each offset where one does. */
    public SortedMap<Integer, Integer> lineStarts() {
        SortedMap<Integer, Integer> starts = new TreeMap<>();
        for (Attribute attribute : attributes) {
            if (attribute.name.equals("LineNumberTable")) {
                ByteBuffer table = ByteBuffer.wrap(attribute.data);
                for (int entry = 2; entry < table.limit(); entry += LINE_ENTRY) {
                    starts.put((int) table.getChar(entry), (int) table.getChar(entry + 2));
                }
            }
        }
        return starts;
    }

    public List<Instruction> instructions() throws IOException {
        List<Instruction> all = new ArrayList<>();
        SortedMap<Integer, Integer> lines = lineStarts();
        ByteBuffer code = ByteBuffer.wrap(instructions);
        for (int offset = 0, line = 0; offset < instructions.length; offset += Instructions.lengthAt(code, offset)) {
            int opcode = instructions[offset] & 0xff;
            line = lines.getOrDefault(offset, line);
            String member = Instruction.namesMember(opcode) ? pool.member(code.getChar(offset + 1)) : "";
            all.add(new Instruction(offset, opcode, line, member));
        }
        return all;
    }

    /** Those that hold a value there, if the compiler has listed them. */
    public List<Variable> variablesAt(int offset) throws IOException {
        SortedMap<Integer, Variable> bySlot = new TreeMap<>();
        Attribute listing = Attribute.find(attributes, "LocalVariableTable");
        ByteBuffer table = ByteBuffer.wrap(listing == null ? new byte[0] : listing.data);
        for (int entry = 2; entry < table.limit(); entry += VARIABLE_ENTRY) {
            int start = table.getChar(entry);
            int slot = table.getChar(entry + 8);
            if (start <= offset && offset < start + table.getChar(entry + 2)) {
                bySlot.put(slot, new Variable(pool.text(table.getChar(entry + 4)), pool.text(table.getChar(entry + 6)), slot));
            }
        }
        return new ArrayList<>(bySlot.values());
    }

    /** Whether the offset is in a handler that covers itself, as javac emits for synchronized and finally. */
    public boolean catchesItselfAt(int offset) {
        for (Handler handler : handlers) {
            if (handler.start <= handler.target && handler.target <= offset && offset < handler.end) {
                return true;
            }
        }
        return false;
    }

    byte[] with(byte[] prologue, SortedMap<Integer, byte[]> snippets) throws IOException, Layout.TooLong {
        Layout layout = new Layout(instructions.length, prologue.length, snippets);
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(result);
        out.writeShort(maxStack + Snippet.STACK);
        out.writeShort(maxLocals);
        out.writeInt(layout.length());
        out.write(Instructions.move(instructions, prologue, snippets, layout));
        out.writeShort(handlers.size());
        for (Handler handler : handlers) {
            out.writeShort(layout.target(handler.start));
            out.writeShort(layout.target(handler.end));
            out.writeShort(layout.target(handler.target));
            out.writeShort(handler.type);
        }
        Attribute.writeAll(out, moveAttributes(layout));
        return result.toByteArray();
    }

    private List<Attribute> moveAttributes(Layout layout) throws IOException {
        List<Attribute> moved = new ArrayList<>();
        for (Attribute attribute : attributes) {
            switch (attribute.name) {
                case "StackMapTable":
                    moved.add(attribute.withData(StackMap.move(attribute.data, layout)));
                    break;
                case "LineNumberTable":
                    moved.add(attribute.withData(moveLines(attribute.data, layout)));
                    break;
                case "LocalVariableTable":
                case "LocalVariableTypeTable":
                    moved.add(attribute.withData(moveVariables(attribute.data, layout)));
                    break;
                default:
                    // The JVM reads no other attribute of code, and their offsets would now be wrong.
                    break;
            }
        }
        return moved;
    }

    private static byte[] moveLines(byte[] data, Layout layout) {
        ByteBuffer table = ByteBuffer.wrap(data.clone());
        for (int entry = 2; entry < table.limit(); entry += LINE_ENTRY) {
            table.putChar(entry, (char) layout.target(table.getChar(entry)));
        }
        return table.array();
    }

    private static byte[] moveVariables(byte[] data, Layout layout) {
        ByteBuffer table = ByteBuffer.wrap(data.clone());
        for (int entry = 2; entry < table.limit(); entry += VARIABLE_ENTRY) {
            int start = table.getChar(entry);
            int end = start + table.getChar(entry + 2);
            table.putChar(entry, (char) layout.target(start));
            table.putChar(entry + 2, (char) (layout.target(end) - layout.target(start)));
        }
        return table.array();
    }
}
