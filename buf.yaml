version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
    - FIELD_NO_DELETE_UNLESS_NAME_RESERVED
    - FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED
  # A field may go if its name and number are reserved, and its message with it. CHANGELOG.md then has the upgrade step.
  except:
    - FIELD_NO_DELETE
    - MESSAGE_NO_DELETE
