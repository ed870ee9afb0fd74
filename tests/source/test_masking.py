import pytest

from pracrepair.source.masking import SECRET_NAMES, masked_lines
from pracrepair.source.scrubber import Scrubber


@pytest.mark.parametrize(
    "text",
    [
        "db.password=hunter2",
        "db.password hunter2",
        "DB_PASS : hunter2",
        "db.password=first\\\n  hunter2",
        "github:\n  token: hunter2",
        "client-secret: |\n  one\n\n  hunter2",
        "passwords:\n- hunter2",
        '{"apiKey": "hunter2"}',
        '{"credentials": {\n  "user": "hunter2"\n}}',
        "<password>hunter2</password>",
        "<password>\n  hunter2\n</password>",
        '<property name="password" value="hunter2"/>',
        '<property value="hunter2" name="password"/>',
        '<property value="hunter2"\n  name="password"/>',
        '<property name="password"\n  value="hunter2"/>',
        '<property name="password">\n  <value>hunter2</value>\n</property>',
        "<property>\n  <name>s3.secret.key</name>\n  <value>hunter2</value>\n</property>",
        '{\n  "name": "DB_PASSWORD",\n  "value": "hunter2"\n}',
        "- value: hunter2\n  name: API_KEY",
        "- name: API_KEY\n  value: |\n    hunter2",
        "password: # live\n  hunter2",
        "url=jdbc:postgresql://shop:hunter2@db/shop",
        "url=jdbc:mysql://db/shop?user=shop&password=hunter2",
        "CREATE USER shop WITH PASSWORD 'hunter2';",
    ],
)
def test_a_secrets_value_is_masked_in_any_format(text):
    lines = text.split("\n")
    shown = list(masked_lines(lines, SECRET_NAMES))
    assert len(shown) == len(lines)
    assert "hunter2" not in Scrubber().scrub("\n".join(shown))


def test_the_value_of_a_neighbouring_entry_is_shown():
    lines = ["- name: POOL", "  value: 5", "- name: API_KEY", "  value: hunter2", "- value: 6", "  name: TRIES"]
    assert list(masked_lines(lines, SECRET_NAMES)) == [line.replace("hunter2", "[masked]") for line in lines]


def test_what_follows_a_secret_is_shown():
    lines = ["db:", "  password: |", "    hunter2", "  pool: 5", "bypass=yes"]
    assert list(masked_lines(lines, SECRET_NAMES)) == [
        "db:",
        "  password: |",
        "    [masked]",
        "  pool: 5",
        "bypass=yes",
    ]
