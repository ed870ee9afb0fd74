"""Each test has a few lines of Java, one query and the exact text. All the Java is built once, as one project."""

import textwrap

import pytest

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.errors import BadReference
from pracrepair.project.project import Project
from pracrepair.tools.paging import paged
from pracrepair.tools.static_tools import STATIC_TOOLS
from tests.support.projects import maven_project

FILES = {}
TOOLS = {tool.name: tool for tool in STATIC_TOOLS}


def java(name, source, root="src/main/java"):
    FILES[f"{root}/{name}.java"] = block(source) + "\n"


def block(text):
    return textwrap.dedent(text).strip("\n")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = maven_project(tmp_path_factory.mktemp("a projet é"), FILES)
    with Project.open(folder, hides=lambda path: "Secret" in path) as project:
        yield project


@pytest.fixture(scope="module")
def ask(project):
    with CodeGraph(project) as graph:
        yield lambda tool, **arguments: TOOLS[tool](graph, **arguments)


def refusal(ask, tool, **arguments):
    with pytest.raises(BadReference) as raised:
        ask(tool, **arguments)
    return str(raised.value)


java(
    "shop/Basket",
    """
    package shop;
    import java.util.List;
    import static java.lang.Math.*;
    /** What a customer buys. */
    public class Basket<T> extends Object
        implements Cloneable {
      private static final int LIMIT = 10;
      /**
       * Adds one item.
       * <p>
       * @return the new size
       */
      @Deprecated
      public int add(T item) throws Exception {
        return max(1, LIMIT);
      }
      int add(List<T> items, int... counts) { return 0; }
      enum Size { SMALL, LARGE }
    }
    """,
)


@pytest.mark.jvm
def test_tools_that_read_files_never_start_the_graph(project):
    graph = CodeGraph(project)
    graph.close()  # A closed graph refuses to start anything.
    assert TOOLS["get_imports_of_path"](graph, path="Basket.java") == block("""
        src/main/java/shop/Basket.java (package shop)
        import java.util.List;
        import static java.lang.Math.*;
    """)


@pytest.mark.jvm
def test_classes_are_found_by_name_by_part_of_it_and_despite_a_slip(ask):
    assert ask("find_class", name="Basket.Size") == block("""
        Classes named Basket.Size:
        shop.Basket$Size src/main/java/shop/Basket.java:18
    """)
    row = "\nshop.Basket src/main/java/shop/Basket.java:5"
    assert ask("find_class", name="bask") == "No class is named bask. These names contain it:" + row
    assert ask("find_class", name="Baskit") == "No class is named Baskit. These names are similar:" + row
    assert ask("find_class", name="Zzz") == "No class in the project has a name like Zzz. Libraries are not searched."


@pytest.mark.jvm
def test_methods_are_listed_under_their_file(ask):
    assert ask("find_method", name="add") == block("""
        Methods named add:
        src/main/java/shop/Basket.java
          14 Basket#add(T)
          17 Basket#add(List, int[])
    """)


@pytest.mark.jvm
def test_a_class_is_shown_without_bodies(ask):
    assert ask("get_definition_of_class", name="Basket") == block("""
        shop.Basket src/main/java/shop/Basket.java:5-19
        * What a customer buys.
        5 public class Basket<T> extends Object implements Cloneable
        7   private static final int LIMIT = 10
        14   @Deprecated public int add(T item) throws Exception
        17   int add(List<T> items, int... counts)
        18   enum Size
    """)


@pytest.mark.jvm
def test_a_definition_has_the_documentation_and_signature_of_each_overload(ask):
    assert ask("get_definition_of_method", method="Basket#add") == block("""
        Basket#add(T) src/main/java/shop/Basket.java:13-16
        * Adds one item.
        * @return the new size
        @Deprecated public int add(T item) throws Exception
        Basket#add(List, int[]) src/main/java/shop/Basket.java:17-17
        int add(List<T> items, int... counts)
    """)


@pytest.mark.jvm
def test_code_keeps_the_files_indentation(ask):
    assert ask("get_code_of_method", method="Basket#add(T)") == block("""
        Basket#add(T) src/main/java/shop/Basket.java:13-16
        13   @Deprecated
        14   public int add(T item) throws Exception {
        15     return max(1, LIMIT);
        16   }
    """)


