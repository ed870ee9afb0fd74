"""The files of a project that no step of its build reads."""

from pathspec import GitIgnoreSpec

OF_EDITORS = GitIgnoreSpec.from_lines(
    ["*~", ".*.sw?", "4913", ".#*", r"\#*#", "*___jb_*___", ".gitignore", ".gitattributes", ".DS_Store"]
)
READ_BY_NO_BUILD = GitIgnoreSpec.from_lines(
    [
        *("*.md", "*.adoc", "*.rst", "*.txt", "LICENSE*", "NOTICE*", "/docs/", "/src/site/", "/src/changes/"),
        *("*.diff", "*.patch", "*.orig", "*.rej", "*.bak", "*.tmp", "*.log", "*.out", "/*.html", "/*.json"),
        *("/.github/", ".vscode/", ".settings/", "*.iml", ".project", ".classpath", ".editorconfig"),
        *("*.png", "*.jpg", "*.svg", "*.sh", "Dockerfile", "Makefile", "Jenkinsfile"),
    ]
)
