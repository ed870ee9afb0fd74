"""What a red build recorded, here or in CI: its failing tests, their order, and the machine's JDK, zone and locale.

`files` finds the texts in what the user gives, `logs` and `xml_reports` read them, `names` finds their tests in the
project, and `reading` makes one `FailedRun` of it all.
"""
