"""The releases that the corpus is made from."""

from dataclasses import dataclass

from libraries import IO, LANG, LIBRARIES, MOCKITO, Library

ASSERTJ = "org.assertj:assertj-core:3.24.2"
TESTNG = ("org.testng:testng:7.8.0", "org.junit.support:testng-engine:1.0.6")
SLF4J = "org.slf4j:slf4j-api:1.7.36"
JSR305 = "com.google.code.findbugs:jsr305:3.0.2"
TRUTH = "com.google.truth:truth:1.1.5"


@dataclass(frozen=True)
class Project:
    library: Library
    """Its own dependencies come with it, so the library lists only optional ones and those of the tests."""
    modules: tuple[str, ...] = ()
    """Other artifacts of the same group and version. Faults go into them too."""
    is_frozen: bool = False
    """Chosen before any case was made. Nothing is fitted to it, and it is looked at only to report."""


def project(
    name: str, coordinates: str, earlier: str, *dependencies: str, modules: str = "", is_frozen: bool = False
) -> Project:
    artifact, _, version = coordinates.rpartition(":")
    library = Library(name, artifact, version, tuple(earlier.split()), dependencies)
    return Project(library, tuple(modules.split()), is_frozen)


PROJECTS = (
    project(
        "jinjava",
        "com.hubspot.jinjava:jinjava:2.7.2",
        "2.7.0 2.6.0 2.5.6 2.5.1",
        ASSERTJ,
        *MOCKITO,
        "ch.qos.logback:logback-classic:1.2.13",
    ),
    project(
        "feel",
        "org.kie:kie-dmn-feel:7.74.1.Final",
        "7.62.0.Final 7.49.0.Final 7.30.0.Final 7.15.0.Final",
        ASSERTJ,
        *MOCKITO,
        is_frozen=True,
    ),
    project(
        "guice",
        "com.google.inject:guice:5.1.0",
        "5.0.1 4.2.2 4.1.0",
        TRUTH,
        JSR305,
        "com.google.guava:guava-testlib:31.1-jre",
        "org.ow2.asm:asm:9.2",
    ),
    project(
        "netty",
        "io.netty:netty-codec-http:4.1.100.Final",
        "4.1.87.Final 4.1.64.Final 4.1.40.Final 4.1.20.Final",
        ASSERTJ,
        *MOCKITO,
        "com.jcraft:jzlib:1.1.3",
        modules="netty-codec netty-buffer netty-common",
        is_frozen=True,
    ),
    project("css", "com.helger:ph-css:7.0.1", "6.5.0 6.3.4 6.1.0", JSR305, is_frozen=True),
    project("airline", "com.github.rvesse:airline:2.9.0", "2.8.1 2.7.1 2.2.0", *TESTNG, is_frozen=True),
    project(
        "log4j",
        "org.apache.logging.log4j:log4j-api:2.17.2",
        "2.14.1 2.12.2 2.9.0",
        ASSERTJ,
        LANG,
        "org.osgi:org.osgi.core:4.3.1",
        is_frozen=True,
    ),
    project("bcel", "org.apache.bcel:bcel:6.8.2", "6.7.0 6.4.0 6.0", IO, is_frozen=True),
    project("trino", "io.trino:trino-parser:420", "406 397 379", ASSERTJ, JSR305, *TESTNG),
    project("linq4j", "org.apache.calcite:calcite-linq4j:1.21.0", "1.16.0 1.8.0"),
    project("jena", "org.apache.jena:jena-base:4.10.0", "4.6.0 4.0.0 3.11.0", *MOCKITO),
    project("bytecode", "io.airlift:bytecode:1.4", "1.2 1.0", ASSERTJ, JSR305, *TESTNG),
    project(
        "jdbi",
        "org.jdbi:jdbi3-core:3.41.3",
        "3.37.0 3.29.0 3.19.0",
        ASSERTJ,
        JSR305,
        *MOCKITO,
        "com.h2database:h2:2.2.224",
        "com.google.guava:guava:32.1.3-jre",
    ),
    project("sketches", "org.apache.datasketches:datasketches-java:4.2.0", "4.0.0 3.3.0 3.1.0", *TESTNG),
    project("monkeys", "com.twelvemonkeys.common:common-lang:3.10.1", "3.8.2 3.6.4 3.4.1"),
    project(
        "geometry",
        "org.apache.commons:commons-geometry-euclidean:1.0",
        "1.0-beta1",
        "org.apache.commons:commons-geometry-core:1.0:tests",
        "org.apache.commons:commons-rng-simple:1.3",
        modules="commons-geometry-core",
    ),
    project(
        "configuration",
        "org.apache.commons:commons-configuration2:2.10.1",
        "2.8.0 2.6 2.3",
        *MOCKITO,
        "commons-beanutils:commons-beanutils:1.9.4",
        "commons-codec:commons-codec:1.17.1",
    ),
    project("beanutils", "commons-beanutils:commons-beanutils:1.9.4", "1.9.1 1.8.3 1.8.0"),
    project("dbutils", "commons-dbutils:commons-dbutils:1.8.1", "1.7 1.6 1.4", *MOCKITO),
    *map(Project, LIBRARIES),
)