@pytest.mark.jvm
def test_of_a_long_method_the_code_around_one_line_can_be_had(ask):
    rows = ask("get_code_of_method", method="Busy#work", line=60).splitlines()
    assert [row.split()[0] for row in rows[1:]] == [str(line) for line in range(40, 81)]
    assert refusal(ask, "get_code_of_method", method="Basket#add(T)", line=3) == (
        "Line 3 is not in Basket#add(T). Choose from 13-16."
    )


def test_a_few_rows_over_make_no_page_of_their_own():
    assert paged("Rows", map(str, range(83))).endswith("\n81\n82")


@pytest.mark.jvm
def test_a_wrong_reference_says_what_would_be_right(ask):
    assert refusal(ask, "get_callers_of_method", method="Basket#add") == (
        "Basket#add is ambiguous. Choose from Basket#add(T); Basket#add(List, int[])."
    )
    assert refusal(ask, "get_code_of_method", method="Basket#ad") == "Basket declares no method ad. Did you mean add?"
    assert refusal(ask, "get_def_use_of_variable", method="Basket#add(T)", variable="x") == (
        "Basket#add(T) does not use a variable x. It uses item, this.LIMIT."
    )


java(
    "Shapes",
    """
    import java.util.*;
    interface Shape<T> { int area(T unit); }
    class Square implements Shape<String> { public int area(String unit) { return 1; } }
    class Tile extends Square { public int area(String unit) { return super.area(unit); } }
    class Circle implements Shape<String> { public int area(String unit) { return 3; } }
    class Slab extends Square {}
    class Shapes {
      int any(Shape<String> shape) { return shape.area("m"); }
      int inherited(Slab slab) { return slab.area("m"); }
      int round(Circle circle) { return circle.area("m"); }
      int square(Square square) { return square.area("m"); }
    }
    """,
)
java("SquareTest", 'class SquareTest { @org.junit.Test public void one() { new Square().area(""); } }', "src/test/java")


@pytest.mark.jvm
def test_callers_include_calls_through_interfaces_subclasses_and_tests(ask):
    assert ask("get_callers_of_method", method="Square#area") == block("""
        Calls of Square#area(String): 5
        src/main/java/Shapes.java
          4 in Tile#area: class Tile extends Square { public int area(String unit) { return super.area(unit); } }
          8 in any: int any(Shape<String> shape) { return shape.area("m"); } [through Shape#area(T)]
          9 in inherited: int inherited(Slab slab) { return slab.area("m"); }
          11 in square: int square(Square square) { return square.area("m"); }
        src/test/java/SquareTest.java
          1 in one: class SquareTest { @org.junit.Test public void one() { new Square().area(""); } }
    """)


@pytest.mark.jvm
def test_an_override_is_not_called_by_super_nor_on_a_sibling_class(ask):
    shown = ask("get_callers_of_method", method="Tile#area").splitlines()
    assert [row.split()[0] for row in shown[1:]] == [
        *("src/main/java/Shapes.java", "8", "11"),
        *("src/test/java/SquareTest.java", "1"),
    ]


java(
    "Zeros",
    """
    class Zeros extends java.io.FilterInputStream {
      Zeros() { super(null); }
      public int read() { return 0; }
      static int first(java.io.InputStream in) throws Exception { return in.read(); }
      static int other(java.io.Reader in) throws Exception { return in.read(); }
    }
    """,
)


@pytest.mark.jvm
def test_callers_include_calls_through_a_library_supertype(ask):
    assert ask("get_callers_of_method", method="Zeros#read") == (
        "Calls of Zeros#read(): 1\nsrc/main/java/Zeros.java\n"
        "  4 in first: static int first(java.io.InputStream in) throws Exception { return in.read(); }"
        " [through InputStream#read]"
    )


java(
    "Places",
    """
    import java.util.function.*;
    class Places {
      static int seed() { return 1; }
      static int shared = seed();
      int own = seed();
      static { shared += seed(); }
      { own += seed(); }
      Places() {}
      Places(int size) { this(); }
      IntSupplier lambda() { return () -> seed(); }
      IntSupplier reference() { return Places::seed; }
      Supplier<Places> maker() { return Places::new; }
      Object anonymous() { return new Places(1) { int inner() { return seed(); } }; }
      int arrow(int n) { return switch (n) { default -> seed(); }; }
      static void unused() {}
      static { IntSupplier unread = Places::seed; }
    }
    """,
)


