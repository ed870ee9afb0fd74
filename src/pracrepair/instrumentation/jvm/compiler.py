"""Compiling changed files in memory, with the build's JDK and flags, and with the files that depend on them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.home import cached, digest
from pracrepair.instrumentation.jvm.channel import WORKER, Fields, Jvm, Message
from pracrepair.instrumentation.jvm.one_method import Skeleton
from pracrepair.project.project import Project
from pracrepair.records import Changes
from pracrepair.source.hidden_code import withheld
from pracrepair.source.layout import Module
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method
from pracrepair.toolchain.jdk import EARLY_JIT, QUICK_START, Jdk

_SECONDS = 600
_SHOWN_ERRORS = 6
_ANY_FILE = "*"
_JVM_FLAGS = ("-Xms128m", "-Xmn64m", "-Xss16m", "-Duser.language=en", *EARLY_JIT)
# For our reading of --release, and for processors and plugins such as Lombok and Error Prone.
_JAVAC_PACKAGES = (
    "platform",
    "api",
    "code",
    "comp",
    "file",
    "jvm",
    "main",
    "model",
    "parser",
    "processing",
    "tree",
    "util",
)


@dataclass(frozen=True)
class Compilation:
    ok: bool
    diagnostics: str
    overlays: Path
    bytecode: Mapping[str, bytes] = field(default_factory=dict)
    """By binary name."""
    test_homes: Mapping[str, Module] = field(default_factory=dict)
    """The module of each test class among them, which may be new."""
    attempted: tuple[str, ...] = ()
    """If it failed, the files that javac was given."""

    @cached_property
    def classes(self) -> Path:
        """A folder to put first on a class path. It is written on first use: most patches never need one."""

        def write(folder: Path) -> None:
            for name, content in self.bytecode.items():
                file = folder / f"{name.replace('.', '/')}.class"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)

        return cached(self.overlays / digest(*self.bytecode.values()), write)


class Compiler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._jvms: dict[Path, Jvm] = {}
        self._homes: dict[str, Module] = {}
        self._skeletons: dict[str, Skeleton] = {}
        self._entangled: set[Method] = set()
        """Methods that once needed their whole file, and mostly will again."""

    def compile(self, changes: Changes, also: Sequence[str], flags: Sequence[str]) -> Compilation:
        files = {path: self._project.sources[path] for path in also}
        files |= {path: self._changed(path, data) for path, data in changes.items()}
        overlays = self._project.scratch / "overlays"
        if len(files) == 1 and not also and not flags and (quick := self._one_method(files[min(files)], overlays)):
            return quick
        followed: set[str] = set()
        while True:
            bytecode: dict[str, bytes] = {}
            test_homes: dict[str, Module] = {}
            words: set[str] = set()
            for module, group in self._groups(files):
                earlier: Fields = {"class": bytecode.keys(), "bytecode": bytecode.values()}
                reply = self._javac(module, group, {**earlier, "flag": flags, "compare": [""] * bool(changes)})
                if "failed" in reply:
                    attempted = tuple(file.path for file in group)
                    return Compilation(False, self._errors(reply, files), overlays, attempted=attempted)
                bytecode |= _classes(reply)
                test_homes |= dict.fromkeys(reply.texts("class") if group[0].role == "test" else (), module)
                words.update(reply.texts("changed"))
            # A dependant's own constants can change in turn.
            more = {
                file.path: file
                for file in self._dependants(words - followed, changes)
                # A processor has written it anew if its class is there, and would refuse to meet the old one.
                if file.path not in files and file.outline.types[0].owner not in bytecode
            }
            if not more:
                return Compilation(True, "", overlays, bytecode, test_homes)
            files |= more
            followed |= words

    def _one_method(self, file: SourceFile, overlays: Path) -> Compilation | None:
        original = self._project.sources.files.get(file.path)
        if not original or original.role != "main":
            return None
        if file.path not in self._skeletons:
            self._skeletons[file.path] = Skeleton(original)
        reduced = self._skeletons[file.path].reduce(file.text)
        if not reduced or reduced.method in self._entangled:
            return None
        method = reduced.method
        place = {"firstLine": method.first_line, "lastLine": method.last_line, "addedLines": reduced.added_lines}
        request = {
            name: [str(value)] for name, value in {"owner": method.owner, "method": method.name, **place}.items()
        }
        reply = self._javac(self._module_of(file.path), [reduced.file], request)
        if bytecode := _classes(reply):
            return Compilation(True, "", overlays, bytecode)
        # A complaint about any other line, as from a linter, may be about the skeleton.
        lines = [int(line) for kind, _, line, _ in _complaints(reply) if kind == "ERROR"]
        if lines and all(method.first_line <= line <= method.last_line + reduced.added_lines for line in lines):
            return Compilation(False, self._errors(reply, {file.path: file}), overlays, attempted=(file.path,))
        self._entangled.add(method)
        return None

    def _start(self, module: Module) -> Jvm:
        if module.jdk not in self._jvms:
            jdk = Jdk(module.jdk)
            opens = [f"--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED" for name in _JAVAC_PACKAGES]
            self._jvms[module.jdk] = Jvm(
                self._project,
                jdk,
                "pracrepair.worker.compiler.CompileServer",
                [*WORKER.class_path(), *([] if jdk.version > 8 else [jdk.home / "lib" / "tools.jar"])],
                [*QUICK_START, *_JVM_FLAGS, *(opens if jdk.version > 8 else ())],
                self._project.root,
            )
        return self._jvms[module.jdk]

    def close(self) -> None:
        while self._jvms:
            self._jvms.popitem()[1].close()

    def _module_of(self, path: str) -> Module:
        if path not in self._homes:
            module = self._project.layout.module_of(path)
            if not module or not path.endswith(".java"):
                raise EditRejected(f"{path} is not a Java file in one of the project's source folders.")
            self._homes[path] = module
        return self._homes[path]

    def _changed(self, path: str, data: bytes) -> SourceFile:
        if known := self._project.sources.files.get(path):
            return known.with_data(data)
        module = self._module_of(path)
        is_test = any(map((self._project.root / path).is_relative_to, module.test_roots))
        return SourceFile(path, data, module.encoding, "test" if is_test else "main")

    def _groups(self, files: Mapping[str, SourceFile]) -> Iterator[tuple[Module, list[SourceFile]]]:
        """What javac takes at once, in build order. Module descriptors are left to the build."""
        for module in self._project.layout.modules:
            own = [f for f in files.values() if self._module_of(f.path) is module and "module-info" not in f.path]
            for tests in (False, True):
                if group := [file for file in own if (file.role == "test") == tests]:
                    yield module, group

    def _dependants(self, words: set[str], changes: Changes) -> Iterator[SourceFile]:
        if not words:
            return
        changed = {self._module_of(path).classes for path in changes}
        reached = [m.name for m in self._project.layout.modules if changed & {m.classes, *m.tests.class_path}]
        mention = re.compile("" if _ANY_FILE in words else rf"\b(?:{'|'.join(map(re.escape, words))})\b")
        for file in self._project.sources:
            if mention.search(file.text) and self._was_built(file, reached):
                yield file

    def _was_built(self, file: SourceFile, modules: Sequence[str]) -> bool:
        """Builds leave files out, often ones that no longer compile."""
        module = self._module_of(file.path)
        names = [f"{declared.owner.replace('.', '/')}.class" for declared in file.outline.types[:1]]
        folders = (module.classes, *module.test_classes)
        return module.name in modules and any((folder / name).is_file() for folder in folders for name in names)

    def _javac(self, module: Module, files: list[SourceFile], request: Fields) -> Message:
        tests = files[0].role == "test"
        jvm = self._start(module)
        reply = None
        try:
            jvm.send(
                {
                    "option": ("-g", *(module.test_compiler_args if tests else module.compiler_args)),
                    "path": module.tests.class_path if tests else (module.classes, *module.compile_class_path),
                    "file": [self._project.root / file.path for file in files],
                    "text": [file.text for file in files],
                    **request,
                }
            )
            if not (reply := jvm.receive(_SECONDS)):
                raise EnvironmentFault(f"The compiler's JVM ended. Check the JDK and free memory.\n{jvm.output_tail()}")
        except TimeoutError as error:
            raise EnvironmentFault(f"javac gave no answer in {_SECONDS} s. Check the annotation processors.") from error
        finally:
            if not reply:  # Also after Ctrl-C, when its answer would be taken for the next one's.
                self._jvms.pop(module.jdk).close()
        return reply

    def _errors(self, reply: Message, files: Mapping[str, SourceFile]) -> str:
        rows = _complaints(reply)
        in_files = [row for row in rows if row[0] == "ERROR" and int(row[2]) > 0]
        known = {str(self._project.root / path): file for path, file in files.items()}
        shown = []
        # With -Werror the one error has no place, and the warnings say what is wrong.
        errors = in_files or [row for row in rows if row[0] != "NOTE"]
        for severity, name, line, text in errors[:_SHOWN_ERRORS]:
            said = f"{'error' if severity == 'ERROR' else 'warning'}: {text[:600]}"
            file = known.get(name)
            if file and file.hidden:
                said = withheld(file.path)
            elif file and 0 < int(line) <= len(file.lines):
                said = f"{file.path}:{line}: {said}\n    {file.quote(int(line)).strip()[:200]}"
            shown.append(said)
        if len(errors) > _SHOWN_ERRORS:
            shown.append(f"and {len(errors) - _SHOWN_ERRORS} more errors")
        return "\n".join(dict.fromkeys(shown)) or reply.text("failed")[:1500]


def _classes(reply: Message) -> dict[str, bytes]:
    return dict(zip(reply.texts("class"), reply.values["bytecode"], strict=True))


def _complaints(reply: Message) -> list[tuple[str, str, str, str]]:
    return list(
        zip(reply.texts("severity"), reply.texts("file"), reply.texts("line"), reply.texts("text"), strict=True)
    )
