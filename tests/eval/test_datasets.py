import io
import json
import sys
import zipfile
from collections import Counter

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.attempt import Attempt
from pracrepair.eval.benchmark import Bug, Case
from pracrepair.eval.datasets import open_benchmark
from pracrepair.eval.datasets.defects4j import split_of
from pracrepair.eval.evaluation import claimed_folders
from pracrepair.eval.ground_truth import GroundTruth
from pracrepair.eval.plans import Plan
from pracrepair.eval.triggering import with_triggering_tests
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.runs import Run
from pracrepair.settings import load_settings
from pracrepair.toolchain.jars import fetch_jars
from tests.support.command import snapshot
from tests.support.projects import write_files
from tests.support.running import baseline_of
from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project
from tests.support.shop_history import DEVELOPERS_FIX, TEST, commit, listing, shop_repository


def produce(benchmark, tmp_path):
    (tmp_path / "made").mkdir()
    return benchmark.produce(benchmark.bugs()[0], tmp_path / "made")


def test_a_fixing_commit_gives_its_tests_with_the_code_before_it(tmp_path):
    origin = shop_repository(tmp_path / "r\u00e9 po", inside="services/shop")
    before = snapshot(tmp_path / "r\u00e9 po")
    file = listing(tmp_path / "bugs.jsonl", {"id": 7, "project": origin.relative_to(tmp_path), "commit": "HEAD"})
    case = produce(open_benchmark(str(file)), tmp_path)
    assert [(case.project / path).read_text() for path in (PACKER, TEST)] == [FILES[PACKER], FILES[TEST]]
    assert case.fix == {PACKER: DEVELOPERS_FIX.encode()}
    assert not list((tmp_path / "made").rglob(".git"))
    assert snapshot(tmp_path / "r\u00e9 po") == before


@pytest.mark.parametrize(("revision", "message"), [("nowhere", "git failed"), ("HEAD", "changes no production Java")])
def test_a_commit_that_fixes_nothing_is_refused(tmp_path, revision, message):
    origin = shop_repository(tmp_path / "repo")
    write_files(origin, {TEST: "class Other {}"})
    commit(origin)
    file = listing(tmp_path / "bugs.jsonl", {"id": "a", "project": origin, "commit": revision})
    with pytest.raises(UsageError, match=message):
        produce(open_benchmark(str(file)), tmp_path)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_list_is_read_as_editors_and_exports_save_it(tmp_path, encoding, newline):
    text = '# Ours\n{"id": "a", "project": "one", "notes": "\u2028"}\n\n{"id": " b", "project": "two ", "group": null}'
    (tmp_path / "bugs.jsonl").write_text(text, encoding, newline=newline)
    bugs = open_benchmark(str(tmp_path / "bugs.jsonl")).bugs()
    assert [(bug.id, bug.group) for bug in bugs] == [("a", "one"), ("b", "two")]


def test_one_test_needs_no_list_and_a_misspelt_key_is_named(tmp_path, caplog):
    row = {"id": "a", "project": ".", "tests": TARGET, "at": "", "comit": "HEAD", "notes": "mine"}
    case = produce(open_benchmark(str(listing(tmp_path / "bugs.jsonl", row))), tmp_path)
    assert (case.tests, case.at) == ((TARGET,), ())
    assert caplog.messages == [f"{tmp_path / 'bugs.jsonl'}, line 1: comit is ignored. Did you mean commit?"]


@pytest.mark.parametrize(
    ("line", "message"),
    [("{", "Invalid JSON"), ('{"id": "b"}', "project: Field required"), ('{"id": "a", "project": "."}', "the id a")],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, line, message):
    (tmp_path / "bugs.jsonl").write_text('{"id": "a", "project": "."}\n' + line)
    with pytest.raises(UsageError, match=f"line 2: {message}"):
        open_benchmark(str(tmp_path / "bugs.jsonl"))


