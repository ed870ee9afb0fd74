"""What real Maven projects do: processors, modules, other JDKs, wrappers, frameworks and style checks."""

import subprocess

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.toolchain.jars import fetch_jars
from tests.support.build_tools import hide_programs, jdk_home, put_on_path
from tests.support.projects import (
    changes,
    contents,
    dependency,
    junit_class,
    main_class,
    maven_project,
    plugin,
    price,
    price_test,
    processor_paths,
    statuses,
    write_files,
)
from tests.support.running import baseline_of, run_in_new_jvm, service_of
from tests.support.shop_history import commit, git
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

FAILING, MENDED = {"PriceTest#isTwo": "failed"}, {"PriceTest#isTwo": "passed"}


def with_patch(project, files):
    """The results by our own compiler and JVM, which know only the layout."""
    with service_of(project) as service:
        compilation = service.compile(changes(files))
        assert compilation.ok, compilation.diagnostics
        return statuses(run_in_new_jvm(project, None, compilation=compilation))


@pytest.mark.slow
def test_lombok_and_a_generated_mapper_on_jdk_25(tmp_path, monkeypatch):
    def cost(amount):
        text = f"""package shop;
          @lombok.Builder class Price {{
            int value;
            Price(int value) {{ var _ = value; this.value = value; }}
            static int amount() {{ return new CopierImpl().copy(Price.builder().value({amount}).build().value); }}
          }}"""
        return {"src/main/java/shop/Price.java": text}

    processors = ("org.projectlombok:lombok:1.18.42", "org.mapstruct:mapstruct-processor:1.6.3")
    mapper = "package shop; @org.mapstruct.Mapper interface Copier { default int copy(int n) { return n; } }"
    origin = maven_project(
        tmp_path,
        {**cost(1), **price_test(), "src/main/java/shop/Copier.java": mapper},
        release=25,
        dependencies=[dependency(processors[0], "provided"), "org.mapstruct:mapstruct:1.6.3"],
        compiler=processor_paths(*processors),
    )
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(25)))
    with Project.open(origin, with_tests=True) as project:
        assert statuses(baseline_of(project)) == FAILING
        assert project.sources.file("CopierImpl.java").role == "generated"
        assert with_patch(project, cost(2)) == MENDED


@pytest.mark.slow
def test_a_named_module_with_a_provider_that_only_its_descriptor_declares(tmp_path):
    descriptor = "module shop { uses java.lang.Runnable; provides java.lang.Runnable with shop.Task; }"
    lookup = "@Test void found() { assertEquals(1, java.util.ServiceLoader.load(Runnable.class).stream().count()); }"
    files = {
        "src/main/java/module-info.java": descriptor,
        "src/main/java/shop/Task.java": "package shop; public class Task implements Runnable { public void run() {} }",
        **junit_class("ServiceTest", lookup, jupiter=True),
        **price(1),
        **price_test(jupiter=True),
    }
    fixed = "<argLine>--add-opens java.base/java.util=ALL-UNNAMED</argLine>"
    with Project.open(maven_project(tmp_path, files, junit="5.10.2", surefire=fixed), with_tests=True) as project:
        assert statuses(baseline_of(project)) == FAILING | {"ServiceTest#found": "passed"}
        assert with_patch(project, price(2)) == MENDED | {"ServiceTest#found": "passed"}
        with service_of(project) as service:
            assert observed(project, service, "shop.PriceTest#isTwo", "Price#amount") == ([4], [4])


@pytest.mark.slow
def test_a_toolchain_newer_than_java_home_is_used_and_a_missing_one_is_named(tmp_path):
    wanted = "<toolchains><jdk><version>25</version></jdk></toolchains>"
    selector = plugin("org.apache.maven.plugins:maven-toolchains-plugin:3.2.0", "toolchain", wanted)
    origin = maven_project(tmp_path / "shop", price(1) | price_test(), release=25, plugins=selector)
    listing = write_files(tmp_path, {"toolchains.xml": "<toolchains/>"}) / "toolchains.xml"
    options = BuildOptions(build_args=("--toolchains", str(listing)))
    with pytest.raises(EnvironmentFault, match="asks for a JDK that it cannot find"):
        Project.open(origin, options)
    listing.write_text(
        "<toolchains><toolchain><type>jdk</type><provides><version>25</version></provides>"
        f"<configuration><jdkHome>{jdk_home(25)}</jdkHome></configuration></toolchain></toolchains>"
    )
    with Project.open(origin, options, with_tests=True) as project:
        assert project.layout.modules[0].jdk == jdk_home(25)
        assert statuses(baseline_of(project)) == FAILING
        assert with_patch(project, price(2)) == MENDED


