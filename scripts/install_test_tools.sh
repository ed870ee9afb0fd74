#!/bin/sh
# Installs what the slow tests need into .cache/test-tools, from conda-forge. Needs micromamba.
# With --gradle-only it installs just what `make test` needs.
# Chromium alone comes from the system's packages.
# A tool that is there already is left alone. Tests that need a missing tool are skipped.
set -eu

tools="$(cd "$(dirname "$0")/.." && pwd)/.cache/test-tools"

install() {
    folder="$tools/$1"
    shift
    if [ ! -f "$folder/installed" ]; then
        rm -rf "$folder"
        micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
        touch "$folder/installed"
    fi
}

# conda-forge lacks the newest releases, so an installed Maven fetches them.
install_maven() {
    folder="$tools/$1"
    if [ ! -f "$folder/installed" ]; then
        rm -rf "$folder"
        "$tools/maven/bin/mvn" --batch-mode --quiet dependency:copy \
            -Dartifact="org.apache.maven:apache-maven:$2:tar.gz:bin" -DoutputDirectory="$folder"
        tar -xzf "$folder/apache-maven-$2-bin.tar.gz" -C "$folder" --strip-components=1
        touch "$folder/installed"
    fi
}

if [ "${1:-}" = --gradle-only ] && ! command -v micromamba >/dev/null; then
    echo "micromamba is missing, so the test that needs Gradle is skipped." >&2
    exit
fi

# Gradle and Maven would otherwise bring a JDK of their own.
install gradle --no-deps "gradle=9"
if [ "${1:-}" = --gradle-only ]; then
    exit
fi
install jdk8 "openjdk=8"
install gradle7 --no-deps "gradle=7"
install maven --no-deps "maven=3.9"
install_maven maven310 3.10.3
install_maven maven4 4.0.0-rc-4
install actionlint actionlint
install llama llama.cpp
if [ "$(uname)" = Linux ]; then
    install bubblewrap bubblewrap
fi
if ! grep -qs '^JAVA_VERSION="25' /usr/lib/jvm/*/release; then
    install jdk25 "openjdk=25"
fi

if ! command -v chromium >/dev/null && command -v apt-get >/dev/null; then
    if [ "$(id -u)" = 0 ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium
    else
        echo "For the browser tests, run: sudo apt-get install chromium" >&2
    fi
fi