def rwb_folder(data, first_line=5, space=" "):
    checkout = shop_project(data / "Shop" / "12f", {PACKER: FIXED.replace("\n", "\r\n").encode()})
    write_files(checkout, {"target/classes/Fixed.class": "", ".git/HEAD": ""})
    buggy, fix = ("\n".join(text.splitlines()[4:-1]).replace(" ", space) for text in (FILES[PACKER], FIXED))
    entry = {"buggy": buggy, "fix": fix, "start": first_line, "end": 19, "location": [], "fixed_class_path": PACKER}
    (data / "RWB-V2.0.json").write_text(json.dumps({"Shop-12": entry}))
    return open_benchmark("rwb", data, "2.0")


@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_rwb_puts_the_buggy_method_back_into_the_fixed_revision(tmp_path, space):
    case = produce(rwb_folder(tmp_path / "rwb", space=space), tmp_path)
    assert (case.project / PACKER).read_bytes() == FILES[PACKER].replace("\n", "\r\n").encode()
    assert sorted(path.name for path in case.project.iterdir()) == ["pom.xml", "src"]
    assert GroundTruth(case).statements() == [f"{PACKER}:10", f"{PACKER}:15"]


def test_rwb_gives_back_an_import_that_only_the_buggy_method_needs(tmp_path):
    buggy = "  String name(Object o) { return Objects.toString(o, Units.NONE); }"
    fix = "  String name(Object o) { return o == null ? null : o.toString(); } // Not Objects"
    files = {
        "src/shop/Label.java": f"package shop;\r\nclass Label {{\r\n{fix}\r\n}}\r\n",
        "src/shop/Units.java": "package shop;\nimport java.util.Objects;\nclass Units {}",
        "src/other/Other.java": "package other;\nimport far.Units;\nimport java.util.List;\nclass Other {}",
    }
    write_files(tmp_path / "rwb/Shop/1f", {path: text.encode() for path, text in files.items()})
    entry = {"buggy": buggy, "fix": fix, "start": 3, "end": 3, "fixed_class_path": "src/shop/Label.java"}
    (tmp_path / "rwb/RWB-V1.0.json").write_text(json.dumps({"Shop-1": entry}))
    case = produce(open_benchmark("rwb", tmp_path / "rwb"), tmp_path)
    whole = "package shop;\r\nimport java.util.Objects;\r\nclass Label {\r\n%s\r\n}\r\n"
    assert (case.project / "src/shop/Label.java").read_bytes() == (whole % buggy).encode()
    assert case.fix == {"src/shop/Label.java": (whole % fix).encode()}
    assert GroundTruth(case).scenario == "SL"


@pytest.mark.jvm
def test_a_test_that_also_fails_with_the_fix_triggers_nothing(tmp_path):
    files = {
        "pracrepair.toml": '[[module]]\nsource_roots = ["src"]\ntest_roots = ["test"]\n'
        f"class_path = {json.dumps([str(jar) for jar in fetch_jars(['junit:junit:4.13.2'])])}\n",
        "src/Two.java": "class Two { static int get() { return 1; } }",
        "test/TwoTest.java": """public class TwoTest {
          @org.junit.Test public void always() { throw new Error(); }
          @org.junit.Test public void two() { org.junit.Assert.assertEquals(2, Two.get()); }
        }""",
    }
    write_files(tmp_path, files)
    case = Case(project=tmp_path, fix={"src/Two.java": files["src/Two.java"].replace("1", "2").encode()})
    assert with_triggering_tests(case).tests == ("TwoTest#two",)
    with pytest.raises(UsageError, match="No test fails with the bug and passes with the developers' fix"):
        with_triggering_tests(case.model_copy(update={"fix": {"src/Two.java": files["src/Two.java"].encode()}}))


def test_an_rwb_checkout_at_another_revision_is_refused(tmp_path):
    with pytest.raises(UsageError, match="are not the fixed method"):
        produce(rwb_folder(tmp_path / "rwb", first_line=6), tmp_path)


def test_a_bad_rwb_entry_is_named_with_its_field(tmp_path):
    with pytest.raises(UsageError, match=r"form\. Shop-12: start: Input should be a valid integer\. Correct it"):
        rwb_folder(tmp_path / "rwb", first_line=None)


