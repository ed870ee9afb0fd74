"""The causes of a failed build that lie outside its sources, known by what the build tool prints."""

import re

ANDROID = "PracRepair does not repair Android modules: it can neither compile their code nor run their tests."

_LACKS_A_DEPENDENCY = (
    r"Could not (?:resolve|transfer|find artifact|download|GET|HEAD)|could not be resolved|Non-resolvable"
    r"|in offline mode|Failed to fetch|was not found in any of|No plugin found for prefix"
)
_NO_CONNECTION = (
    r"UnknownHostException|Unknown host|ConnectException|Connection (?:refused|reset)|(?i:connect\w*|read) timed out"
    r"|Name or service not known|failure in name resolution|nodename nor servname|No such host is known"
    r"|No address associated|No route to host|Network is unreachable|failed to respond|Failed to fetch"
)
_STATUS = r"(?i:status(?: code)?:?|return code is:|response code:|HTTP) "

_OF_THE_MACHINE = (
    (r"No space left on device", "The disk is full. Free some space."),
    (
        r"OutOfMemoryError|Could not reserve enough space",
        "The build ran out of memory. Give it more in MAVEN_OPTS or org.gradle.jvmargs.",
    ),
    (
        r"SDK location not found|Android Gradle plugin requires",
        f"{ANDROID} Gradle cannot even read this build without the Android SDK and the JDK that it asks for. "
        "Install those to repair the build's plain Java modules.",
    ),
    (
        r"(?i:(?<![\w./-])toolchains?\b)|Cannot find a Java installation",
        "The build asks for a JDK that it cannot find. Install it, and list it among the build tool's toolchains.",
    ),
    (
        r"release version \S+ not supported|invalid (?:target|source) release|invalid flag: --release"
        r"|option [\d.]+ is no longer supported|Unsupported class file major version|UnsupportedClassVersionError"
        r"|class file has wrong version|RequireJavaVersion|Could not determine java version|requires JVM \d+"
        r"|compatible with JVM runtime version|requires at least JVM runtime",
        "This JDK does not suit the build. Point JAVA_HOME at the JDK that the project uses.",
    ),
    (
        r"RequireMavenVersion|requires Maven version|Minimum supported Gradle version",
        "The build needs another version of its build tool. Name its program with --build, "
        "as in `--build mvn` for the one on PATH in place of the project's wrapper.",
    ),
)
_OF_A_DOWNLOAD = (
    (
        r"offline mode",
        "It runs offline, and that was never downloaded. Run the build once online, or take away its offline flag.",
    ),
    (
        rf"{_STATUS}40[137]|Not authorized|(?i:authentication|authorization) failed",
        "The repository or a proxy refuses access. Check the credentials in the build tool's settings.",
    ),
    (
        r"Blocked mirror|insecure protocols",
        "The build tool refuses a repository that is reached by plain HTTP. Give it an HTTPS address.",
    ),
    (
        r"PKIX path|unable to find valid certification path",
        "Java does not trust the repository's certificate. Add it to the JDK's trust store.",
    ),
    (_NO_CONNECTION, "Check the network and the build tool's mirrors."),
    (rf"{_STATUS}(?:429|5\d\d)", "The repository answers with an error of its own. Try again later."),
    (
        r"Could not find |was not found in|Failure to find|No versions available",
        "No repository that it knows has that. Check the name and the version, or build and install it first.",
    ),
)


def outside_cause(output: str) -> str | None:
    """What went wrong and what to do, if the output shows a fault of the machine, a repository or the network."""
    if cause := _first_cause(_OF_THE_MACHINE, output):
        return cause
    if re.search(_LACKS_A_DEPENDENCY, output):
        reason = _first_cause(_OF_A_DOWNLOAD, output) or "Its own words below say why."
        return f"The build cannot get something that it depends on. {reason}"
    if re.search(_NO_CONNECTION, output):
        return "A step of the build cannot reach a server. Check that the server runs, and the network to it."
    return None


def _first_cause(table: tuple[tuple[str, str], ...], output: str) -> str | None:
    return next((cause for signs, cause in table if re.search(signs, output)), None)
