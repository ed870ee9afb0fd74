"""Edits that break a test which runs none of the edited code. Each kind has one test, `<Kind>Test#holds`."""

from tests.support.projects import junit_class, main_class

LIBRARY = "org.apache.commons:commons-lang3:3.14.0"
"""The library whose static state one kind changes."""
_SHOP = "src/main/java/shop"
_IMPORTS = "package shop;\nimport java.nio.file.*;\nimport java.util.*;\nimport org.junit.*;\n"


def victim(kind: str) -> str:
    return f"shop.{kind}Test#holds"


def files_of(kind: str, broken: bool, main: str = "", test: str = "") -> dict[str, str]:
    """The kind's files, with its test failing or passing. `main` and `test` are modules' folders."""
    condition, files = KINDS[kind](broken)
    holds = f'@Test public void holds() throws Exception {{ Assert.assertTrue("broken", {condition}); }}'
    files = {f"src/test/java/shop/{kind}Test.java": f"{_IMPORTS}public class {kind}Test {{ {holds} }}"} | files
    return {(main if path.startswith("src/main") else test) + path: text for path, text in files.items()}


def _types(**declarations: str) -> dict[str, str]:
    return {f"{_SHOP}/{name}.java": f"package shop;\npublic {text}" for name, text in declarations.items()}


def _number(name: str, broken: bool, more: str = "") -> dict[str, str]:
    return main_class(name, f"public static int get() {{ return {2 if broken else 1}; }} {more}")


def _default_method(broken):
    return "new Leaf().size() == 1", _types(
        Top="interface Top { default int size() { return 1; } }",
        Middle=f"interface Middle extends Top {{ {'default int size() { return 2; }' * broken} }}",
        Leaf="class Leaf implements Middle {}",
    )


def _inherited_field(broken):
    return 'Row.class.getField("id").getAnnotations().length == 0', _types(
        Keyed=f"interface Keyed {{ {'@Deprecated' * broken} int id = 1; }}",
        Entity="class Entity implements Keyed {}",
        Row="class Row extends Entity {}",
    )


def _grandparent(broken):
    holds = '@Test public void holds() { Assert.fail("broken"); }' * broken
    classes = {
        "Oldest": f"abstract class Oldest {{ {holds} }}",
        "Older": "abstract class Older extends Oldest {}",
        "GrandparentTest": "class GrandparentTest extends Older { @Test public void other() {} }",
    }
    return "", {f"src/test/java/shop/{name}.java": f"{_IMPORTS}public {text}" for name, text in classes.items()}


def _computed_class(broken):
    files = _types(Plugin7="class Plugin7 {}") if broken else {}
    return 'getClass().getResource("Plug" + "in" + "1234567".length() + ".class") == null', files


def _computed_file(broken):
    path = 'Path.of("samples".substring(1), "case" + "x".length() + ".txt")'
    return f'Files.readString({path}).equals("False")', {"amples/case1.txt": str(broken)}


def _listed_folder(broken):
    files = {"isted/a.txt": ""} | ({"isted/more/b.txt": ""} if broken else {})
    return 'new java.io.File("listed".substring(1)).list().length == 1', files


def _bundle(broken):
    files = {"src/main/resources/words.properties": f"broken={broken}"}
    files |= junit_class("WordsTest", '@Test public void exists() { getClass().getResource("/words.properties"); }')
    return 'ResourceBundle.getBundle("words").getString("broken").equals("False")', files


def _shared(name: str, store: str, condition: str, members: str = ""):
    """Another test leaves what this one finds. One class holds both, since builds order classes as they like."""

    def files(broken):
        fills = f"@Test public void fills() {{ {store.replace('VALUE', f'{name}Source.get()')}; }}"
        holds = f'@Test public void holds() {{ Assert.assertTrue("broken", {condition}); }}'
        # JUnit 4 orders methods by the hashes of their names, and `fills` comes first.
        test = {f"src/test/java/shop/{name}Test.java": f"{_IMPORTS}public class {name}Test {{ {fills} {holds} }}"}
        return "", test | _number(f"{name}Source", broken) | main_class(f"{name}Store", members)

    return files


def _child_process(broken):
    folder = "Path.of(Tool.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString()"
    command = f'System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1", "-cp", {folder}, "shop.Tool"'
    main = "public static void main(String[] words) { System.exit(get()); }"
    return f"new ProcessBuilder({command}).start().waitFor() == 1", _number("Tool", broken, main)


def _bytecode(broken):
    files = main_class("Quiet", f"void work() {{ {'System.out.println();' * broken} }}")
    return '!new String(getClass().getResourceAsStream("Quiet.class").readAllBytes()).contains("println")', files


def _driver(broken):
    """DriverManager lasts as long as the JVM, and serves only the class loader that loaded a driver."""
    members = f"""static {{
        try {{ DriverManager.registerDriver(new Own()); }} catch (SQLException e) {{ throw new Error(e); }}
      }}
      public int getMajorVersion() {{ return {2 if broken else 1}; }}
      public int getMinorVersion() {{ return 0; }}
      public boolean acceptsURL(String url) {{ return true; }}
      public boolean jdbcCompliant() {{ return false; }}
      public Connection connect(String url, java.util.Properties info) {{ return null; }}
      public DriverPropertyInfo[] getPropertyInfo(String url, java.util.Properties info) {{ return null; }}
      public java.util.logging.Logger getParentLogger() {{ return null; }}"""
    source = f"package shop;\nimport java.sql.*;\npublic class Own implements Driver {{ {members} }}"
    files = {f"{_SHOP}/Own.java": source, "src/main/resources/META-INF/services/java.sql.Driver": "shop.Own"}
    return 'java.sql.DriverManager.getDriver("jdbc:own:").getMajorVersion() == 1', files


_STYLES = "org.apache.commons.lang3.builder.ToString"
_RESTYLES = f"if (VALUE == 2) {_STYLES}Builder.setDefaultStyle({_STYLES}Style.JSON_STYLE)"
_LIST = "public static final java.util.List<Integer> ALL = new java.util.ArrayList<>();"
_SINGLETON = "public static final SingletonStore ONE = new SingletonStore(); public int value;"
_LOCAL = "public static final ThreadLocal<Integer> OWN = ThreadLocal.withInitial(() -> 0);"
KINDS = {
    "DefaultMethod": _default_method,
    "InheritedField": _inherited_field,
    "Grandparent": _grandparent,
    "ComputedClass": _computed_class,
    "ComputedFile": _computed_file,
    "ListedFolder": _listed_folder,
    "Bundle": _bundle,
    "SharedList": _shared("SharedList", "SharedListStore.ALL.add(VALUE)", "!SharedListStore.ALL.contains(2)", _LIST),
    "Singleton": _shared("Singleton", "SingletonStore.ONE.value = VALUE", "SingletonStore.ONE.value == 1", _SINGLETON),
    "Local": _shared("Local", "LocalStore.OWN.set(VALUE)", "LocalStore.OWN.get() == 1", _LOCAL),
    "Property": _shared("Property", 'if (VALUE == 2) System.setProperty("on", "true")', '!Boolean.getBoolean("on")'),
    "Library": _shared("Library", _RESTYLES, f'!new {_STYLES}Builder("").toString().equals("{{}}")'),
    "Driver": _driver,
    "ChildProcess": _child_process,
    "Bytecode": _bytecode,
}