# Defects4J's data is too large for a test. This stand-in answers in the forms of version 3.0.1.
STAND_IN = """
import os, pathlib, shutil, subprocess, sys
command, *words = (word for word in sys.argv[1:] if word != "-A")
flags = dict(zip(words[::2], words[1::2]))
work = flags.get("-w")
if command in SCRIPTED:
    status, output = SCRIPTED[command]
    print(output)
    sys.exit(status)
elif command == "pids":
    print("Lang\\nCsv\\nCollections")
elif command == "checkout":
    assert (flags["-p"], flags["-v"]) == ("Lang", "1b")
    shutil.copytree(ORIGIN, work)
    for version, revision in (("FIXED", "HEAD^"), ("BUGGY", "HEAD")):
        subprocess.run(["git", "-C", work, "tag", f"D4J_Lang_1_{version}_VERSION", revision], check=True)
elif command == "compile":
    shutil.copytree(BUILT, f"{work}/build")
elif command == "test":
    is_mended = "free == 0" in pathlib.Path(work, "src/main/java/shop/Packer.java").read_text()
    print("Failing tests: 0" if is_mended else "Failing tests: 1\\n  - shop.PackerTest::fullBoxesHoldThree")
else:
    answers = {
        "Lang": "1,NA\\n3,NA\\n2,2.0.0\\n18,3.0.0\\n", "Csv": "1,NA\\n", "Collections": "1,NA\\n25,NA\\n",
        "dir.src.classes": "src/main/java", "dir.src.tests": "src/test/java",
        "dir.bin.classes": "build", "dir.bin.tests": "build-tests",
        "cp.test": os.pathsep.join([f"{work}/build", f"{work}/build-tests", f"{work}/lib/missing.jar", *JARS]),
        "tests.trigger": "shop.PackerTest::fullBoxesHoldThree", "tests.all": "shop.PackerTest",
    }
    if flags["-p"] == "cp.test":
        shutil.rmtree(f"{work}/build-tests", ignore_errors=True)
    elif flags["-p"] == "tests.all" and os.path.isdir(f"{BUILT}-tests"):
        shutil.copytree(f"{BUILT}-tests", f"{work}/build-tests")
    print("Running ant (export)...... OK", file=sys.stderr)
    pathlib.Path(flags["-o"]).write_text(answers[flags["-p"]])
"""
LANG_1 = Bug(id="Lang-1", group="Lang", split="1.2")
JAVA_8_CLASS = b"\xca\xfe\xba\xbe\x00\x00\x00\x34"
BUILT = {"shop/Packer.class": JAVA_8_CLASS, "shop/generated.txt": ""}
RULES = "src/main/resources/shop/rules.txt"


def defects4j(folder, *, fixed=None, buggy=None, built=BUILT, jars=(), **scripted):
    """`built` is what `compile` leaves in the class folder. `scripted` gives commands their status and output."""
    origin = shop_project(folder / "origin", {PACKER: DEVELOPERS_FIX})
    commit(origin, files={".defects4j.config": "vid=1f", **(fixed or {})})
    commit(origin, files={".defects4j.config": "vid=1b", **(buggy or {PACKER: FILES[PACKER]})})
    constants = (str(origin), str(write_files(folder / "built", built)), list(map(str, jars)), scripted)
    script = f"#!{sys.executable}\nORIGIN, BUILT, JARS, SCRIPTED = {constants!r}{STAND_IN}"
    write_files(folder, {"d4j/framework/bin/defects4j": script})
    (folder / "d4j/framework/bin/defects4j").chmod(0o755)
    return open_benchmark("defects4j", folder / "d4j")


def test_the_bugs_that_defects4j_dropped_after_version_2_are_named(tmp_path, caplog):
    bugs = [f"{bug.id} {bug.split}" for bug in defects4j(tmp_path).bugs()]
    assert bugs == ["Lang-1 1.2", "Lang-3 1.2", "Csv-1 2.0", "Collections-25 2.0"]
    assert caplog.messages == ["This Defects4J has dropped Lang-18, which version 2 had. They are left out."]


