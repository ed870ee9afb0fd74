"""Conditions hold in every test framework, in every JDK, and in a warm JVM as in a new one."""

import pytest

from pracrepair.testing.observations import Conditions, Route
from pracrepair.values.conditions import Under
from tests.support.build_tools import jdk_home
from tests.support.flaky_samples import LIMITS, service_in
from tests.support.judging import java_files
from tests.support.projects import plain_project

pytestmark = pytest.mark.jvm

SHOWS = """public class ShowsTest {
    int a, b;
    static String order = "";
    int c;
    @Test public void first() { order += "1"; }
    @Test public void second() { order += "2"; throw new IllegalStateException(); }
    @Test public void ran() { throw new IllegalStateException(order); }
    @Test public void shows() {
        Map<String, Integer> map = new HashMap<>();
        for (String key : "b a c".split(" ")) map.put(key, map.size());
        List<Object> seen = new ArrayList<>();
        Collections.addAll(seen, map, map.values(), new HashSet<>(map.keySet()).stream().findFirst().get());
        Collections.addAll(seen, new java.util.concurrent.ConcurrentHashMap<>(map), new Hashtable<>(map));
        seen.add(ShowsTest.class.getDeclaredFields()[0].getName());
        Collections.addAll(seen, String.format("%.1f", 0.5), java.time.LocalDate.now(), TimeZone.getDefault().getID());
        seen.add(Calendar.getInstance().get(Calendar.DAY_OF_YEAR) + " " + new Date().toString().substring(4, 13));
        throw new IllegalStateException(seen + " " + new Random().nextLong() + " " + Math.random());
    }
}"""
EVERYTHING = "hash=1,zone=Asia/Tokyo,locale=de-DE,clock=2028-02-29T03:00,seed=4"
SHOWN = "[{c=2, b=0, a=1}, [2, 0, 1], c, {c=2, b=0, a=1}, {c=2, b=0, a=1}, order, "
SHOWN += "0,5, 2028-02-29, Asia/Tokyo, 60 Feb 29 03]"


def project_of(folder, annotation="org.junit.Test", *libraries):
    return service_in(
        plain_project(
            folder, java_files([annotation, "java.util.*"], {"A": "class A {}"}, {"ShowsTest": SHOWS}), *libraries
        )
    )


def told(service, test, under, route=Route.WARM_JVM):
    conditions = Conditions(LIMITS, under=Under.parse(under))
    [result] = service.run([f"p.ShowsTest#{test}"], conditions=conditions, route=route).report.results
    return result.message


@pytest.mark.parametrize("version", [None, *(pytest.param(n, marks=pytest.mark.slow) for n in (8, 25))])
def test_a_run_sees_the_same_order_time_and_numbers_in_any_jvm_and_the_next_run_does_not(
    tmp_path, monkeypatch, version
):
    if version:
        monkeypatch.setenv("JAVA_HOME", str(jdk_home(version)))
    with project_of(tmp_path) as service:
        shown = {told(service, "shows", EVERYTHING, route) for route in (Route.WARM_JVM, Route.WARM_JVM, Route.NEW_JVM)}
        afterwards = told(service, "shows", "alone")

    assert [text.rsplit(" ", 2)[0] for text in shown] == [SHOWN]
    assert afterwards.startswith("[{a=1, b=0, c=2}")
    assert "2028-02-29, Asia/Tokyo" not in afterwards


@pytest.mark.parametrize(
    "framework",
    [
        ("org.junit.Test",),
        pytest.param(("org.junit.jupiter.api.Test", "org.junit.jupiter:junit-jupiter:5.10.2"), marks=pytest.mark.slow),
        pytest.param(("org.testng.annotations.Test", "org.testng:testng:7.5.1"), marks=pytest.mark.slow),
    ],
    ids=lambda framework: framework[0],
)
def test_earlier_methods_of_the_same_class_run_in_the_given_order_and_are_not_reported(tmp_path, framework):
    with project_of(tmp_path, *framework) as service:
        assert told(service, "ran", "after=p.ShowsTest#first,after=p.ShowsTest#second") == "12"
        assert told(service, "ran", "after=p.ShowsTest#second,after=p.ShowsTest#first") == "21"