@pytest.mark.jvm
def test_callers_include_initializers_lambdas_references_and_code_that_joern_skips(ask):
    skipped = "[possible: not analysed, matched by name]"
    assert ask("get_callers_of_method", method="Places#seed") == block(f"""
        Calls of Places#seed(): 9
        src/main/java/Places.java
          4 in an initializer: static int shared = seed();
          5 in an initializer: int own = seed();
          6 in <clinit>: static {{ shared += seed(); }}
          7 in an initializer: {{ own += seed(); }}
          10 in lambda: IntSupplier lambda() {{ return () -> seed(); }}
          11 in reference: IntSupplier reference() {{ return Places::seed; }}
          13 in Places$1#inner: Object anonymous() {{ return new Places(1) {{ int inner() {{ return seed(); }} }}; }}
          14 in arrow: int arrow(int n) {{ return switch (n) {{ default -> seed(); }}; }}
          16 in <clinit>: static {{ IntSupplier unread = Places::seed; }} {skipped}
    """)


@pytest.mark.jvm
def test_constructors_have_callers(ask):
    assert ask("get_callers_of_method", method="Places#Places()") == block("""
        Calls of Places#Places(): 2
        src/main/java/Places.java
          9 in Places: Places(int size) { this(); }
          12 in maker: Supplier<Places> maker() { return Places::new; } [possible: unresolved, matched by name]
    """)
    assert "13 in " in ask("get_callers_of_method", method="Places#Places(int)")


@pytest.mark.jvm
def test_a_method_that_nothing_calls_says_so(ask):
    assert ask("get_callers_of_method", method="Places#unused") == "Calls of Places#unused(): none found"


java(
    "Unsettled",
    """
    class Unsettled {
      static final boolean DEBUG = false;
      interface Named { String name(); }
      static class Plain { public String name() { return ""; } public String toString() { return ""; } }
      static class Lending extends Plain implements Named {}
      interface Titled { String name(); }
      static class Own extends Plain implements Titled { public String name() { return "own"; } }
      static class Other { String name() { return ""; } }
      void dead(Plain plain) { if (DEBUG) plain.name(); }
      void both(Plain plain, Other other) { if (DEBUG) plain.name(); other.name(); }
      void mixed(Own own, Other other) { own.name(); other.name(); }
      void lent(Named named) { named.name(); }
      void overridden(Titled titled) { titled.name(); }
      void local() { class Local extends Plain {} new Local().name(); }
      void sibling(Other other) { other.toString(); }
      void any(Object object) { object.toString(); }
    }
    """,
)


@pytest.mark.jvm
def test_calls_that_the_classes_lack_or_blur_are_found_and_no_others(ask):
    def holders(method):
        rows = ask("get_callers_of_method", method=method).splitlines()
        return [row.split()[2].strip(":") for row in rows if row.startswith("  ")]

    assert holders("Plain#name") == ["dead", "both", "lent", "local"]
    assert holders("Own#name") == ["dead", "both", "mixed", "overridden"]
    assert holders("Plain#toString") == ["any"]


FILES["src/main/java/build/Chain.java"] = (
    "package build;\r\nclass Chain {\r\n"
    "\tChain put(int n) { return this; }\r\n"
    "\tChain put(String s) { return this; }\r\n"
    '\tvoid fill() { /* é😀 */ put("é")\r\n'
    "\t\t.put(1)\r\n"
    '\t\t.put("b"); }\r\n}'
)


@pytest.mark.jvm
def test_overloads_in_a_chain_are_told_apart_in_a_crlf_file_with_accents_below_a_folder_named_build(ask):
    assert ask("get_callers_of_method", method="Chain#put(String)") == block("""
        Calls of Chain#put(String): 2
        src/main/java/build/Chain.java
          5 in fill: void fill() { /* é😀 */ put("é")
          7 in fill: .put("b"); }
    """)


java(
    "Twins",
    """
    class Twins {
      <T extends Number> void check(T value) {}
      <T extends CharSequence> void check(T value) { if (value == null) return; }
    }
    """,
)


