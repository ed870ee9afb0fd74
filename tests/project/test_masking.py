import pytest

from pracrepair.source.masking import SECRET_NAMES, masked_lines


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
        "url=jdbc:postgresql://shop:hunter2@db/shop",
        "url=jdbc:mysql://db/shop?user=shop&password=hunter2",
        "CREATE USER shop WITH PASSWORD 'hunter2';",
    ],
)
def test_a_secrets_value_is_masked_in_any_format(text):
    lines = text.split("\n")
    shown = list(masked_lines(lines, SECRET_NAMES))
    assert len(shown) == len(lines)
    assert "hunter2" not in "\n".join(shown)


def test_what_follows_a_secret_is_shown():
    lines = ["db:", "  password: |", "    hunter2", "  pool: 5", "bypass=yes"]
    assert list(masked_lines(lines, SECRET_NAMES)) == [
        "db:",
        "  password: |",
        "    [masked]",
        "  pool: 5",
        "bypass=yes",
    ]
