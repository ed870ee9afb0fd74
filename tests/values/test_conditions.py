import re

import pytest

from pracrepair.errors import UsageError
from pracrepair.values.conditions import Delay, Pause, Under


@pytest.mark.parametrize(
    "under",
    [
        Under(),
        Under(after=("a.B$Nested#adds one, then 2+2", "a.C")),
        Under(hash=0, seed=3, zone="Etc/GMT+5", locale="de-DE", clock="2028-02-29T23:59:59.950", pause=Pause(2, 50)),
        Under(delays=(Delay("a.B$1.<init>:write:x.2", 50, 4, "others"), Delay("a.B.run:lock:1", 2))),
    ],
)
def test_conditions_print_as_one_word_that_a_shell_leaves_alone_and_that_parses_back(under):
    assert re.fullmatch(r"[a-z][\w%+=:,./#-]*", str(under))
    assert Under.parse(str(under)) == under


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "is no condition"),
        ("tz=UTC", "zone=Asia/Tokyo"),
        ("zone=Asia/Tokio", "no valid zone"),
        ("clock=2027-02-29T10:00", "no valid clock"),
        ("delay=a.B.c:50ms", "delay=shop.Stock.sell:write:sold:50ms:x4:any"),
        ("seed=1,seed=2", "seed twice"),
    ],
)
def test_bad_conditions_are_refused_with_the_right_form(text, advice):
    with pytest.raises(UsageError, match=advice):
        Under.parse(text)