@pytest.mark.jvm
def test_a_line_chooses_between_overloads_that_look_alike(ask):
    assert refusal(ask, "get_structure_of_method", method="Twins#check") == (
        "Twins#check is ambiguous. Choose from Twins#check(T):2; Twins#check(T):3."
    )
    assert "3 if (value == null)" in ask("get_structure_of_method", method="Twins#check(T):3")


java("Busy", "class Busy { static void tick() {}\n void work() {\n" + "tick();\n" * 100 + "} }")


@pytest.mark.jvm
def test_long_answers_are_paged(ask):
    last = ask("get_callers_of_method", method="Busy#tick", page=2).splitlines()
    assert last[-2:] == ["  102 in work: tick();", "[Page 2 of 2: rows 81-101 of 101]"]
    assert refusal(ask, "get_callers_of_method", method="Busy#tick", page=3) == (
        "There is no page 3: pages run from 1 to 2."
    )


java("Open", "class Open { static void door() {} }")
java("SecretKeys", "class SecretKeys { void unlockVault() { Open.door(); } }")


@pytest.mark.jvm
def test_hidden_files_never_show(ask):
    assert ask("get_callers_of_method", method="Open#door") == (
        "Calls of Open#door(): none found, and 1 in files that the user has excluded"
    )
    assert "SecretKeys" not in ask("find_class", name="Secret")
    assert "unlockVault" not in ask("find_method", name="unlock")
    assert "SecretKeys" not in refusal(ask, "get_imports_of_path", path="SecretKey.java")
    assert "no class" in refusal(ask, "get_code_of_method", method="SecretKeys#unlockVault")
    assert "no class" in refusal(ask, "get_definition_of_class", name="SecretKeys")


java(
    "Flow",
    """
    class Flow {
      int run(int[] all, java.util.List<String> names) {
        outer:
        for (int n : all) {
          if (n < 0
              && n > -9) continue outer;
          else if (n == 0) break;
          else { while (n > 9) n--; }
        }
        for (String name : names) names.forEach(each -> { if (each == name) return; });
        switch (all[0]) {
          case 1: case 2: return 1;
          default: do { all[0]--; } while (all[0] > 0);
        }
        try (var in = new java.util.Scanner("")) {
          assert all.length > 1;
        } catch (RuntimeException e) {
          throw e;
        } finally {
          all[0] = all[0] > 0 ? 1 : 2;
        }
        return switch (all[1]) {
          case 1 -> 2;
          default -> { yield 3; }
        };
      }
      void plain() {}
    }
    """,
)


@pytest.mark.jvm
def test_structure_nests_every_kind_of_control_with_its_condition(ask):
    assert ask("get_structure_of_method", method="Flow#run") == block("""
        Flow#run(int[], List) src/main/java/Flow.java:2-26
        4 outer: for (int n : all)
        5   if (n < 0 && n > -9)
        6     continue outer
        7   else if (n == 0)
        7     break
        8   else
        8     while (n > 9)
        10 for (String name : names)
        10   each ->
        10     if (each == name)
        10       return
        11 switch (all[0])
        12   case 1:
        12   case 2:
        12     return 1
        13   default:
        13     do ... while (all[0] > 0)
        15 try (var in = new java.util.Scanner(""))
        16   assert all.length > 1
        17 catch (RuntimeException e)
        18   throw e
        19 finally
        20   all[0] > 0 ? ... : ...
        22 return switch (all[1]) { case 1 -> 2; default -> { yield 3; } }
        22   switch (all[1])
        23     case 1 ->
        24     default ->
        24       yield 3
    """)
    assert ask("get_structure_of_method", method="Flow#plain").endswith("\nNo branches, loops, handlers or exits.")


java(
    "Bits",
    """
    class Bits {
      int total;
      Bits(int total) { this.total = total; }
      void pack(int length) {
        int cache = 0;
        for (int i = 0; i < length; i++) {
          cache |= i;
          if (i == 7) {
            total += cache;
            cache = 0;
          }
        }
        System.out.println(cache);
      }
      int skipped(int n) {
        int x = 1;
        return switch (n) {
          default -> x;
        };
      }
      int sum() { return total; }
    }
    """,
)


