"""Many faults in many projects, made in the warm worker with no build tool. See docs/accuracy.md."""