@pytest.mark.jvm
def test_a_defects4j_checkout_becomes_a_project_that_builds_and_fails_its_triggering_test(tmp_path):
    # Only Java 8 and earlier take `_` for a name.
    fixed = {
        "gen/shop/Rate.java": "package shop; class Rate { static int _ = 5; }",
        "src/main/java/shop/Order.java": FILES["src/main/java/shop/Order.java"].replace("5 *", "Rate._ *"),
    }
    built = BUILT | {"shop/Rate.class": JAVA_8_CLASS}
    benchmark = defects4j(tmp_path, fixed=fixed, built=built, jars=fetch_jars(["junit:junit:4.13.2"]))
    case = produce(benchmark, tmp_path)
    assert (case.tests, case.fix, GroundTruth(case).scenario) == ((TARGET,), {PACKER: DEVELOPERS_FIX.encode()}, "SF")
    assert not (case.project / ".git").exists()
    with Project.open(case.project, BuildOptions(modules=load_settings(case.project).module)) as project:
        assert [failure.id for failure in baseline_of(project).failures] == [TARGET]
        settings = project.layout.modules[0].tests
        assert (settings.environment, settings.isolated) == ({"TZ": "America/Los_Angeles"}, True)
        assert any((entry / "shop/generated.txt").is_file() for entry in settings.class_path)


def test_the_layout_has_the_generated_sources_and_the_language_level_of_defects4js_build(tmp_path):
    built = BUILT | {"shop/Rate.class": JAVA_8_CLASS}
    case = produce(defects4j(tmp_path, fixed={"gen/shop/Rate.java": ""}, built=built), tmp_path)
    [module] = BuildOptions(modules=load_settings(case.project).module).modules
    assert (module.source_roots, module.generated_roots) == (("src/main/java",), ("gen",))
    assert module.compiler_args[:4] == ("-source", "8", "-target", "8")


def test_the_tests_language_level_is_read_though_an_export_deletes_their_classes(tmp_path):
    write_files(tmp_path / "built-tests", {"shop/PackerTest.class": JAVA_8_CLASS})
    case = produce(defects4j(tmp_path), tmp_path)
    [module] = BuildOptions(modules=load_settings(case.project).module).modules
    assert module.test_compiler_args[:2] == ("-source", "8")


def test_a_class_path_whose_junit_is_missing_gets_that_of_defects4j(tmp_path):
    write_files(tmp_path, {"d4j/framework/projects/lib/junit-4.12-hamcrest-1.3.jar": ""})
    case = produce(defects4j(tmp_path, jars=[tmp_path / "absent/junit-3.8.1.jar"]), tmp_path)
    [module] = BuildOptions(modules=load_settings(case.project).module).modules
    assert module.class_path == (str(tmp_path / "d4j/framework/projects/lib/junit-4.12-hamcrest-1.3.jar"),)


def test_the_checkouts_own_jar_is_compiled_against_if_the_code_imports_from_it(tmp_path):
    def jar(entry):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr(entry, JAVA_8_CLASS)
        return data.getvalue()

    fixed = {
        "src/main/java/shop/Rule.java": "package shop;\nimport rules.Matcher;\ninterface Rule extends Matcher {}",
        "lib/rules-1.1.jar": jar("rules/Matcher.class"),
        "lib/build-tool.jar": jar("tool/Task.class"),
    }
    case = produce(defects4j(tmp_path, fixed=fixed), tmp_path)
    [module] = BuildOptions(modules=load_settings(case.project).module).modules
    assert (module.compile_class_path, module.class_path) == (("lib/rules-1.1.jar",), ())


def test_a_slow_test_of_defects4j_is_given_ten_minutes(tmp_path):
    assert load_settings(produce(defects4j(tmp_path), tmp_path).project).hang_timeout == 600