@pytest.mark.slow
def test_maven_3_9_on_jdk_8_with_gbk_sources_under_the_c_locale(tmp_path, monkeypatch):
    def cost(text):
        return {path: source.encode("gbk") for path, source in price(f'"{text}".length()').items()}

    put_on_path(monkeypatch, "maven")
    origin = maven_project(tmp_path, cost("价") | price_test(), release=8, encoding="GBK")
    # The default JDK does the downloading: an old one may lack the certificate of a mirror.
    with Project.open(origin, with_tests=True) as project:
        baseline_of(project)
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(8)))
    monkeypatch.setenv("LC_ALL", "C")
    with Project.open(origin, with_tests=True) as project:
        assert project.layout.modules[0].jdk == jdk_home(8)
        assert statuses(baseline_of(project)) == FAILING
        assert "价" in project.sources.file("Price.java").text
        assert statuses(project.build_and_test(cost("价格")).report) == MENDED


@pytest.mark.slow
def test_a_wrapper_saved_on_windows_builds_and_fetches_jars_without_an_installed_maven(tmp_path, monkeypatch):
    origin = maven_project(tmp_path / "my shop", price(1) | price_test())
    goal = "org.apache.maven.plugins:maven-wrapper-plugin:3.3.4:wrapper"
    subprocess.run(["mvn", "-B", "-q", goal, "-Dmaven=3.9.16"], cwd=origin, check=True, timeout=600)
    script = origin / "mvnw"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    script.chmod(0o644)
    hide_programs(monkeypatch, tmp_path / "bin", "mvn", "gradle")
    with Project.open(origin, with_tests=True) as project:
        assert statuses(baseline_of(project)) == FAILING
        monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "empty home"))
        assert [jar.name for jar in fetch_jars(["junit:junit:4.13.2"], ["*:*"])] == ["junit-4.13.2.jar"]


