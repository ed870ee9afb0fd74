import pytest

from tests.support.command import pracrepair
from tests.support.projects import junit_class, main_class, maven_project, write_files

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

VICTIM = "shop.ParserTest#isLenient"


def mode(after_a_load, answer="strict"):
    methods = f"static void load() {{ strict = {after_a_load}; }} static boolean isStrict() {{ return {answer}; }}"
    return main_class("Mode", f"static boolean strict; {methods}")


def test_a_test_that_fails_only_after_another_fails_until_the_pollution_is_mended(tmp_path):
    files = junit_class("LoaderTest", "@Test public void loads() { Mode.load(); }")
    files |= junit_class("ParserTest", "@Test public void isLenient() { assertFalse(Mode.isStrict()); }")
    maven_project(tmp_path, files | mode("true"), surefire="<runOrder>alphabetical</runOrder>")
    ran = pracrepair("test", tmp_path, "--all", "--json")
    assert (ran.code, ran.json["failing"]) == (1, [VICTIM])
    write_files(tmp_path, mode("true", answer="strict ? 1 < 2 : 2 < 1"))  # Only the victim runs this.
    assert pracrepair("test", tmp_path, "--json").json["failing"] == [VICTIM]
    write_files(tmp_path, mode("false"))
    assert pracrepair("test", tmp_path, "--json").json["newly_passing"] == [VICTIM]