@pytest.mark.parametrize("rules", [RULES, "src/main/java/shop/rules.txt"])
def test_a_fix_to_a_resource_is_kept_and_reaches_the_class_path(tmp_path, rules):
    built = BUILT | {"shop/rules.txt": "wrong"}
    case = produce(defects4j(tmp_path, fixed={rules: "right"}, buggy={rules: "wrong"}, built=built), tmp_path)
    assert case.fix == {rules: b"right"}
    write_files(case.project, case.fix)
    [module] = BuildOptions(modules=load_settings(case.project).module).modules
    files = [case.project / root / "shop/rules.txt" for root in module.resource_roots]
    assert [file.read_text() for file in files if file.exists()] == ["right"]


def test_a_failed_compile_shows_its_errors_however_much_follows_them(tmp_path):
    error = "    [javac] /w/A.java:3: error: cannot find symbol\n    [javac]   B b;\n    [javac]   ^\n"
    warnings = "    [javac] /w/C.java:9: warning: [unchecked] unchecked call\n" * 200
    output = f"{error}{warnings}\nBUILD FAILED\n/w/build.xml:7: Compile failed\n\n" + "\tat Ant.run\n" * 200
    with pytest.raises(EnvironmentFault, match="`defects4j compile` failed") as raised:
        produce(defects4j(tmp_path, compile=(1, output)), tmp_path)
    assert str(raised.value).endswith(f"{error}BUILD FAILED\n/w/build.xml:7: Compile failed")


def test_defects4j_test_judges_the_patched_checkout(tmp_path):
    benchmark = defects4j(tmp_path)
    assert benchmark.objection(LANG_1, {PACKER: FIXED.encode()}) is None
    assert benchmark.objection(LANG_1, {}) == "`defects4j test` reports 1 failing: shop.PackerTest::fullBoxesHoldThree"


def test_a_patch_that_defects4j_cannot_compile_is_objected_to(tmp_path):
    benchmark = defects4j(tmp_path, test=(1, "Running ant (compile.tests)... FAIL\nA.java:3: error: no lambdas"))
    assert benchmark.objection(LANG_1, {}).endswith("run the tests.\nA.java:3: error: no lambdas")


@pytest.mark.parametrize("answer", [(2, "Java 11 is required!"), (0, "Running ant (run.dev.tests)... OK")])
def test_a_broken_defects4j_gives_no_verdict(tmp_path, answer):
    with pytest.raises(EnvironmentFault, match="`defects4j test`"):
        defects4j(tmp_path, test=answer).objection(LANG_1, {})


def test_a_plausible_patch_that_defects4j_rejects_counts_as_unrepaired(tmp_path, monkeypatch):
    monkeypatch.setattr(Attempt, "_repair", lambda *_: {"status": "plausible"})
    monkeypatch.setattr(Run, "changes", lambda _: {PACKER: FILES[PACKER].replace("free < 2", "free < 3").encode()})
    benchmark = defects4j(tmp_path)
    with claimed_folders(tmp_path / "out", benchmark, [Plan()]) as folders:
        result = Attempt(benchmark, LANG_1, Plan(), folders[Plan()]).make()
    assert (result.status, result.overruled) == ("unrepaired", True), result.reason
    assert "fullBoxesHoldThree" in result.reason


def test_split_1_2_has_the_papers_391_bugs():
    last = {"Chart": 26, "Closure": 176, "Lang": 65, "Math": 106, "Mockito": 38, "Time": 27}
    deprecated = {("Closure", 63), ("Closure", 93), ("Lang", 2), ("Time", 21)}
    bugs = {(project, number) for project in last for number in range(1, last[project] + 1)} - deprecated
    assert Counter(split_of(*bug) for bug in bugs) == {"1.2": 391, "2.0": 43}


def test_missing_benchmarks_say_what_to_give(tmp_path):
    with pytest.raises(EnvironmentFault, match="--data"):
        open_benchmark("defects4j", tmp_path)
    with pytest.raises(UsageError, match=r"RWB-V1.0.json does not exist"):
        open_benchmark("rwb", tmp_path)
    with pytest.raises(UsageError, match="is no benchmark"):
        open_benchmark("quixbugs")
