"""The releases that the regressions are made from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    name: str
    artifact: str
    version: str
    earlier: tuple[str, ...]
    """Newest first."""
    dependencies: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    """Oldest first: the releases whose changes a fault is hidden among."""


LANG = "org.apache.commons:commons-lang3:3.17.0"
IO = "commons-io:commons-io:2.17.0"
LOGGING = "commons-logging:commons-logging:1.3.4"
MOCKITO = ("org.mockito:mockito-core:4.11.0", "org.mockito:mockito-junit-jupiter:4.11.0")
EASYMOCK = "org.easymock:easymock:5.4.0"

TEST_DEPENDENCIES = (
    "org.junit.jupiter:junit-jupiter:5.14.4",
    "org.junit.vintage:junit-vintage-engine:5.14.4",
    "org.junit.platform:junit-platform-launcher:1.14.4",
    "org.junit-pioneer:junit-pioneer:1.9.1",
    "org.hamcrest:hamcrest:2.2",
)

LIBRARIES = (
    Library(
        "cli",
        "commons-cli:commons-cli",
        "1.9.0",
        ("1.8.0", "1.6.0", "1.4", "1.3", "1.2"),
        (IO, *MOCKITO),
        later=("1.10.0", "1.11.0"),
    ),
    Library(
        "csv",
        "org.apache.commons:commons-csv",
        "1.10.0",
        ("1.9.0", "1.8", "1.6", "1.4", "1.1"),
        (LANG, IO, "com.h2database:h2:2.1.214", "commons-codec:commons-codec:1.17.1", *MOCKITO),
        later=("1.11.0", "1.12.0"),
    ),
    Library(
        "text",
        "org.apache.commons:commons-text",
        "1.12.0",
        ("1.10.0", "1.8", "1.6", "1.3", "1.1"),
        (LANG, IO, "org.assertj:assertj-core:3.26.3", *MOCKITO),
    ),
    Library(
        "validator",
        "commons-validator:commons-validator",
        "1.9.0",
        ("1.7", "1.6", "1.5.0", "1.4.0"),
        (LANG, IO, LOGGING, "commons-digester:commons-digester:2.1", "commons-beanutils:commons-beanutils:1.9.4"),
        later=("1.10.0", "1.10.1"),
    ),
    Library("codec", "commons-codec:commons-codec", "1.17.1", ("1.16.0", "1.13", "1.11", "1.9", "1.6"), (LANG, IO)),
    Library(
        "collections",
        "org.apache.commons:commons-collections4",
        "4.4",
        ("4.3", "4.2", "4.1", "4.0"),
        (LANG, EASYMOCK),
    ),
    Library("jexl", "org.apache.commons:commons-jexl3", "3.3", ("3.2.1", "3.2", "3.1"), (LOGGING,)),
    Library(
        "lang",
        "org.apache.commons:commons-lang3",
        "3.12.0",
        ("3.11", "3.9", "3.7", "3.5", "3.3"),
        (EASYMOCK, "com.google.code.findbugs:jsr305:3.0.2"),
    ),
)
