from pracrepair.prompts.briefing import Briefing, excerpt
from pracrepair.prompts.surroundings import fields_used
from pracrepair.settings import Settings
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.state import State

FILES = {
    "Shape": """interface Shape {
  /** In square metres. */
  int area(int scale);
  /** Never null. */
  String name();
}""",
    "Flat": "abstract class Flat<T> implements Cloneable, Shape {}",
    "Square": """class Square extends Flat<String> {
  private final int side = 3,
      unused = 4;
  static int count;
  /** {@inheritDoc} */
  public int area(int scale) { return side * side * scale; }
  /** Always "square". */
  public String name() { return "square"; }
  int area(String unit) { return 0; }
}""",
    "Turn": """enum Turn {
  LEFT { int sign() { return -STEP; } };
  static final int STEP = 1;
}""",
}
SOURCES = Sources(SourceFile(f"{name}.java", text.encode(), "UTF-8", "main") for name, text in FILES.items())


def shown(reference):
    return excerpt(SOURCES, SOURCES.method(reference))


def test_a_method_with_no_words_of_its_own_gets_those_of_the_method_that_it_overrides():
    assert shown("Square#area(int)").code.startswith("Documentation in Shape: In square metres.\n")
    assert shown("Square#name").code.startswith('Documentation: Always "square".\n')
    assert shown("Square#area(String)").code.startswith("```java\n")


def test_no_documentation_is_inherited_from_an_excluded_file():
    briefing = Briefing(State(project=".", settings=Settings(exclude=["Shape.java"])), SOURCES)
    assert "metres" not in briefing.excerpt(SOURCES.method("Square#area(int)")).code


def test_the_fields_that_shown_code_names_are_declared_once():
    area = shown("Square#area(int)")
    assert fields_used(SOURCES, [(area.declaration, area.code)] * 2) == [
        "Square.java:2| private final int side = 3, unused = 4;"
    ]


def test_a_constant_of_another_class_is_declared_where_shown_code_names_it():
    assert fields_used(SOURCES, [(shown("Square#name").declaration, "```java\nTurn.STEP")]) == [
        "Turn.java:3| static final int STEP = 1;"
    ]


def test_a_method_of_an_enum_constant_is_titled_with_that_constant():
    sign = shown("sign")
    assert sign.title == "Turn$1#sign() (of LEFT) in Turn.java"
    assert fields_used(SOURCES, [(sign.declaration, sign.code)]) == ["Turn.java:3| static final int STEP = 1;"]
