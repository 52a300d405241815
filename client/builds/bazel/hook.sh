# shellcheck shell=bash
# Bash reads this before Bazel's test-setup.sh, inside the sandbox. Unlike --test_env, --run_under and --test_filter, it
# can add to what the user has set, differs from target to target, and costs no new analysis.
unset BASH_ENV

# Bazel ends a test at its own time limit. The agent takes an end after this moment for that.
autofl_deadline=$(($(date +%s) + ${TEST_TIMEOUT:-86400} - 2))
JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS:-} $(<"$AUTOFL_RUN/jvm-options") -Dautofl.deadline=$autofl_deadline"
export JAVA_TOOL_OPTIONS

while read -r autofl_target && read -r autofl_filter; do
  if [[ //${TEST_TARGET#*//} == "$autofl_target" ]]; then
    export TESTBRIDGE_TEST_ONLY=$autofl_filter
  fi
done <"$AUTOFL_RUN/filters"
