"""A Maven project whose class works only once AspectJ has woven an aspect into it."""

import pytest

from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace
from tests.support.projects import changes, dependency, junit_class, main_class, maven_project, plugin, write_files

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

VERSION = "1.9.21"
ASPECT = """package shop;
import org.aspectj.lang.*;
import org.aspectj.lang.annotation.*;
@Aspect public class InCents {
  @Around("execution(int shop.Shipping.fee(..))")
  public Object convert(ProceedingJoinPoint call) throws Throwable { return 100 * (int) call.proceed(); }
}
"""
TESTS = """@Test public void isFreeFromFifty() { assertEquals(0, Shipping.fee(50)); }
  @Test public void isInCents() { assertEquals(500, Shipping.fee(49)); }"""


def shipping(condition):
    return main_class("Shipping", f"public static int fee(int total) {{\n    return {condition} ? 0 : 5;\n  }}")


def woven_project(folder):
    weaver = plugin("dev.aspectj:aspectj-maven-plugin:1.14", "compile", "<complianceLevel>17</complianceLevel>")
    tools = f"<dependencies>{dependency(f'org.aspectj:aspectjtools:{VERSION}')}</dependencies>"
    weaver = weaver.replace("</plugin>", f"{tools}</plugin>")
    files = shipping("total > 50") | junit_class("ShippingTest", TESTS) | {"src/main/java/shop/InCents.java": ASPECT}
    return maven_project(folder, files, plugins=weaver, dependencies=[f"org.aspectj:aspectjrt:{VERSION}"])


def test_a_patch_and_an_edit_to_a_woven_class_keep_its_aspect(tmp_path):
    with Workspace.open(woven_project(tmp_path)) as workspace:
        workspace.refresh(with_tests=True)
        assert (
            Investigation(workspace).prepare_validator().judge(changes(shipping("total >= 50"))).outcome == "plausible"
        )
        write_files(tmp_path, shipping("total >= 50"))
        run = workspace.run_tests()
        assert (run.failing, run.passed) == ((), 2)
