package autofl.agent.bytecode;

import java.util.SortedMap;

/** Where a method's instructions lie once snippets are put between them. */
final class Layout {
    /** The method would pass a limit of the class file format. */
    static final class TooLong extends Exception {
        private static final long serialVersionUID = 1;
    }

    private final int[] targets;

    Layout(int length, int prologueLength, SortedMap<Integer, byte[]> snippets) throws TooLong {
        targets = new int[length + 1];
        targets[0] = prologueLength;
        for (int offset = 0; offset < length; offset++) {
            byte[] snippet = snippets.get(offset);
            targets[offset + 1] = targets[offset] + 1 + (snippet == null ? 0 : snippet.length);
        }
        if (length() > Character.MAX_VALUE) {
            throw new TooLong();
        }
    }

    int length() {
        return targets[targets.length - 1];
    }

    /** Where control must now go to reach the instruction: to its snippet, if it has one. */
    int target(int oldOffset) {
        return targets[oldOffset];
    }

    /** Where the instruction itself now is. */
    int instruction(int oldOffset) {
        return targets[oldOffset + 1] - 1;
    }
}
