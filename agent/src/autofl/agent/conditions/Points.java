package autofl.agent.conditions;

import autofl.agent.recording.Probes;
import autofl.agent.values.Rendering;

/** What the repository's code calls in place of a probe, in a JVM that takes conditions. */
public final class Points {
    private Points() {}

    public static void line(int probe) {
        Rendering.refuseUsersCode();
        Probes.hit(probe);
        Clock.start();
        State.at(probe);
        Delays.at(probe, true);
    }

    /** Before a call or a write. */
    public static void within(int probe) {
        State.at(probe);
        Delays.at(probe, false);
    }
}