@pytest.mark.jvm
def test_each_write_lists_the_reads_that_it_reaches(ask):
    assert ask("get_def_use_of_variable", method="Bits#pack", variable="cache") == block("""
        cache in Bits#pack(int) src/main/java/Bits.java:4-14
        5 int cache = 0; -> read at 7, 13
        7 cache |= i; -> read at 7, 9, 13
        10 cache = 0; -> read at 7, 13
        Reads:
        9 total += cache;
        13 System.out.println(cache);
    """)


@pytest.mark.jvm
def test_a_field_has_a_value_on_entry_and_writes_elsewhere(ask):
    assert ask("get_def_use_of_variable", method="Bits#pack", variable="total") == block("""
        total in Bits#pack(int) src/main/java/Bits.java:4-14
        value on entry -> read at 9
        9 total += cache; -> read at 9
        Also written by other methods of the class:
        3 Bits(int total) { this.total = total; } (in Bits)
        Also read in: sum
    """)


@pytest.mark.jvm
def test_a_use_that_joern_skipped_is_not_passed_off_as_none(ask):
    assert ask("get_def_use_of_variable", method="Bits#skipped", variable="x") == block("""
        x in Bits#skipped(int) src/main/java/Bits.java:15-20
        16 int x = 1; -> no read found in this method
        Not analysed, so writes and reads may be missing. The name also occurs at:
        18 default -> x;
    """)


# A comment gives the lines that read what its own line writes to x.
REACH = {
    "throwing": """
        int x = 0; // 3
        if (n > 0) { x = 1; throw new Error(); } //
        return x;""",
    "labelled_break": """
        int x = 0; // 6
        outer: for (String s : names) {
          for (;;) { x = 1; if (n > 0) break outer; else break; } // 6
          x = 2; // 6
        }
        return x;""",
    "labelled_continue": """
        int x = 0; // 2
        outer: while (x < n) {
          for (int i : cells) { x = 1; continue outer; } // 2
          return 0;
        }
        return 0;""",
    "arrow_cases": """
        int x = 0; //
        switch (n) {
          case 1 -> x = 1; // 6
          default -> x = 2; // 6
        }
        return x;""",
    "fall_through": """
        int x = 0; // 4 7
        switch (n) {
          case 1: x = 1; // 4
          case 2: n = x;
            x = 2; break; // 7
        }
        return x;""",
    "handlers": """
        int x = 0; // 5 6
        try {
          x = names.size(); // 5 6
          x = names.size(); return 0; // 5 6
        } catch (Error e) { n = x; }
        finally { n = x; }
        return n;""",
    "endless_loop": """
        int x = 0; //
        for (x = 1; ; // 4
            x = 2) { // 4
          if (x > n) break;
        }
        return 0;""",
    "do_while": """
        int x = 0; // 2
        do { n = x;
          x = 1; // 2 5
        } while (n > 0);
        return x;""",
    "short_circuit": """
        int x = 0; // 3
        boolean b = n > 0 && (x = 1) > 0; // 3
        return x;""",
    "allocation": """
        String x = ""; // 2
        x = new String(x); // 3
        return x.length();""",
    "capture": """
        int x = n; // 2
        names.forEach(name -> cells[0] = x);
        return 0;""",
    "elements": """
        int[] x = cells; // 2 3
        x[0] = 1; // 3
        return x[1];""",
    "pattern": """
        Object o = names;
        if (o instanceof String x) // 3
          return x.length();
        return 0;""",
}
for case, source in REACH.items():
    signature = "int run(int n, int[] cells, java.util.List<String> names)"
    java(f"Reach_{case}", f"class Reach_{case} {{ {signature} {{ {block(source)}\n}} }}")


@pytest.mark.jvm
@pytest.mark.parametrize("case", REACH)
def test_writes_reach_reads_as_control_flows(ask, case):
    lines = enumerate(block(REACH[case]).splitlines(), 1)
    expected = {str(number): line.partition("//")[2].split() for number, line in lines if "//" in line}
    rows = ask("get_def_use_of_variable", method=f"Reach_{case}#run", variable="x").partition("\nReads:")[0]
    found = {row.split()[0]: row.partition("-> read at")[2].replace(",", "").split() for row in rows.splitlines()[1:]}
    assert found == expected
