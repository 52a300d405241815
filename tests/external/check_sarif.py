"""Validates a log, and that its locations are files.  usage: check_sarif.py LOG SCHEMA"""

import json
import sys
from pathlib import Path
from urllib.parse import quote, unquote

import jsonschema

log, schema = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())

results = log["runs"][0]["results"]
assert {"startLine": 10} in [result["locations"][0]["physicalLocation"]["region"] for result in results]
assert results[0]["relatedLocations"]
for result in results:
    for location in result["locations"] + result["relatedLocations"]:
        uri = location["physicalLocation"]["artifactLocation"]["uri"]
        assert uri == quote(unquote(uri)), uri
        assert Path(unquote(uri)).is_file(), uri
