"""One fixed prompt for each format, as in the paper. None of their text is in the catalogue."""

from fuzzcars import Prompt

PROMPTS = {
    "json": Prompt(
        "Write one JSON object that describes a machine.",
        examples=(
            '{"name": "lathe", "weight": 410.5, "running": true, "tools": ["chuck", "tailstock"]}',
            '{"name": "pump", "flow": {"min": 2, "max": 3e2}, "owner": null}',
        ),
    ),
    "sql": Prompt(
        "Write a short SQLite script that creates a table and queries it.",
        examples=(
            "CREATE TABLE ships(name TEXT, tons INT);\nSELECT name FROM ships WHERE tons > 100;",
            "CREATE TABLE ports(city, depth REAL);\nSELECT city, max(depth) FROM ports GROUP BY city;",
        ),
    ),
    "xml": Prompt(
        "Write a short XML document that describes a journey.",
        examples=(
            '<?xml version="1.0"?>\n<trip from="Oslo"><stop days="2">Bergen</stop><!-- by rail --></trip>',
            '<route><leg mode="ferry">Kiel &amp; back</leg><note><![CDATA[<late>]]></note></route>',
        ),
    ),
}