@pytest.mark.slow
def test_spring_boot(tmp_path):
    def service(amount):
        text = f"""package shop;
          @org.springframework.stereotype.Service class Price {{ int amount() {{ return {amount}; }} }}"""
        return {"src/main/java/shop/Price.java": text}

    starter = "<dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter{}</artifactId>{}"
    files = {
        "pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>
          <parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId>
            <version>3.5.16</version><relativePath/></parent>
          <artifactId>shop</artifactId>
          <dependencies>{starter.format("", "</dependency>")}
            {starter.format("-test", "<scope>test</scope></dependency>")}</dependencies></project>""",
        "src/main/java/shop/Shop.java": """package shop;
          @org.springframework.boot.autoconfigure.SpringBootApplication class Shop {}""",
        "src/main/resources/application.properties": "expected=2",
        "src/test/java/shop/PriceTest.java": """package shop;
          import org.springframework.beans.factory.annotation.*;
          @org.springframework.boot.test.context.SpringBootTest class PriceTest {
            @Autowired Price price;
            @Value("${expected}") int expected;
            @org.junit.jupiter.api.Test void isTwo() { assert price.amount() == expected; }
          }""",
        **service(1),
    }
    with Project.open(write_files(tmp_path, files), with_tests=True) as project:
        assert statuses(baseline_of(project)) == FAILING
        assert "-parameters" in project.layout.modules[0].compiler_args
        assert with_patch(project, service(2)) == MENDED


@pytest.mark.slow
def test_kotlin_beside_java(tmp_path):
    compiler = plugin("org.jetbrains.kotlin:kotlin-maven-plugin:2.2.21", "compile", phase="process-sources")
    files = {"src/main/java/shop/Base.kt": "package shop\nfun base() = 1\n", **price("BaseKt.base()"), **price_test()}
    origin = maven_project(
        tmp_path, files, plugins=compiler, dependencies=["org.jetbrains.kotlin:kotlin-stdlib:2.2.21"]
    )
    with Project.open(origin, with_tests=True) as project:
        assert statuses(baseline_of(project)) == FAILING
        assert [file.path for file in project.sources if file.role == "main"] == [*price(1)]
        assert with_patch(project, price("BaseKt.base() + 1")) == MENDED


@pytest.mark.slow
@pytest.mark.parametrize(("junit", "package"), [("4.13.2", "org.junit"), ("5.10.2", "org.junit.jupiter.api")])
def test_the_build_and_our_jvm_know_a_kotlin_test_by_its_whole_name(tmp_path, junit, package):
    compiler = plugin("org.jetbrains.kotlin:kotlin-maven-plugin:2.2.21", "test-compile", phase="process-test-sources")
    tests = "".join(f"@{package}.Test fun `is two ({n})`() {{ check(Price.amount() == {n}) }}\n" for n in (1, 2))
    files = price(1) | {"src/test/java/shop/PriceTest.kt": f"package shop\nclass PriceTest {{\n{tests}}}"}
    maven_project(
        tmp_path, files, junit=junit, plugins=compiler, dependencies=["org.jetbrains.kotlin:kotlin-stdlib:2.2.21"]
    )
    with Project.open(tmp_path, with_tests=True) as project:
        assert statuses(baseline_of(project)) == {"PriceTest#is two (1)": "passed", "PriceTest#is two (2)": "error"}
        assert statuses(run_in_new_jvm(project, ["shop.PriceTest#is two (2)"])) == {"PriceTest#is two (2)": "error"}


@pytest.mark.slow
def test_a_patch_must_pass_checkstyle_even_if_that_is_bound_to_a_later_phase(tmp_path):
    rules = '<checkstyleRules><module name="Checker"><module name="FileTabCharacter"/></module></checkstyleRules>'
    checkstyle = plugin("org.apache.maven.plugins:maven-checkstyle-plugin:3.6.0", "check", rules)
    with Project.open(maven_project(tmp_path, price(1) | price_test(), plugins=checkstyle)) as project:
        untidy = project.build_and_test(changes(price("\t2")))
        assert not untidy.compiled
        assert "Price.java:[4,39] (whitespace) FileTabCharacter" in untidy.diagnostics
        assert statuses(project.build_and_test(changes(price(2))).report) == MENDED


@pytest.mark.slow
@pytest.mark.parametrize("tidy_before", [True, False])
def test_spotless_judges_a_patch_only_if_the_project_passed_it_before(tmp_path, tidy_before):
    spotless = plugin(
        "com.diffplug.spotless:spotless-maven-plugin:3.5.0", "check", "<java><trimTrailingWhitespace/></java>"
    )
    files = {**price(1), **price_test(), **main_class("Other", "int n;" if tidy_before else "int n; ")}
    with Project.open(maven_project(tmp_path, files, plugins=spotless)) as project:
        result = project.build_and_test(changes(price("2 \n")))
    assert result.compiled != tidy_before
    assert ("had format violations" in result.diagnostics) == tidy_before


@pytest.mark.slow
def test_a_licence_check_finds_no_file_of_ours_and_its_own_objection_is_reported(tmp_path):
    rat = plugin(
        "org.apache.rat:apache-rat-plugin:0.16.1",
        "check",
        "<excludes><exclude>pom.xml</exclude></excludes>",
        "validate",
    )

    def licensed(files):
        return {path: f"// SPDX-License-Identifier: Apache-2.0\n{text}" for path, text in files.items()}

    origin = maven_project(
        tmp_path, licensed(price(1) | price_test()) | {"pracrepair.toml": "attempts = 1"}, plugins=rat
    )
    commit(origin)
    with Project.open(origin) as project:
        assert statuses(baseline_of(project)) == FAILING
        assert statuses(project.build_and_test(changes(licensed(price(2)))).report) == MENDED
    with pytest.raises(UsageError, match=r"stops before its tests.*\n  notes.txt\n.*unapproved license"):
        Project.open(write_files(origin, {"notes.txt": "mine"}))


@pytest.mark.slow
@pytest.mark.parametrize("confine", [False, True], ids=["free", "confined"])
def test_plugins_that_read_git_see_the_users_commit_from_deep_in_a_linked_work_tree(tmp_path, monkeypatch, confine):
    if confine:
        put_on_path(monkeypatch, "bubblewrap")
    ratchet = "<ratchetFrom>v1</ratchetFrom><java><trimTrailingWhitespace/></java>"
    plugins = (
        plugin("io.github.git-commit-id:git-commit-id-maven-plugin:9.0.2", "revision"),
        plugin("org.codehaus.mojo:buildnumber-maven-plugin:3.2.1", "create"),
        plugin("com.diffplug.spotless:spotless-maven-plugin:3.5.0", "check", ratchet, "compile"),
    )
    shows = '@Test public void shows() { fail(System.getProperty("commits")); }'
    maven_project(
        tmp_path / "clone/services/shop",
        {**price(1), **price_test(), **junit_class("CommitTest", shows), **main_class("Untidy", "int n; ")},
        plugins="".join(plugins),
        surefire="<argLine>-Dcommits=@{git.commit.id},@{buildNumber}</argLine>",
        pom_extra="<scm><connection>scm:git:file:///unused</connection></scm>",
    )
    commit(tmp_path / "clone")
    git(tmp_path / "clone", "tag", "v1")
    git(tmp_path / "clone", "worktree", "add", tmp_path / "linked")
    head, before = git(tmp_path / "linked", "rev-parse", "HEAD"), contents(tmp_path)
    with Project.open(tmp_path / "linked/services/shop", BuildOptions(confine=confine), with_tests=True) as project:
        assert baseline_of(project).failures[0].message == f"{head},{head}"
        mended = project.build_and_test(changes(price(2)), ["shop.PriceTest"])
        assert statuses(mended.report) == MENDED, mended.diagnostics
        assert "had format violations" in project.build_and_test(changes(price("2 \n"))).diagnostics
    assert contents(tmp_path) == before
