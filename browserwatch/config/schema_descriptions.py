"""What an editor shows for the keys of monitors.yaml that have no declaration on a field (see model/keys.py)."""

from browserwatch.notify import receivers

DESCRIPTIONS = {
    "Settings": {
        "monitors": "The pages to watch, by name. A name is a monitor's identity in history and metrics.",
        "defaults": "Keys for every monitor. Mappings merge, `exclude` and `ignore` append, and all else is replaced.",
    },
    "Condition": {
        "moves_by": "It has moved this far since the last alert, like 10 or 5%.",
        "above": "It rises above this number.",
        "below": "It falls below this number.",
        "equals": "It becomes just this.",
        "contains": "This text appears, in any letter case.",
        "lacks": "This text is gone, in any letter case.",
        "matches": "This regex starts to match.",
        "unchanged_for": "It has stayed the same this long, like 7d.",
    },
    **receivers.schema_descriptions(),
}
