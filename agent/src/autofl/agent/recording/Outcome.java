package autofl.agent.recording;

/** How a test ended, from best to worst. */
public enum Outcome {
    PASSED,
    SKIPPED,
    FAILED
}
