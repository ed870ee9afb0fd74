"""Secrets that are made at run time, so that no scanner takes the repository for a leak."""

import string

_ALPHANUMERIC = string.ascii_letters + string.digits


def _drawn(random, length, alphabet=_ALPHANUMERIC):
    return "".join(random.choices(alphabet, k=length))


def password(random):
    """A value that only its name gives away."""
    return f"{_drawn(random, random.randint(4, 9))}{random.choice('-_+!~')}{random.randint(10, 99)}{_drawn(random, 6)}"


def token(random):
    """A value that only its shape gives away."""
    prefix, length = random.choice([("ghp_", 36), ("glpat-", 20), ("sk-ant-", 40), ("AIza", 35), ("sk_live_", 24)])
    return prefix + _drawn(random, length)


def leaked(secrets, text):
    """The names of the secrets of which the text has ten characters in a row."""
    return [name for name, value in secrets.items() if any(value[n : n + 10] in text for n in range(len(value) - 9))]
