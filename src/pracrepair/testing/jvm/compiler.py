"""Compiling changed files in memory, with the build's JDK and flags, and with the files that depend on them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.project.project import Project
from pracrepair.source.hidden_code import withheld
from pracrepair.source.layout import Module
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method
from pracrepair.testing.jvm.channel import WORKER, Fields, Jvm, Message
from pracrepair.testing.jvm.compilation import Compilation, Output, class_file
from pracrepair.testing.jvm.one_method import Skeleton
from pracrepair.toolchain.jdk import EARLY_JIT, QUICK_START, Jdk
from pracrepair.values.records import Changes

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


class Compiler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._jvms: dict[Path, Jvm] = {}
        self._stale: dict[Path, set[str]] = {}
        """For each JVM, the classes that have changed on disk since its last request."""
        self._homes: dict[str, Module] = {}
        self._skeletons: dict[str, Skeleton] = {}
        self._entangled: set[Method] = set()
        """Methods that once needed their whole file, and mostly will again."""

    def compile(self, changes: Changes, also: Sequence[str], flags: Sequence[str]) -> Compilation:
        files = {path: self._project.sources[path] for path in also}
        files |= {path: self._changed(path, data) for path, data in changes.items()}
        if len(files) == 1 and not also and not flags and (quick := self._one_method(files[min(files)])):
            return quick
        return self._with_dependants(files, list(changes), {"flag": flags})

    def compile_edits(self, changes: Changes, deleted: Collection[str]) -> Compilation:
        """Whole files, as the build would compile the project after these edits, and with how each class differs."""
        known = self._project.sources.files
        files = {path: self._changed(path, data) for path, data in changes.items()}
        before = {name for path in (*changes, *deleted) if path in known for name in _classes_of(known[path])}
        after = {name for file in files.values() for name in _classes_of(file)}
        # A new class can hide one that a file imports with a star.
        words = {re.split(r"[.$]", name)[-1] for name in before ^ after}
        request: Fields = {"parts": [""], "absent": before - after}
        return self._with_dependants(files, [*changes, *deleted], request, words)

    def forget(self, classes: Collection[str]) -> None:
        """Drops what is cached, after the project's sources have been edited and these of its classes with them."""
        for jdk in self._jvms:
            self._stale.setdefault(jdk, set()).update(classes)
        self._homes.clear()
        self._skeletons.clear()
        self._entangled.clear()

    @property
    def _overlays(self) -> Path:
        return self._project.scratch / "overlays"

    def _with_dependants(
        self, files: dict[str, SourceFile], edited: Sequence[str], request: Fields, words: Collection[str] = ()
    ) -> Compilation:
        followed = set(words)
        files |= {file.path: file for file in self._dependants(followed, edited)}
        if edited:
            request = {**request, "compare": [""]}
        while (compilation := self._whole_files(files, request)).ok:
            # A dependant's own constants can change in turn.
            new_words = {word for output in compilation.outputs for word in output.changed_words} - followed
            more = {
                file.path: file
                for file in self._dependants(new_words, edited)
                # A processor has written it anew if its class is there, and would refuse to meet the old one.
                if file.path not in files and (file.role != "generated" or _is_absent(file, compilation))
            }
            if not more:
                break
            files |= more
            followed |= new_words
        return compilation

    def _whole_files(self, files: Mapping[str, SourceFile], request: Fields) -> Compilation:
        outputs: list[Output] = []
        for module, group in self._groups(files):
            of_tests = group[0].role == "test"
            visible = _class_path(module, of_tests)
            # A patch's classes are offered to every later module, since the trigger watcher's must reach them all.
            offered = [made for made in outputs if made.folder in visible or "parts" not in request]
            earlier = {name: code for made in offered for name, code in made.bytecode.items()}
            reply = self._javac(module, group, {**request, "class": earlier.keys(), "bytecode": earlier.values()})
            paths = tuple(file.path for file in group)
            if "failed" in reply:
                return Compilation(False, self._errors(reply, files), self._overlays, attempted=paths)
            outputs.append(_output(module, of_tests, paths, reply))
        bytecode = {name: code for output in outputs for name, code in output.bytecode.items()}
        test_homes = {name: output.module for output in outputs if output.of_tests for name in output.bytecode}
        return Compilation(True, "", self._overlays, bytecode, test_homes, outputs=tuple(outputs))

    def _one_method(self, file: SourceFile) -> Compilation | None:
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
            return Compilation(True, "", self._overlays, bytecode)
        # A complaint about any other line, as from a linter, may be about the skeleton.
        lines = [int(line) for kind, _, line, _ in _complaints(reply) if kind == "ERROR"]
        if lines and all(method.first_line <= line <= method.last_line + reduced.added_lines for line in lines):
            return Compilation(False, self._errors(reply, {file.path: file}), self._overlays, attempted=(file.path,))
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

    def _dependants(self, words: set[str], edited: Sequence[str]) -> Iterator[SourceFile]:
        if not words:
            return
        changed = {folder for path in edited for folder in self._folders_of(path)}
        mention = re.compile("" if _ANY_FILE in words else rf"\b(?:{'|'.join(map(re.escape, words))})\b")
        for file in self._project.sources:
            if file.path not in edited and mention.search(file.text):
                visible = _class_path(self._module_of(file.path), file.role == "test")
                if not changed.isdisjoint(visible) and self._was_built(file):
                    yield file

    def _folders_of(self, path: str) -> Sequence[Path]:
        """Returns the folders into which a source file's classes may go."""
        module = self._module_of(path)
        if any(map((self._project.root / path).is_relative_to, module.test_roots)):
            return module.test_classes
        return [module.classes]

    def _was_built(self, file: SourceFile) -> bool:
        """Builds leave files out, often ones that no longer compile."""
        module = self._module_of(file.path)
        folders = (module.classes, *module.test_classes)
        return any(class_file(folder, t.owner).is_file() for folder in folders for t in file.outline.types[:1])

    def _javac(self, module: Module, files: list[SourceFile], request: Fields) -> Message:
        tests = files[0].role == "test"
        jvm = self._start(module)
        reply = None
        try:
            jvm.send(
                {
                    "option": ("-g", *(module.test_compiler_args if tests else module.compiler_args)),
                    "path": _class_path(module, tests),
                    "stale": self._stale.pop(module.jdk, ()),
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


def _class_path(module: Module, of_tests: bool) -> Sequence[Path]:
    if of_tests:
        return (*module.compile_only, *module.tests.class_path)
    return (module.classes, *module.compile_class_path)


def _classes_of(file: SourceFile) -> list[str]:
    """Returns the file's classes that another file can name."""
    return [declared.owner for declared in file.outline.types if not re.search(r"\$\d", declared.owner)]


def _is_absent(file: SourceFile, compilation: Compilation) -> bool:
    return file.outline.types[0].owner not in compilation.bytecode


def _output(module: Module, of_tests: bool, paths: tuple[str, ...], reply: Message) -> Output:
    return Output(
        module=module,
        of_tests=of_tests,
        paths=paths,
        bytecode=_classes(reply),
        generated="generated" in reply,
        changed_words=frozenset(reply.texts("changed")),
        redeclared=frozenset(reply.texts("redeclared")),
        altered=frozenset(map(int, reply.texts("altered"))),
    )


def _classes(reply: Message) -> dict[str, bytes]:
    return dict(zip(reply.texts("class"), reply.values["bytecode"], strict=True))


def _complaints(reply: Message) -> list[tuple[str, str, str, str]]:
    return list(
        zip(reply.texts("severity"), reply.texts("file"), reply.texts("line"), reply.texts("text"), strict=True)
    )
