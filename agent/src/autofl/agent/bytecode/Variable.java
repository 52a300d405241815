package autofl.agent.bytecode;

/** A parameter or a local variable. */
public final class Variable {
    public final String name;
    /** Its type's descriptor. */
    public final String type;
    final int slot;

    Variable(String name, String type, int slot) {
        this.name = name;
        this.type = type;
        this.slot = slot;
    }
}
