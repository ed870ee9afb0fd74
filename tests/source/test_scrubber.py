from random import Random

import pytest

from pracrepair.errors import EditRejected
from pracrepair.source.patch_files import apply_patch, parse_patch
from pracrepair.source.patching import changes_of
from pracrepair.source.replacements import replace
from pracrepair.source.scrubber import Scrubber
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.decisions import FurtherTests
from tests.support.made_up_secrets import leaked, password, token

HOMES = [
    ("A.java", 'class A { static final String API_KEY = "%s"; }'),
    ("A.java", 'class A { char[] dbPassword =\n    "%s".toCharArray(); }'),
    ("A.java", 'class A { void a() { source.setPassword("%s"); } }'),
    ("A.java", 'class A { void a() { map.put("mail.password", "%s"); } }'),
    ("A.java", 'class A { boolean a() { return password.equals("%s"); } }'),
    ("A.java", 'class A { String clientSecret = """\n    %s\n    """; }'),
    ("A.java", 'class A { String url = "jdbc:oracle:thin:scott/%s@db:1521/x"; }'),
    ("a.properties", "db.password = %s"),
    ("a.properties", "url=jdbc:mysql://db/shop?user=shop&password=%s&ssl=true"),
    ("a.yml", "env:\n  - value: '%s'\n    name: API_KEY"),
    ("a.yml", "password: # live\n  %s"),
    ("a.yml", "credentials:\n  user: ann\n  pass: %s"),
    ("a.json", '[{\n "name": "DB_PASSWORD",\n "value": "%s"\n}]'),
    ("a.xml", "<property>\n <name>fs.secret.key</name>\n <value>%s</value>\n</property>"),
    ("a.xml", '<property name="jdbc.password"\n  value="%s"/>'),
    (".env", "STRIPE=%s"),
]
TELLING = [
    '-    static final String API_KEY = "%s";',
    "Login[user=ann, password=%s]",
    "I log in with the password: %s and it fails",
    "The password is %s.",
    '{"client_secret": "%s"}',
    "postgres://ann:%s@db/shop",
    "s3://ann:ab/%s@bucket",
    "https://%s@git.example.invalid/r.git",
    "+++ b/a.yml\n@@ -1,2 +1 @@\n - name: DB_PASSWORD\n-  value: %s\n",
]
MENTIONS = [
    lambda value: f"expected null, but was:<{value}>",
    lambda value: f'text="ann:{value}"',
    lambda value: f"cannot use {value[:-2]}... [2 more characters]",
    lambda value: f"...{value[2:]} is refused",
    lambda value: f"expected:<{value[:7]}[{value[7:]}]> but was:<{value[:7]}[]>",
]
ORDINARY = """class Parser {
    static final String PASSWORD_KEY = "db.password", API_KEY_HEADER = "X-Key", END_TOKEN = "finish";
    static final String AUTHORIZATION = "Authorization", CACHE_KEY = "orders";
    /** The password is checked first. Bearer authentication follows. */
    Parser(String password, Driver postgres) {
        this.password = password;
        this.secret=secret;
        token = lexer.nextToken();
        Token token = tokens.get(index12);
        password = System.getenv("DB_PASSWORD");
        String url = "https://example.invalid:8080/users/@ann", kind = ok ? password : "nothing";
        if (test == true) throw new BadCredentialsException("Bad credentials");
        log.info("Wrong password: " + user + " at " + time);
    }
}
"""


def file(path, text):
    return SourceFile(path, text.encode(), "utf-8", "main" if path.endswith(".java") else "resource")


def test_no_planted_secret_is_left_wherever_it_turns_up(monkeypatch):
    for seed in range(300):
        random = Random(seed)
        secrets = {place: password(random) for place in ("variable", "file", "text")} | {"shape": token(random)}
        monkeypatch.setenv(random.choice(["DB_PASSWORD", "SHOP_TOKEN", "MAPS_KEY"]), secrets["variable"])
        scrubber = Scrubber()
        path, home = random.choice(HOMES)
        scrubber.read(file(path, home % secrets["file"]))
        telling = random.choice(TELLING)
        mentioned = ("variable", "file") if "s3" in telling else ("variable", "file", "text")
        texts = [random.choice(MENTIONS)(secrets[place]) for place in mentioned]
        texts += [telling % secrets["text"], f"Sent {secrets['shape']} along"]
        scrubbed = "\n".join(scrubber.scrub_all(texts))
        assert leaked(secrets, scrubbed) == [], (seed, home, scrubbed)


def test_ordinary_code_and_messages_stay_as_they_are(monkeypatch):
    for name, value in {"A_SECRET": "true", "A_TOKEN": "test", "DB_PASSWORD": "postgres", "PWD": "/a/b"}.items():
        monkeypatch.setenv(name, value)
    scrubber = Scrubber()
    scrubber.read(file("Parser.java", ORDINARY))
    scrubber.read(file("messages.properties", "error.password=Wrong password\nlogin.password=Password"))
    message = "Password field in /a/b: hasPassword=true, password=<masked>, token=IDENTIFIER"
    for text in (ORDINARY, message, '"name": "DB_PASSWORD",\n"value": [masked]'):
        assert scrubber.scrub(text) == text


def patched(path, text, old, new):
    original = file(path, text)
    return changes_of(Sources([original]), replace(original, old, new))[path].decode()


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ('open("a\\"1", 3);', 'open("[masked]", 3)', 'open("[masked]", 4)', 'open("a\\"1", 4);'),
        ("a=x y\nn=1\n", "a=[masked]\nn=1", "a=[masked]\nn=2", "a=x y\nn=2\n"),
        ("a=one\nb=two\n", "a=[masked]\nb=[masked]", "b=[masked]\na=[masked]", "b=two\na=one\n"),
        ("u=p://a:one@old\n", "u=p://a:[masked]@old", "u=p://a:[masked]@new", "u=p://a:one@new\n"),
        ('log("[masked]");', 'log("[masked]");', 'log("[masked]", 1);', 'log("[masked]", 1);'),
    ],
)
def test_an_edit_that_quotes_a_mask_keeps_the_real_value(text, old, new, expected):
    assert patched("a.txt", text, old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"), [("n=1", "n=[masked]"), ("n=1", "n=<masked>"), ("a=[masked]\nb=[masked]", "c=[masked]")]
)
def test_a_mask_that_stands_for_no_one_value_is_never_written(old, new):
    with pytest.raises(EditRejected, match="masked"):
        patched("a.txt", "a=one\nb=two\nn=1\n", old, new)


def test_a_new_test_cannot_hold_a_mask():
    with pytest.raises(ValueError, match="not shown"):
        FurtherTests(source='class ATest { String password = "[masked]"; }')


def test_a_diff_that_quotes_masks_keeps_the_real_values():
    diff = '--- a/A.java\n+++ b/A.java\n@@ -1,2 +1,2 @@\n a("[masked]");\n-b("[masked]", 1);\n+b("[masked]", 2);\n'
    sources = Sources([file("A.java", 'a("one");\nb("two", 1);\n')])
    assert apply_patch(sources, None, parse_patch(diff, "diff")) == {"A.java": b'a("one");\nb("two", 2);\n'}
