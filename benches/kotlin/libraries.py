"""The Kotlin libraries, unpacked as a build would leave them, and the compiler that reads them."""

import shutil
import subprocess
import zipfile
from pathlib import Path

LIBRARIES = {
    "coroutines": ["org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2"],
    "okhttp": ["com.squareup.okhttp3:okhttp:4.12.0"],
    "ktor": ["io.ktor:ktor-server-core-jvm:3.1.3", "io.ktor:ktor-client-core-jvm:3.1.3"],
    "arrow": ["io.arrow-kt:arrow-core-jvm:2.1.2"],
}
COMPILER = [
    "org.jetbrains.kotlin:kotlin-compiler-embeddable:2.0.21",
    "org.jetbrains.kotlin:kotlin-stdlib:2.0.21",
    "org.jetbrains.intellij.deps:trove4j:1.0.20200330",
    "org.jetbrains:annotations:13.0",
    *LIBRARIES["coroutines"],
]


def jar(work: Path, coordinates: str, classifier: str = "") -> Path:
    _, artifact, version = coordinates.split(":")
    file = work / "jars" / f"{'-'.join(filter(None, (artifact, version, classifier)))}.jar"
    if not file.exists():
        wanted = f"-Dartifact={coordinates}:jar:{classifier}".rstrip(":")
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        subprocess.run(["mvn", "-B", "-q", goal, wanted, f"-DoutputDirectory={file.parent}"], cwd=work, check=True)
    return file


def unpacked(work: Path, name: str) -> Path:
    """A folder with the sources in src/ and the classes in target/classes/."""
    folder, draft = work / name, work / f"{name}.part"
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        for number, coordinates in enumerate(LIBRARIES[name]):
            for classifier, place in (("sources", f"src/{number}"), ("", "target/classes")):
                with zipfile.ZipFile(jar(work, coordinates, classifier)) as archive:
                    archive.extractall(draft / place)
        draft.rename(folder)
    return folder


def declarations(work: Path, name: str) -> list[str]:
    """What Declarations.java prints."""
    class_path = ":".join(str(jar(work, coordinates)) for coordinates in COMPILER)
    program = Path(__file__).with_name("Declarations.java")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", class_path, str(program), str(unpacked(work, name))]
    return subprocess.check_output(command, text=True).splitlines()
